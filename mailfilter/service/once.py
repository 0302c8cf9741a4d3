"""Work on an account outside the daemon's loop: a single pass, or a command's visit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import open_session
from mailfilter.imap.errors import RenumberedError
from mailfilter.locks import sole_pass
from mailfilter.logs import describe
from mailfilter.service import health
from mailfilter.sorting.mailbox import Mailbox
from mailfilter.sorting.models import Modeller
from mailfilter.sorting.passes import make_pass
from mailfilter.store.state import open_store


@contextmanager
def visit(settings: Settings, account: Account) -> Iterator[Mailbox]:
    """A running daemon waits until the visit is over."""
    folder = settings.account_dir(account)
    with open_store(folder) as store:
        store.db.check()
        with open_session(account, folder) as session, sole_pass(folder):
            yield Mailbox(settings, account, session, store)


@contextmanager
def glance(
    settings: Settings,
    account: Account,
    state: Literal["read", "copy", "empty"],
    on_progress: Callable[[], object] = lambda: None,
) -> Iterator[Mailbox]:
    """Changes nothing on the server. Nor in the state, if that is a copy or empty."""
    folder = settings.account_dir(account)
    with open_store(folder, state) as store, open_session(account, folder, on_progress) as session:
        session.is_read_only = True
        yield Mailbox(settings, account, session, store)


def pass_once(settings: Settings, account: Account) -> str | None:
    """Return what went wrong, if anything did."""
    try:
        with visit(settings, account) as mailbox:
            modeller = Modeller(settings, account, mailbox.store)
            try:
                make_pass(mailbox, modeller)
            except RenumberedError:
                mailbox.store.db.rollback()
                make_pass(mailbox, modeller)
            health.record_pass(mailbox.store, by_daemon=False)
    except (MailfilterError, OSError) as error:
        health.record_problem(settings.account_dir(account), describe(error))
        return describe(error)
    return None
