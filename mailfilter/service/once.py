"""A single whole pass over an account, outside the daemon's loop."""

from mailfilter.account import health
from mailfilter.account.visits import visit
from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.imap.errors import RenumberedError
from mailfilter.logs import describe


def pass_once(settings: Settings, account: Account) -> str | None:
    """Return what went wrong, if anything did."""
    try:
        with visit(settings, account) as sorter:
            try:
                sorter.make_whole_pass()
            except RenumberedError:
                sorter.make_whole_pass()
            health.record_pass(sorter.store, by_daemon=False)
    except (MailfilterError, OSError) as error:
        health.record_problem(settings.account_dir(account), error)
        return describe(error)
    return None
