"""Put back what we moved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mailfilter.account.undo import undo
from mailfilter.account.visits import visit
from mailfilter.app.choosing import find_messages
from mailfilter.config import Settings
from mailfilter.domain.places import TOUCHED, Role
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store


class Undoing(NamedTuple):
    entry: Entry
    problem: str | None  # None: it is back


def put_back(
    settings: Settings, account_name: str | None, ids: Sequence[str], since: float
) -> Iterator[Undoing]:
    """The messages with these ids, or with none given, all that were moved `since`."""
    named = find_messages(settings, account_name, ids)
    for account in named or settings.select(account_name):
        with visit(settings, account) as sorter:
            sorter.catch_up(seconds=0)
            journal = sorter.store.journal
            if ids:
                entries = [journal.find(one.identity)[0] for one in named[account]]
            else:
                entries = [entry for entry in journal.moved(since) if not _is_taken_up(sorter.store, entry)]
            done, pending = set(undo(sorter, entries)), set(sorter.store.intents.identities())
        for entry in entries:
            if entry.identity in done:
                yield Undoing(entry, None)
            elif entry.identity in pending:
                yield Undoing(entry, "is not back yet. See mailfilter status")
            elif ids and not entry.undone_at:
                yield Undoing(
                    entry,
                    "has been moved or deleted since" if entry.moved_at else "was not moved by mailfilter",
                )


def _is_taken_up(store: Store, entry: Entry) -> bool:
    """Whether the owner has read, answered or flagged mail that we moved, and it would now go to Junk."""
    places = store.folders.places(entry.identity)
    return bool(entry.in_junk) and any(one.role is Role.INBOX and one.flags & TOUCHED for one in places)
