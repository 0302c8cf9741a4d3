"""Take back moves of ours."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mailfilter.account.passes import Sorter, visit
from mailfilter.config import Account, Settings
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import FOLLOWED, TOUCHED, Role
from mailfilter.domain.record import Cause
from mailfilter.imap.listing import folders_called
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store, open_store


class Span(NamedTuple):
    """Which of our moves are meant. All that is given must hold."""

    since: float | None = None
    folder: str | None = None
    sweep: str | None = None


def undoable(settings: Settings, account: Account, span: Span) -> list[Entry]:
    """By what was known at the last pass."""
    with open_store(settings.account_dir(account), "read") as store:
        return [one for one in _moves_in(store, span) if _lies_where_we_put_it(store, one)]


def targets_of(settings: Settings, account: Account) -> set[str]:
    """The folders that we have moved mail into."""
    with open_store(settings.account_dir(account), "read") as store:
        return {one.moved_to or "" for one in store.journal.moved(0)}


def has_moves_into(settings: Settings, account: Account, typed: str) -> bool:
    with open_store(settings.account_dir(account), "read") as store:
        return bool(_targets_called(store, typed))


def _targets_called(store: Store, typed: str) -> set[str]:
    """By their names at the time of the move. A renamed folder answers to both its names."""
    targets = {one.moved_to or "" for one in store.journal.moved(0)}
    new_names = {old: new.name for old, new in store.folders.renames().items()}
    meant = folders_called(typed, {*targets, *new_names.values()}, store.folders.all())
    return {target for target in targets if target in meant or new_names.get(target) in meant}


def _moves_in(store: Store, span: Span) -> list[Entry]:
    targets = None if span.folder is None else _targets_called(store, span.folder)

    def is_meant(entry: Entry) -> bool:
        is_into_folder = targets is None or entry.moved_to in targets
        return is_into_folder and span.sweep in (None, entry.sweep) and not _is_taken_up(store, entry)

    return list(filter(is_meant, store.journal.moved(span.since or 0)))


def _lies_where_we_put_it(store: Store, entry: Entry) -> bool:
    stay = store.messages.records([entry.identity])[entry.identity].stay
    is_there = any(one.is_live and one.folder == stay.folder for one in store.folders.places(entry.identity))
    return is_there and stay.cause in (Cause.US, Cause.BLOCKED, Cause.CARER) and not entry.undone_at


def put_back(
    settings: Settings, account: Account, named: Sequence[Entry], span: Span
) -> Iterator[tuple[Entry, str | None]]:
    """The named messages, or else all in the span. Each comes with what kept it from going back.

    That teaches nothing, and a message that is known is never judged again.
    """
    with visit(settings, account) as sorter:
        sorter.catch_up(seconds=0)
        store = sorter.store
        entries = [store.journal.find(one.identity)[0] for one in named] or _moves_in(store, span)
        with store.transaction():
            for entry in entries:
                is_ours = not entry.is_correction or _lies_where_we_put_it(store, entry)
                if entry.moved_at and not entry.undone_at and is_ours:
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
    if target and before not in roles and stay.role in roles & ours:  # any other copy was left behind
        sorter.actor.intend(entry.identity, Role(stay.role), target, Purpose.UNDO)


def _is_taken_up(store: Store, entry: Entry) -> bool:
    """Whether the owner has read, answered or flagged mail that we returned, and it would now go to Junk."""
    places = store.folders.places(entry.identity)
    return bool(entry.in_junk) and any(one.role is Role.INBOX and one.flags & TOUCHED for one in places)
