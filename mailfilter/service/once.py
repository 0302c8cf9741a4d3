"""A single whole pass over an account, outside the daemon's loop."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from mailfilter.account import health
from mailfilter.account.visits import visit
from mailfilter.app.alerts import Alerts, Outcome
from mailfilter.app.notes.sending import collect_notes, send_failure_note, send_notes, waiting_notes
from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import open_session
from mailfilter.imap.errors import RenumberedError
from mailfilter.logs import describe, start_logging
from mailfilter.service.start import in_charge


def run_once(settings: Settings) -> None:
    start_logging(settings.log_level)
    first, *others = settings.accounts
    with in_charge(settings), ThreadPoolExecutor(len(others) or 1) as threads:
        outcomes = threads.map(lambda account: pass_once(settings, account), others)
        problems = list(zip(settings.accounts, [pass_once(settings, first), *outcomes], strict=True))
        for carer, problem in problems:  # last, when every account has written its notes
            if not problem and waiting_notes(settings, carer):
                with suppress(MailfilterError), open_session(carer, settings.account_dir(carer)) as session:
                    collect_notes(session, settings, carer)
    if lines := [f"{account.name}: {problem}" for account, problem in problems if problem]:
        raise MailfilterError("\n".join(lines))


def pass_once(settings: Settings, account: Account) -> str | None:
    """Return what went wrong, if anything did."""
    outcome: Outcome
    try:
        with visit(settings, account) as sorter:
            try:
                sorter.make_whole_pass()
            except RenumberedError:
                sorter.make_whole_pass()
            send_notes(sorter, health.record_pass(sorter.store, by_daemon=False))
            outcome = health.lasting_problem(sorter.store)
    except (MailfilterError, OSError) as error:
        health.record_problem(settings.account_dir(account), describe(error))
        send_failure_note(settings, account, error)
        outcome = error
    Alerts(settings, account).report(outcome, wait=True)
    return describe(outcome) if isinstance(outcome, Exception) else None
