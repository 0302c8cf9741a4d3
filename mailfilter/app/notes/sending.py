"""With the digest on, tell the owner in the inbox: the digest, an impostor, a slip, a problem, an outage.

A note for a carer waits as a file until the carer's own connection collects it. So neither account
holds up the other, and an offline carer loses nothing.
"""

import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

from mailfilter.account.health import DAEMON_SILENCE_SECONDS, lasting_problem
from mailfilter.account.learn.gestures import GESTURE_SECONDS
from mailfilter.account.learn.models import standings_of
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest import PERIODS, gather_digest, has_news
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.app.notes.impostors import Contacts, impostor_note
from mailfilter.app.notes.note import Note, ward_name, whose
from mailfilter.app.notes.slips import slip_note
from mailfilter.config import Account, Settings
from mailfilter.domain.durations import DAY
from mailfilter.errors import CredentialError, MailfilterError
from mailfilter.files import write_whole
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import ImapError, RefusedError, UnreachableError
from mailfilter.imap.server import Server, fetch
from mailfilter.logs import account_log, describe
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.memos import DigestClock, Health, Upkeep
from mailfilter.store.state import open_store
from mailfilter.text import counted, printable

OUTAGE_SECONDS = DAY
IMPOSTORS_A_DAY = 10
NEWEST_SEARCHED = 200  # messages of the inbox, for a note that may be there already


def deliver(server: Server, message: bytes) -> None:
    """Put a note in the inbox, unless a run that was killed has put it there already."""
    newest = fetch(server, server.newest_uids(server.open("INBOX"), 0, NEWEST_SEARCHED), "header").found
    identities = {read_envelope(one.data or b"").identity for one in newest.values()}
    if read_envelope(message).identity not in identities:
        server.append("INBOX", message)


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
            deliver(server, path.read_bytes())
            path.unlink()
        except (RefusedError, OSError) as error:
            account_log(carer.name).warning("a note about another account has to wait: %s", error)
            return


def send_notes(sorter: Sorter, before: Health) -> None:
    """Send what is due after a pass. A crash may lose a note, but none about an impostor."""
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
        _point_out_slips(sorter, server, folder)
        if digest := _due_digest(sorter, now):
            _send(server, folder, digest)
        _point_out_impostors(sorter, server, folder, before.at or now)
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
                with connect(carer, settings.account_dir(carer)) as session:
                    _mark(folder, problem).unlink()
                    _tell_once(session, folder, news, problem)
        elif not is_cut_off:
            with connect(account, folder) as session:
                _tell_once(session, folder, news, problem)


def _may_be_a_blip(settings: Settings, account: Account, carer: Account) -> bool:
    """Whether our own network may be at fault: the carer's account has not worked much longer."""
    with open_store(settings.account_dir(account), "read") as store:
        last = store.memos.get(Health)
    with open_store(settings.account_dir(carer), "read") as store:
        lead = (store.memos.get(Health).at or 0) - (last.at or 0)
    return last.by_daemon and lead < DAEMON_SILENCE_SECONDS


def _mark(folder: Path, problem: str) -> Path:
    """The empty file that says a problem was told. It is not in the database, which may be the problem."""
    without_counts = re.sub(r"[0-9,]+ messages?|[0-9]", "", problem)
    return folder / f"noted-{crc32(without_counts.encode(errors='replace')):x}"


def _tell_once(server: Server | None, folder: Path, news: str, problem: str) -> None:
    if not (mark := _mark(folder, problem)).exists():
        mark.touch(0o600)
        subject, advice = f"mailfilter {news}", "For more, run mailfilter status and mailfilter check."
        text = f"{subject}.\n\n{printable(problem)}\n\n{advice}\n"
        _send(server, folder, Note(subject, text, time.time()), mark.name)


def _outage_note(owners: str, since: float, now: float, problem: str | None) -> Note:
    hours = round((now - since) / 3600)
    span = counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")
    cause = printable(f"The trouble was: {problem}" if problem else "It was stopped, or its machine asleep.")
    day = time.strftime("%A %-d %B", time.localtime(since))
    text = (
        f"From {day}, {owners} mail was not sorted for {span}.\n\n"
        f"{cause}\n\nIt is working again, and sorts the unread mail that came meanwhile.\n"
    )
    what = "" if owners == "your" else f" {owners} mail"
    return Note(f"mailfilter is sorting{what} again, after {span}", text, now)


def _due_digest(sorter: Sorter, now: float) -> Note | None:
    """The first digest comes as soon as there is news. A daily one comes only when there is."""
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


def _point_out_slips(sorter: Sorter, server: Server | None, folder: Path) -> None:
    """One note for a gesture, also if it goes on through several passes."""
    store = sorter.store
    noted_at = store.memos.get(Upkeep).slip_noted_at
    slips = store.messages.held_back(max(noted_at, time.time() - DAY))
    for slip in slips:
        lately = store.messages.held_back(slip.began - GESTURE_SECONDS)
        if not any(one.folder == slip.folder and one.began <= noted_at for one in lately):
            _send(server, folder, slip_note(slip, ward_name(sorter.account)))
    if slips:
        store.memos.update(Upkeep, slip_noted_at=max(slip.ended for slip in slips))


def _point_out_impostors(sorter: Sorter, server: Server | None, folder: Path, last_pass: float) -> None:
    store, cleared, now = sorter.store, [], time.time()
    standings = cache(lambda: standings_of(sorter.settings, sorter.account, store))
    contacts = cache(lambda: Contacts(store.impostors.contacts(sorter.account.user.lower())))
    for entry in store.impostors.unchecked(last_pass - DAY, last_pass):
        author = store.messages.author(entry.identity)
        is_new = not (standings().of(author).has_kept_mail or store.impostors.was_noted(author.address))
        may_tell = is_new and store.impostors.count(now - DAY) < IMPOSTORS_A_DAY
        if may_tell and (guise := contacts().guise_of(author, entry.category)):
            _send(server, folder, impostor_note(author, entry, guise, ward_name(sorter.account)))
            store.impostors.record([entry.identity], is_impostor=True)
        else:
            cleared.append(entry.identity)
    if cleared and not store.folders.backlog_count():  # until then, some correspondents are unknown
        store.impostors.record(cleared, is_impostor=False)
