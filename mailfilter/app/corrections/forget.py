"""Take back a lesson, or a sender's place."""

from mailfilter.account.history.records import forget
from mailfilter.account.learn.models import Modeller
from mailfilter.config import Account, Settings
from mailfilter.files import sole_pass
from mailfilter.store.state import Store


def find_lessons(store: Store, sender: str | None, since: float | None) -> list[bytes]:
    """The messages that teach the model, or that show their like where to go."""
    return store.lessons.select(sender, since, with_placings=True)


def drop_lessons(
    settings: Settings, account: Account, store: Store, lessons: list[bytes], sender: str | None
) -> int:
    """Return how many there were. A `sender` stops being a correspondent too."""
    with sole_pass(settings.account_dir(account)), store.transaction():
        count = forget(store, lessons)
        if sender:
            store.sent.forget_recipient(sender)
    if count:
        Modeller(settings, account, store).refresh()
    return count
