"""A single whole pass over every account, and the start that the daemon shares with it."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from threading import Event

from mailfilter.account import health
from mailfilter.account.judge.household import sharers_of
from mailfilter.account.learn.models import load_starter
from mailfilter.account.passes import Sorter, visit
from mailfilter.app.notes.alerts import Alerts, Outcome
from mailfilter.app.notes.outbox import collect_notes, waiting_notes
from mailfilter.app.notes.problems import send_failure_note
from mailfilter.app.notes.sending import send_notes
from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.files import running_pid, sole_daemon
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import RenumberedError
from mailfilter.logs import describe, start_logging
from mailfilter.service.memory import share_one_heap

SHARERS_SECONDS = 10  # the longest that an account waits for the corrections of the others


def run_once(settings: Settings) -> None:
    """Make the passes side by side. Raises at the end, with a line for each account that had a problem."""
    start_logging(settings.log_level)
    share_one_heap()
    first, *others = settings.accounts
    make_pass = partial(_pass_once, settings, learned=_events_for_sharers(settings))
    with in_charge(settings), ThreadPoolExecutor(max(1, len(others))) as threads:
        problems_of_others = threads.map(make_pass, others)
        problem_of_first = make_pass(first)  # on this thread
        problems = [problem_of_first, *problems_of_others]
        lines = []
        for account, problem in zip(settings.accounts, problems, strict=True):
            if problem:
                lines.append(f"{account.name}: {problem}")
            else:
                _collect_waiting_notes(settings, account)  # last, when every account has written its notes
    if lines:
        raise MailfilterError("\n".join(lines))


def _events_for_sharers(settings: Settings) -> dict[str, Event]:
    """By name, for each account whose corrections another uses. It is set once they have been read."""
    events = {}
    for account in settings.accounts:
        for sharer in sharers_of(settings, account):
            events[sharer.name] = Event()
    return events


def _collect_waiting_notes(settings: Settings, carer: Account) -> None:
    if waiting_notes(settings, carer):
        with suppress(MailfilterError), connect(carer, settings.account_dir(carer)) as session:
            collect_notes(session, settings, carer)


def _pass_once(settings: Settings, account: Account, learned: Mapping[str, Event]) -> str | None:
    """Return what went wrong, if anything did."""
    outcome: Outcome
    try:
        with visit(settings, account) as sorter:
            _learn_together(sorter, learned)
            try:
                sorter.make_whole_pass()
            except RenumberedError:
                sorter.make_whole_pass()
            send_notes(sorter, health.record_pass(sorter.store, by_daemon=False))
            outcome = health.lasting_problem(sorter.store)
    except (MailfilterError, OSError) as error:
        if account.name in learned:
            learned[account.name].set()
        health.record_problem(settings.account_dir(account), describe(error))
        send_failure_note(settings, account, error)
        outcome = error
    Alerts(settings, account).report(outcome, wait=True)
    return describe(outcome) if isinstance(outcome, Exception) else None


def _learn_together(sorter: Sorter, learned: Mapping[str, Event]) -> None:
    """Accounts that share their corrections take them first, so that their order does not matter."""
    deadline = time.monotonic() + SHARERS_SECONDS
    if own := learned.get(sorter.account.name):
        with suppress(RenumberedError):
            sorter.catch_up()
        own.set()
    for other in sharers_of(sorter.settings, sorter.account):
        learned[other.name].wait(max(0, deadline - time.monotonic()))


@contextmanager
def in_charge(settings: Settings) -> Iterator[None]:
    """Refuse a bad starter, and hold the state folder. If that fails, nothing is sorted, so alert."""
    with ExitStack() as stack:
        try:
            load_starter(settings)
            stack.enter_context(sole_daemon(settings.state_dir))
        except (MailfilterError, OSError) as error:
            if isinstance(error, OSError) or not running_pid(settings.state_dir):
                for account in settings.accounts:
                    Alerts(settings, account).report(error, wait=True)
            raise
        yield
