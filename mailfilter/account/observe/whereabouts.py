"""What is remembered and what is observed of one message."""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from mailfilter.domain.intent import Intent
from mailfilter.domain.places import JUNKED, KEPT, Flags, Folder, Place, Role
from mailfilter.domain.record import Record


class Arrival(Enum):
    """How a message that we had never seen seems to have come."""

    UNCLEAR = auto()
    DELIVERED = auto()  # new mail in a folder that is sorted
    DELIVERED_TO_JUNK = auto()
    DELIVERED_BY_RULE = auto()  # straight to Later or a filing folder
    NEW_IN_JUNK = auto()  # delivered, or moved there by the owner
    JUNKED_BY_OWNER = auto()


class Situation(NamedTuple):
    """What holds for all the messages of one look."""

    now: float
    latest_arrival: float  # by the server's clock
    settle_seconds: float
    folders: Mapping[str, Folder]
    can_expunge: bool
    marks_read: bool = False
    junk_had_visitors: bool = False  # mail may have come to Junk and left it unseen
    own_folders: frozenset[str] = frozenset()  # what these are for shows only in what they hold


class Whereabouts(NamedTuple):
    """Where one message's copies lay before a look, and where they lie now."""

    record: Record  # it has no stays if we have never seen it
    before: tuple[Place, ...]  # as remembered
    places: tuple[Place, ...]  # as just observed
    intents: tuple[Intent, ...] = ()
    arrived: frozenset[Role] = frozenset()  # where it was seen to arrive, not merely found by indexing
    arrival: Arrival = Arrival.UNCLEAR
    is_twin: bool = False  # an unread copy with a later date: a second delivery, where a COPY keeps the date
    is_blocked: bool = False  # by our verdict

    @property
    def live(self) -> frozenset[Role]:
        """Where it has a copy that is not marked for deletion."""
        return frozenset(place.role for place in self.places if place.is_live)

    @property
    def fresh(self) -> frozenset[Role]:
        """Where it has a copy that it did not have before."""
        known = {place.spot for place in self.before}
        return frozenset(place.role for place in self.places if place.is_live and place.spot not in known)

    @property
    def departed(self) -> frozenset[Role]:
        """Where a copy that it had is gone, or marked for deletion."""
        live = {place.spot for place in self.places if place.is_live}
        return frozenset(place.role for place in self.before if place.is_live and place.spot not in live)

    @property
    def home(self) -> Role | None:
        """The role of its main folder. None if it lies in Junk and among good mail, with no clear move."""
        roles = self.live
        if roles & JUNKED and roles & KEPT:
            if self._has_clearly_moved(source=KEPT, target=JUNKED):
                roles &= JUNKED
            elif self._has_clearly_moved(source=JUNKED, target=KEPT):
                roles &= KEPT
            else:
                return None
        for role in Role:
            if role in roles:
                return role
        return None

    def _has_clearly_moved(self, *, source: frozenset[Role], target: frozenset[Role]) -> bool:
        has_come = bool(self.fresh & target)
        has_left = bool(self.departed & source)
        return has_come and has_left and not self.fresh & source

    def has_arrived_at(self, place: Place) -> bool:
        """Whether this copy was seen to arrive in this look."""
        is_known = any(earlier.spot == place.spot for earlier in self.before)
        return place.role in self.arrived and not is_known

    def lies_in(self, folder: str) -> bool:
        return any(place.is_live and place.folder == folder for place in self.places)

    def folder_with(self, role: Role, last: str) -> str:
        """Of the folders with that role, one that it has just come to, or else the last one."""
        known = {place.folder for place in self.before}
        names = [place.folder for place in self.places if place.is_live and place.role is role]
        return min(names, key=lambda name: (name in known, name != last))


def flags_of(places: Iterable[Place]) -> Flags:
    """All that the live copies outside Trash have between them."""
    flags = 0
    for place in places:
        if place.is_live and place.role is not Role.TRASH:
            flags |= place.flags
    return Flags(flags)
