"""Put back what we moved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mailfilter.account.undo import undo
from mailfilter.account.visits import visit
from mailfilter.app.choosing import find_messages
from mailfilter.config import Settings
from mailfilter.store.journal import Entry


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
            entries = (
                [journal.find(one.identity)[0] for one in named[account]] if ids else journal.moved(since)
            )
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
