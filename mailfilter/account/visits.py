"""Connect to an account outside the daemon's loop, for a single pass or a command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from mailfilter.account.passes import Sorter
from mailfilter.config import Account, Settings
from mailfilter.files import sole_pass
from mailfilter.imap.connect import open_session
from mailfilter.store.state import open_store


@contextmanager
def visit(settings: Settings, account: Account) -> Iterator[Sorter]:
    """A running daemon waits until the visit is over."""
    folder = settings.account_dir(account)
    with open_store(folder) as store:
        store.db.check()
        with open_session(account, folder) as session, sole_pass(folder):
            yield Sorter(settings, account, session, store)


@contextmanager
def glance(
    settings: Settings,
    account: Account,
    state: Literal["read", "copy", "empty"],
    on_progress: Callable[[], object] = lambda: None,
) -> Iterator[Sorter]:
    """Changes nothing on the server. Nor in the state, if that is a copy or empty."""
    folder = settings.account_dir(account)
    with open_store(folder, state) as store, open_session(account, folder, on_progress) as session:
        session.is_read_only = True
        yield Sorter(settings, account, session, store)
