"""With the digest on, tell the owner in the inbox: the digest, an impostor, a problem, a past outage."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar
from zlib import crc32

from mailfilter.account.health import lasting_problem
from mailfilter.account.log import account_log
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest import DAY, PERIODS, gather_digest, has_news
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.app.notes.impostors import Contacts, impostor_note
from mailfilter.app.notes.note import Note
from mailfilter.config import Account, Settings
from mailfilter.credentials.errors import CredentialError
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import open_session
from mailfilter.imap.errors import ImapError, RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.imap.server import Server
from mailfilter.logs import describe
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.facts import Health
from mailfilter.text import counted, printable

OUTAGE_SECONDS = DAY
IMPOSTORS_A_DAY = 10
NEWEST_SEARCHED = 200  # messages of the inbox, for a note that may be there already


@dataclass(frozen=True)
class DigestClock:
    KEY: ClassVar[str] = "digest"
    sent_at: float | None = None
    turned_on_at: float | None = None


def deliver(server: Server, note: Note) -> None:
    server.append("INBOX", note.as_message())


def _is_delivered(server: Server, note: Note) -> bool:
    newest = fetch(server, server.newest_uids(server.open("INBOX"), 0, NEWEST_SEARCHED), "header").found
    identities = {read_envelope(one.data or b"").identity for one in newest.values()}
    return read_envelope(note.as_message()).identity in identities


def send_notes(sorter: Sorter, before: Health) -> None:
    """After a pass. A crash never repeats a note. It may lose one, unless that is about an impostor."""
    if sorter.account.digest == "off":
        return
    folder, now = sorter.settings.account_dir(sorter.account), time.time()
    try:
        # Whoever runs single passes now and then has had no outage, unless one failed.
        if before.at and now - before.at > OUTAGE_SECONDS and (before.by_daemon or before.problem):
            deliver(sorter.server, _outage_note(before.at, now, before.problem))
        if problem := lasting_problem(sorter.store):
            _tell_once(sorter.server, folder, "mailfilter is sorting your mail, but has a problem", problem)
        else:
            for mark in folder.glob("noted-*"):
                mark.unlink()
        _send_digest(sorter, now)
        _point_out_impostors(sorter, before.at or now, now)
    except RefusedError as error:
        account_log(sorter.account.name).warning("a note to the inbox was left out: %s", error)


def send_failure_note(settings: Settings, account: Account, error: Exception) -> None:
    """After a failed attempt. It connects only if the trouble was not with connecting, and never raises."""
    is_cut_off = isinstance(error, ImapError | CredentialError) and not isinstance(error, RefusedError)
    folder, problem = settings.account_dir(account), describe(error)
    with suppress(MailfilterError, OSError):
        if account.digest != "off" and not is_cut_off and not _mark(folder, problem).exists():
            with open_session(account, folder) as session:
                _tell_once(session, folder, "mailfilter has stopped sorting your mail", problem)


def _mark(folder: Path, problem: str) -> Path:
    """An empty file, since the state may be the problem. A growing count makes no new problem."""
    return (
        folder / f"noted-{crc32(re.sub(r'[0-9,]+ messages?|[0-9]', '', problem).encode(errors='replace')):x}"
    )


def _tell_once(server: Server, folder: Path, subject: str, problem: str) -> None:
    if not (mark := _mark(folder, problem)).exists():
        mark.touch(0o600)
        text = f"{printable(problem)}\n\nFor more, run mailfilter status and mailfilter check.\n"
        deliver(server, Note(subject, text, time.time()))


def _outage_note(since: float, now: float, problem: str | None) -> Note:
    hours = round((now - since) / 3600)
    span = counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")
    cause = (
        f"The trouble was: {printable(problem)}"
        if problem
        else "It was not running, or its machine was asleep."
    )
    text = (
        f"Your mail was not sorted for {span}, from {time.strftime('%A %-d %B', time.localtime(since))}.\n\n"
        f"{cause}\n\nIt is working again, and sorts the unread mail that came meanwhile.\n"
    )
    return Note(f"mailfilter is sorting again, after {span}", text, now)


def _send_digest(sorter: Sorter, now: float) -> None:
    """The first comes as soon as there is something to tell, and a daily one only then."""
    store, period = sorter.store, PERIODS[sorter.account.digest]
    clock = store.facts.get(DigestClock)
    began, is_first = clock.sent_at or clock.turned_on_at, clock.sent_at is None
    if began is None or began > now:  # the clock was set back
        store.facts.put(DigestClock(None if is_first else now, began := now))
    is_due = now - began >= period
    if not is_due and not is_first:
        return
    since = min(began, now - period)
    if has_news(store, since, now) or (is_due and sorter.account.digest == "weekly"):
        store.facts.put(DigestClock(now))
        deliver(sorter.server, compose_digest(gather_digest(sorter, since, now, is_first=is_first)))
    elif not is_first:
        store.facts.put(DigestClock(now))


def _point_out_impostors(sorter: Sorter, last_pass: float, now: float) -> None:
    store, cleared = sorter.store, []
    contacts = cache(lambda: Contacts(store.impostors.contacts(sorter.account.user.lower())))
    for entry in store.impostors.unchecked(last_pass - DAY, last_pass):
        author = store.messages.author(entry.identity)
        may_tell = (
            store.impostors.is_new(author.address) and store.impostors.count(now - DAY) < IMPOSTORS_A_DAY
        )
        if may_tell and (guise := contacts().guise_of(author, entry.category)):
            note = impostor_note(author, entry, guise)
            if not _is_delivered(sorter.server, note):  # as by a pass that was killed just here
                deliver(sorter.server, note)
            store.impostors.record([entry.identity], is_impostor=True)
        else:
            cleared.append(entry.identity)
    if cleared and not store.folders.backlog_count():  # until then, some correspondents are unknown
        store.impostors.record(cleared, is_impostor=False)
