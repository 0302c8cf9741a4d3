"""Take back a move of ours, or a lesson."""

from collections.abc import Iterator, Sequence

from mailfilter.account.learn.models import Modeller
from mailfilter.account.passes import Sorter, visit
from mailfilter.config import Account, Settings
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import FOLLOWED, TOUCHED, Role
from mailfilter.domain.record import Cause
from mailfilter.files import sole_pass
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store


def put_back(
    settings: Settings, account: Account, named: Sequence[Entry], since: float
) -> Iterator[tuple[Entry, str | None]]:
    """The named messages, or else all that were moved `since`. Each comes with what kept it from going back.

    That teaches nothing, and a message that is known is never judged again.
    """
    with visit(settings, account) as sorter:
        sorter.catch_up(seconds=0)
        store = sorter.store
        entries = [store.journal.find(one.identity)[0] for one in named]
        entries = entries or [one for one in store.journal.moved(since) if not _is_taken_up(store, one)]
        with store.transaction():
            for entry in entries:
                if entry.moved_at and not entry.undone_at and not entry.is_correction:
                    _intend_undo(sorter, entry)
        done, pending = set(sorter.move()), set(store.intents.identities())
    for entry in entries:
        if entry.identity in done:
            yield entry, None
        elif entry.identity in pending:
            yield entry, "is not back yet. See mailfilter status"
        elif named and not entry.undone_at:
            yield entry, "has moved or gone since" if entry.moved_at else "was not moved by mailfilter"


def _intend_undo(sorter: Sorter, entry: Entry) -> None:
    store, folder_map = sorter.store, sorter.folder_map
    roles = {place.role for place in store.folders.places(entry.identity) if place.is_live}
    ours, before = ({Role.INBOX}, Role.JUNK) if entry.in_junk else ({Role.JUNK, Role.UNSURE}, Role.INBOX)
    stay = store.messages.records([entry.identity])[entry.identity].stay
    if stay.cause is Cause.US and stay.role in FOLLOWED:  # not if the owner has filed it since
        ours = {stay.role}
    is_still_there = folder_map.roles.get(entry.moved_from or "") is before
    target = entry.moved_from if is_still_there else folder_map.first(before)
    if target and before not in roles and roles & ours:
        sorter.actor.intend(entry.identity, min(roles & ours), target, Purpose.UNDO)


def _is_taken_up(store: Store, entry: Entry) -> bool:
    """Whether the owner has read, answered or flagged mail that we returned, and it would now go to Junk."""
    places = store.folders.places(entry.identity)
    return bool(entry.in_junk) and any(one.role is Role.INBOX and one.flags & TOUCHED for one in places)


def drop_lessons(
    settings: Settings, account: Account, store: Store, lessons: list[bytes], sender: str | None
) -> int:
    """Return how many there were. A `sender` stops being a correspondent too."""
    with sole_pass(settings.account_dir(account)), store.transaction():
        count = store.lessons.forget(lessons)
        if sender:
            store.senders.forget_recipient(sender)
    if count:
        Modeller(settings, account, store).refresh()
    return count
