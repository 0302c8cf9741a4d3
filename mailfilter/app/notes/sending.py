"""With the digest on, tell the owner in the inbox: the digest, an impostor, a problem, a past outage.

A note for a carer waits as a file until the carer's own connection collects it. So neither account
holds up the other, and an offline carer loses nothing.
"""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar
from zlib import crc32

from mailfilter.account.health import DAEMON_SILENCE_SECONDS, lasting_problem
from mailfilter.account.log import account_log
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest import PERIODS, gather_digest, has_news
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.app.notes.impostors import Contacts, impostor_note
from mailfilter.app.notes.note import Note, ward_name, whose
from mailfilter.config import Account, Settings
from mailfilter.credentials.errors import CredentialError
from mailfilter.domain.durations import DAY
from mailfilter.errors import MailfilterError
from mailfilter.files import write_whole
from mailfilter.imap.connect import open_session
from mailfilter.imap.errors import ImapError, RefusedError, UnreachableError
from mailfilter.imap.fetching import fetch
from mailfilter.imap.server import Server
from mailfilter.logs import describe
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.memos import Health
from mailfilter.store.state import open_store
from mailfilter.text import counted, printable

OUTAGE_SECONDS = DAY
IMPOSTORS_A_DAY = 10
NEWEST_SEARCHED = 200  # messages of the inbox, for a note that may be there already


@dataclass(frozen=True)
class DigestClock:
    KEY: ClassVar[str] = "digest"
    sent_at: float | None = None
    turned_on_at: float | None = None


def deliver(server: Server, message: bytes) -> None:
    server.append("INBOX", message)


def _is_delivered(server: Server, message: bytes) -> bool:
    newest = fetch(server, server.newest_uids(server.open("INBOX"), 0, NEWEST_SEARCHED), "header").found
    identities = {read_envelope(one.data or b"").identity for one in newest.values()}
    return read_envelope(message).identity in identities


def _send(server: Server | None, folder: Path, note: Note, name: str = "") -> None:
    """With no server, leave the note in the account's folder for its carer."""
    message = note.as_message()
    if server:
        deliver(server, message)
    else:
        write_whole(folder / f"{name or f'note-{note.time:.0f}-{crc32(message):x}'}.eml", message)


def waiting_notes(settings: Settings, carer: Account) -> list[Path]:
    folders = [settings.account_dir(one) for one in settings.accounts if one.looked_after_by == carer.name]
    return [path for folder in folders for path in sorted(folder.glob("*.eml"))]


def collect_notes(server: Server, settings: Settings, carer: Account) -> None:
    for path in waiting_notes(settings, carer):
        try:
            if not _is_delivered(server, message := path.read_bytes()):
                deliver(server, message)
            path.unlink()
        except (RefusedError, OSError) as error:
            account_log(carer.name).warning("a note about another account has to wait: %s", error)
            return


def send_notes(sorter: Sorter, before: Health) -> None:
    """After a pass. A crash never repeats a note. It may lose one, unless that is about an impostor."""
    account = sorter.account
    if account.digest == "off":
        return
    folder, now = sorter.settings.account_dir(account), time.time()
    server = None if account.looked_after_by else sorter.server
    try:
        # Whoever runs single passes now and then has had no outage, unless one failed.
        if before.at and now - before.at > OUTAGE_SECONDS and (before.by_daemon or before.problem):
            _send(server, folder, _outage_note(whose(account), before.at, now, before.problem))
        if problem := lasting_problem(sorter.store):
            _tell_once(server, folder, f"is sorting {whose(account)} mail, but has a problem", problem)
        else:
            for mark in folder.glob("noted-*"):  # and any note on it that the carer has not had yet
                mark.unlink(missing_ok=True)
        if digest := _due_digest(sorter, now):
            _send(server, folder, digest)
        _point_out_impostors(sorter, server, folder, before.at or now, now)
    except RefusedError as error:
        account_log(sorter.account.name).warning("a note to the inbox was left out: %s", error)


