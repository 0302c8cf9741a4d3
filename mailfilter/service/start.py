"""What the daemon and `run --once` both need before they turn to an account."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from mailfilter.account.learn.models import load_starter
from mailfilter.app.notes.alerts import Alerts
from mailfilter.config import Settings
from mailfilter.errors import MailfilterError
from mailfilter.files import running_pid, sole_daemon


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
