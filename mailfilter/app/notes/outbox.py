"""Get a note into its reader's inbox.

A note for a carer waits as a file until the carer's own connection collects it. So neither account
holds up the other, and an offline carer loses nothing.
"""

from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from mailfilter.app.notes.note import Note, ward_name
from mailfilter.config import Account, Settings
from mailfilter.files import write_whole
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.server import Server, fetch
from mailfilter.language import Language
from mailfilter.logs import account_log
from mailfilter.mail.envelope import read_envelope

NEWEST_SEARCHED = 200  # messages of the inbox, for a note that may be there already


class Outbox(NamedTuple):
    """Where the notes about one account go."""

    server: Server | None  # None: they wait in the folder
    folder: Path  # the account's own
    language: Language  # the reader's
    ward: str | None  # what the notes call the account, if the reader is its carer

    def send(self, note: Note, file_name: str = "") -> None:
        message = note.as_message()
        if self.server:
            deliver(self.server, message)
        else:
            file_name = file_name or f"note-{note.time:.0f}-{crc32(message):x}"
            write_whole(self.folder / f"{file_name}.eml", message)


def outbox_of(settings: Settings, account: Account, server: Server | None) -> Outbox:
    """`server` is the account's own connection, which a note for a carer does not use."""
    carer = settings.carer_of(account)
    language = settings.language_of(carer or account)
    return Outbox(None if carer else server, settings.account_dir(account), language, ward_name(account))


def deliver(server: Server, *messages: bytes) -> None:
    """Put each note in the inbox, unless a run that was killed has put it there already."""
    uids = server.newest_uids(server.open("INBOX"), 0, NEWEST_SEARCHED)
    newest = fetch(server, uids, "header").found.values()
    identities = {read_envelope(fetched.data or b"").identity for fetched in newest}
    for message in messages:
        identity = read_envelope(message).identity
        if identity not in identities:
            server.append("INBOX", message)
            identities.add(identity)


def waiting_notes(settings: Settings, carer: Account) -> list[Path]:
    paths = []
    for ward in settings.wards_of(carer):
        paths += sorted(settings.account_dir(ward).glob("*.eml"))
    return paths


def collect_notes(server: Server, settings: Settings, carer: Account) -> None:
    """Deliver the notes that wait for a carer, over the carer's own connection."""
    try:
        paths = waiting_notes(settings, carer)
        if paths:
            deliver(server, *(path.read_bytes() for path in paths))
        for path in paths:
            path.unlink()
    except (RefusedError, OSError) as error:
        account_log(carer.name).warning("a note about another account has to wait: %s", error)