def send_failure_note(settings: Settings, account: Account, error: Exception) -> None:
    """After a failed attempt. It connects only if the trouble was not with connecting, and never raises."""
    is_cut_off = isinstance(error, ImapError | CredentialError) and not isinstance(error, RefusedError)
    folder, problem = settings.account_dir(account), describe(error)
    news = f"has stopped sorting {whose(account)} mail"
    with suppress(MailfilterError, OSError):
        if account.digest == "off" or _mark(folder, problem).exists():
            return
        if carer := settings.carer_of(account):
            if isinstance(error, UnreachableError) and _may_be_a_blip(settings, account, carer):
                return
            try:
                _tell_once(None, folder, news, problem)
            except OSError:  # on a full disk the note cannot wait
                with open_session(carer, settings.account_dir(carer)) as session:
                    _mark(folder, problem).unlink()
                    _tell_once(session, folder, news, problem)
        elif not is_cut_off:
            with open_session(account, folder) as session:
                _tell_once(session, folder, news, problem)


def _may_be_a_blip(settings: Settings, account: Account, carer: Account) -> bool:
    """Until the carer's passes have gone on for a while alone, the daemon may just have lost its network."""
    with open_store(settings.account_dir(account), "read") as store:
        last = store.memos.get(Health)
    with open_store(settings.account_dir(carer), "read") as store:
        lead = (store.memos.get(Health).at or 0) - (last.at or 0)
    return last.by_daemon and lead < DAEMON_SILENCE_SECONDS


def _mark(folder: Path, problem: str) -> Path:
    """An empty file, since the state may be the problem. A growing count makes no new problem."""
    return (
        folder / f"noted-{crc32(re.sub(r'[0-9,]+ messages?|[0-9]', '', problem).encode(errors='replace')):x}"
    )


def _tell_once(server: Server | None, folder: Path, news: str, problem: str) -> None:
    if not (mark := _mark(folder, problem)).exists():
        mark.touch(0o600)
        subject, advice = f"mailfilter {news}", "For more, run mailfilter status and mailfilter check."
        text = f"{subject}.\n\n{printable(problem)}\n\n{advice}\n"
        _send(server, folder, Note(subject, text, time.time()), mark.name)


def _outage_note(owners: str, since: float, now: float, problem: str | None) -> Note:
    hours = round((now - since) / 3600)
    span = counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")
    cause = (
        f"The trouble was: {printable(problem)}"
        if problem
        else "It was not running, or its machine was asleep."
    )
    day = time.strftime("%A %-d %B", time.localtime(since))
    text = (
        f"From {day}, {owners} mail was not sorted for {span}.\n\n"
        f"{cause}\n\nIt is working again, and sorts the unread mail that came meanwhile.\n"
    )
    what = "" if owners == "your" else f" {owners} mail"
    return Note(f"mailfilter is sorting{what} again, after {span}", text, now)


def _due_digest(sorter: Sorter, now: float) -> Note | None:
    """The first comes as soon as there is something to tell, and a daily one only then."""
    store, period = sorter.store, PERIODS[sorter.account.digest]
    clock = store.memos.get(DigestClock)
    began, is_first = clock.sent_at or clock.turned_on_at, clock.sent_at is None
    if began is None or began > now:  # the clock was set back
        store.memos.put(DigestClock(None if is_first else now, began := now))
    is_due = now - began >= period
    if not is_due and not is_first:
        return None
    since = min(began, now - period)
    if has_news(sorter, since, now) or (is_due and sorter.account.digest == "weekly"):
        store.memos.put(DigestClock(now))
        return compose_digest(gather_digest(sorter, since, now, is_first=is_first))
    if not is_first:
        store.memos.put(DigestClock(now))
    return None


def _point_out_impostors(
    sorter: Sorter, server: Server | None, folder: Path, last_pass: float, now: float
) -> None:
    store, cleared = sorter.store, []
    contacts = cache(lambda: Contacts(store.impostors.contacts(sorter.account.user.lower())))
    for entry in store.impostors.unchecked(last_pass - DAY, last_pass):
        author = store.messages.author(entry.identity)
        may_tell = (
            store.impostors.is_new(author.address) and store.impostors.count(now - DAY) < IMPOSTORS_A_DAY
        )
        if may_tell and (guise := contacts().guise_of(author, entry.category)):
            note = impostor_note(author, entry, guise, ward_name(sorter.account))
            if not (server and _is_delivered(server, note.as_message())):  # as by a pass killed just here
                _send(server, folder, note)
            store.impostors.record([entry.identity], is_impostor=True)
        else:
            cleared.append(entry.identity)
    if cleared and not store.folders.backlog_count():  # until then, some correspondents are unknown
        store.impostors.record(cleared, is_impostor=False)
