"""Tell the reader, once, that sorting has stopped or is hindered, and after an outage that it works again."""

import re
import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from mailfilter.account.health import DAEMON_SILENCE_SECONDS, lasting_problem
from mailfilter.app.notes.note import Note
from mailfilter.app.notes.outbox import Outbox, outbox_of
from mailfilter.config import Account, Settings
from mailfilter.domain.durations import DAY
from mailfilter.errors import CredentialError, MailfilterError
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import ImapError, LoginRefusedError, RefusedError, UnreachableError
from mailfilter.language import Language
from mailfilter.logs import describe
from mailfilter.store.memos import Health
from mailfilter.store.state import Store, open_store
from mailfilter.text import printable

OUTAGE_SECONDS = DAY


def point_out_problems(store: Store, outbox: Outbox, before: Health) -> None:
    """After a pass that worked. `before` is what was recorded of the one before."""
    language = outbox.language
    now = time.time()
    # Whoever runs single passes now and then has had no outage, unless one failed.
    if before.at and now - before.at > OUTAGE_SECONDS and (before.by_daemon or before.problem):
        outbox.send(_outage_note(outbox, before.at, now, before.problem))
    problem = lasting_problem(store)
    if not problem:
        for mark in outbox.folder.glob("noted-*"):  # and any note on it that the carer has not had yet
            mark.unlink(missing_ok=True)
    elif outbox.ward:
        subject = language.gettext("mailfilter is sorting {ward}'s mail, but has a problem", ward=outbox.ward)
        _tell_once(outbox, subject, problem)
    else:
        _tell_once(outbox, language.gettext("mailfilter is sorting your mail, but has a problem"), problem)


def send_failure_note(settings: Settings, account: Account, error: Exception) -> None:
    """After a failed attempt. It connects only if the trouble was not with connecting, and never raises."""
    is_cut_off = isinstance(error, ImapError | CredentialError) and not isinstance(error, RefusedError)
    outbox = outbox_of(settings, account, server=None)
    language = outbox.language
    problem = describe(error)
    with suppress(MailfilterError, OSError):
        if account.digest == "off" or _mark(outbox.folder, problem).exists():
            return
        cause = _cause(error, account, language)
        if carer := settings.carer_of(account):
            if isinstance(error, UnreachableError) and _may_be_a_blip(settings, account, carer):
                return
            _tell_carer_of_failure(settings, carer, outbox, problem, cause)
        elif not is_cut_off:
            subject = language.gettext("mailfilter has stopped sorting your mail")
            with connect(account, outbox.folder) as session:
                _tell_once(outbox._replace(server=session), subject, problem, cause)


def _tell_carer_of_failure(
    settings: Settings, carer: Account, outbox: Outbox, problem: str, cause: str
) -> None:
    subject = outbox.language.gettext("mailfilter has stopped sorting {ward}'s mail", ward=outbox.ward)
    try:
        _tell_once(outbox, subject, problem, cause)
    except OSError:  # on a full disk the note cannot wait
        with connect(carer, settings.account_dir(carer)) as session:
            _mark(outbox.folder, problem).unlink()
            _tell_once(outbox._replace(server=session), subject, problem, cause)


def _cause(error: Exception, account: Account, language: Language) -> str:
    """The kind of trouble, for a reader who cannot follow the error's own English."""
    if isinstance(error, LoginRefusedError | CredentialError):
        if account.oauth:
            return language.gettext("It cannot log in.")
        return language.gettext("It cannot log in. Perhaps the password was changed.")
    if isinstance(error, UnreachableError):
        return language.gettext("It cannot reach the mail server.")
    return ""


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


def _tell_once(outbox: Outbox, subject: str, problem: str, cause: str = "") -> None:
    language = outbox.language
    mark = _mark(outbox.folder, problem)
    if mark.exists():
        return
    mark.touch(0o600)
    paragraphs = [
        f"{subject}. {cause}".strip(),
        _trouble(problem, language),
        # Translators: mailfilter status and mailfilter check are commands, and stay as they are.
        language.gettext("No mail is lost. For more, run mailfilter status and mailfilter check."),
    ]
    outbox.send(Note.of(subject, paragraphs, time.time(), language), mark.name)


def _trouble(problem: str, language: Language) -> str:
    # Translators: the problem is always given in English, so please say that.
    return language.gettext("The trouble: {problem}", problem=printable(problem))


def _outage_note(outbox: Outbox, since: float, now: float, problem: str | None) -> Note:
    language = outbox.language
    values = {"ward": outbox.ward, "span": language.duration(now - since), "day": language.date(since)}
    if outbox.ward:
        # Translators: a span is such as "3 days", in the nominative.
        subject = language.gettext("mailfilter is sorting {ward}'s mail again, after {span}", **values)
        outage = language.gettext("From {day}, {ward}'s mail was not sorted for {span}.", **values)
    else:
        subject = language.gettext("mailfilter is sorting again, after {span}", **values)
        outage = language.gettext("From {day}, your mail was not sorted for {span}.", **values)
    if problem:
        cause = _trouble(problem, language)
    else:
        cause = language.gettext("It was stopped, or its machine asleep.")
    paragraphs = [
        outage,
        cause,
        language.gettext("It is working again, and sorts the unread mail that came meanwhile."),
    ]
    return Note.of(subject, paragraphs, now, language)
