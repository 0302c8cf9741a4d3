"""Tell which of the owner's own folders are worth a look, since there can be thousands."""

import math
from collections.abc import Mapping, Sequence

from mailfilter.account.observe.arrivals import Change, Sight
from mailfilter.domain.places import LISTING, Role
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import Store

FOLDERS_A_TURN = 15  # a thorough pass looks at so many, and the next pass at the next ones
_HOLD_SUSPECTS = (Role.JUNK, Role.UNSURE, *LISTING)


def take_turn(store: Store, own: Sequence[str]) -> set[str]:
    """The owner's own folders that get a thorough look this time. Each costs up to six commands."""
    if len(own) <= FOLDERS_A_TURN:
        return set(own)
    first = store.memos.get(Upkeep).next_turn % len(own)
    store.memos.update(Upkeep, next_turn=first + FOLDERS_A_TURN)
    names = sorted(own)
    from_first = names[first:] + names[:first]
    return set(from_first[:FOLDERS_A_TURN])


def has_loose_ends(store: Store, changes: Mapping[str, Change], sights: Sequence[Sight]) -> bool:
    """Whether mail seems to have gone to one of the owner's own folders, or come from one to Junk."""
    departures = 0
    for change in changes.values():
        departed = change.lost + change.skipped
        if departed and change.after.role in _HOLD_SUSPECTS:
            return True  # a rescue must not be missed, whatever else has arrived
        if change.after.role is not Role.TRASH:
            departures += departed

    arrived = [sight for sight in sights if not sight.is_backlog and sight.place.role is not Role.ALL]
    known = store.messages.records(sight.envelope.identity for sight in arrived)
    turned_up = sum(sight.envelope.identity in known for sight in arrived)
    if departures > turned_up:
        return True

    for sight in arrived:
        if sight.place.role is Role.JUNK and sight.envelope.identity not in known:
            last_look = changes[sight.place.folder].before.looked_at
            if sight.received < math.floor(last_look):
                return True
    return False
