"""Drop lessons, and make the model anew without them."""

from collections.abc import Callable, Sequence

from mailfilter.account.learn.models import Modeller
from mailfilter.config import Account, Settings
from mailfilter.locks import sole_pass
from mailfilter.store.journal import Entry
from mailfilter.store.state import open_store


def forget(
    settings: Settings,
    account: Account,
    named: Sequence[Entry],
    sender: str | None,
    since: float | None,
    confirm: Callable[[Account, int], None],
) -> int:
    """Return how many were dropped. `confirm` hears the number first, and may raise."""
    folder = settings.account_dir(account)
    with open_store(folder) as store:
        chosen = [entry.identity for entry in named] or store.lessons.select(sender=sender, since=since)
        confirm(account, len(chosen))
        with sole_pass(folder), store.transaction():
            count = store.lessons.forget(chosen)
            if sender and since is None:
                store.senders.forget_recipient(sender)
        if count:
            Modeller(settings, account, store).refresh()
    return count
