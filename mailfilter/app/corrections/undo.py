"""Take back moves of ours."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mailfilter.account.passes import Sorter, visit
from mailfilter.config import Account, Settings
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import FOLLOWED, TOUCHED, Role
from mailfilter.domain.record import Cause, Stay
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
        return [entry for entry in _moves_in(store, span) if _lies_where_we_put_it(store, entry)]


def targets_of(settings: Settings, account: Account) -> set[str]:
    """The folders that we have moved mail into."""
    with open_store(settings.account_dir(account), "read") as store:
        return {entry.moved_to or "" for entry in store.journal.moved(0)}


def has_moves_into(settings: Settings, account: Account, typed: str) -> bool:
    with open_store(settings.account_dir(account), "read") as store:
        return bool(_targets_called(store, typed))


def _targets_called(store: Store, typed: str) -> set[str]:
    """By their names at the time of the move. A renamed folder answers to both its names."""
    targets = {entry.moved_to or "" for entry in store.journal.moved(0)}
    new_names = {old: new.name for old, new in store.folders.renames().items()}
    meant = folders_called(typed, {*targets, *new_names.values()}, store.folders.all())
    return {target for target in targets if target in meant or new_names.get(target) in meant}


def _moves_in(store: Store, span: Span) -> list[Entry]:
    moves = store.journal.moved(span.since or 0)
    if span.folder is not None:
        targets = _targets_called(store, span.folder)
        moves = [entry for entry in moves if entry.moved_to in targets]
    if span.sweep is not None:
        moves = [entry for entry in moves if entry.sweep == span.sweep]
    return [entry for entry in moves if not _is_taken_up(store, entry)]


def _latest_stay(store: Store, entry: Entry) -> Stay:
    return store.messages.record(entry.identity).stay


def _lies_where_we_put_it(store: Store, entry: Entry) -> bool:
    stay = _latest_stay(store, entry)
    places = store.folders.places(entry.identity)
    is_there = any(place.is_live and place.folder == stay.folder for place in places)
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
        if named:
            entries = [store.journal.find(entry.identity)[0] for entry in named]  # as they are by now
        else:
            entries = _moves_in(store, span)
        with store.transaction():
            for entry in entries:
                is_ours = not entry.is_correction or _lies_where_we_put_it(store, entry)
                if entry.moved_at and not entry.undone_at and is_ours:
                    _intend_undo(sorter, entry)
        done = set(sorter.move())
        pending = set(store.intents.identities())
    for entry in entries:
        if entry.identity in done:
            yield entry, None
        elif entry.identity in pending:
            yield entry, "is not back yet. See mailfilter status"
        elif named and not entry.undone_at:
            yield entry, "has moved or gone since" if entry.moved_at else "was not moved by mailfilter"


def _intend_undo(sorter: Sorter, entry: Entry) -> None:
    """Plan the move back, if the message still lies where we put it."""
    stay = _latest_stay(sorter.store, entry)
    if stay.role not in _roles_we_gave(entry, stay):
        return
    role_before = Role.JUNK if entry.in_junk else Role.INBOX
    roles_now = {place.role for place in sorter.store.folders.places(entry.identity) if place.is_live}
    origin_has_its_role = sorter.folder_map.roles.get(entry.moved_from or "") is role_before
    target = entry.moved_from if origin_has_its_role else sorter.folder_map.first(role_before)
    if target and role_before not in roles_now and stay.role in roles_now:  # any other copy was left behind
        sorter.actor.intend(entry.identity, Role(stay.role), target, Purpose.UNDO)


def _roles_we_gave(entry: Entry, stay: Stay) -> set[Role]:
    """Those of the folders in which our move can have left the message."""
    if stay.cause is Cause.US and stay.role in FOLLOWED:  # not if the owner has filed it since
        return {stay.role}
    return {Role.INBOX} if entry.in_junk else {Role.JUNK, Role.UNSURE}


def _is_taken_up(store: Store, entry: Entry) -> bool:
    """Whether the owner has read, answered or flagged mail that we returned, and it would now go to Junk."""
    places = store.folders.places(entry.identity)
    return bool(entry.in_junk) and any(place.role is Role.INBOX and place.flags & TOUCHED for place in places)
