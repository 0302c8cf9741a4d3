"""With the digest on, tell the owner in the inbox: the digest, a problem, and an outage once it ends."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from zlib import crc32

from mailfilter.account.health import lasting_problem
from mailfilter.account.log import account_log
from mailfilter.account.passes import Sorter
from mailfilter.app.digest import PERIODS, find_topics, gather_digest
from mailfilter.app.digest_mail import compose_digest, compose_note
from mailfilter.config import Account, Settings
from mailfilter.credentials.errors import CredentialError
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import open_session
from mailfilter.imap.errors import ImapError, RefusedError
from mailfilter.imap.server import Server
from mailfilter.logs import describe
from mailfilter.store.facts import Health
from mailfilter.text import counted, printable

OUTAGE_SECONDS = 86400


@dataclass(frozen=True)
class DigestClock:
    KEY: ClassVar[str] = "digest"
    sent_at: float | None = None
    turned_on_at: float | None = None


def send_notes(sorter: Sorter, before: Health) -> None:
    """After a pass. Each note is marked as sent first, so a crash may lose one, but never repeats it."""
    if sorter.account.digest == "off":
        return
    folder, now = sorter.settings.account_dir(sorter.account), time.time()
    try:
        # Whoever runs single passes now and then has had no outage, unless one failed.
        if before.at and now - before.at > OUTAGE_SECONDS and (before.by_daemon or before.problem):
            sorter.server.append("INBOX", _outage_note(before.at, now, before.problem))
        if problem := lasting_problem(sorter.store):
            _tell_once(sorter.server, folder, "mailfilter is sorting your mail, but has a problem", problem)
        else:
            for mark in folder.glob("noted-*"):
                mark.unlink()
        _send_digest(sorter, now)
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
        server.append("INBOX", compose_note(subject, text, time.time()))


def _outage_note(since: float, now: float, problem: str | None) -> bytes:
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
    return compose_note(f"mailfilter is sorting again, after {span}", text, now)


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
    topics = find_topics(store, since)
    if topics or any(store.journal.tally(since, now)) or (is_due and sorter.account.digest == "weekly"):
        store.facts.put(DigestClock(now))
        digest = gather_digest(sorter, topics, since, now, is_first=is_first)
        sorter.server.append("INBOX", compose_digest(digest))
    elif not is_first:
        store.facts.put(DigestClock(now))
