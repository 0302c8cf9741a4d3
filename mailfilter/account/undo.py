"""Put back what we moved. That teaches nothing, and a message that is known is never judged again."""

from collections.abc import Iterable

from mailfilter.account.passes import Sorter
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import FOLLOWED, Role
from mailfilter.domain.record import Cause
from mailfilter.store.journal import Entry


def undo(sorter: Sorter, entries: Iterable[Entry]) -> list[bytes]:
    """Return what went back."""
    store, folder_map = sorter.store, sorter.folder_map
    with store.transaction():
        for entry in entries:
            if not entry.moved_at or entry.undone_at or entry.is_correction:
                continue
            roles = {place.role for place in store.folders.places(entry.identity) if place.is_live}
            ours, before = (
                ({Role.INBOX}, Role.JUNK) if entry.in_junk else ({Role.JUNK, Role.UNSURE}, Role.INBOX)
            )
            stay = store.messages.records([entry.identity])[entry.identity].stay
            if stay.cause is Cause.US and stay.role in FOLLOWED:  # not if the owner has filed it since
                ours = {stay.role}
            is_still_there = folder_map.roles.get(entry.moved_from or "") is before
            target = entry.moved_from if is_still_there else folder_map.first(before)
            if target and before not in roles and roles & ours:
                sorter.actor.intend(entry.identity, min(roles & ours), target, Purpose.UNDO)
    return sorter.move()
