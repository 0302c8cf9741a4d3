"""What is remembered and what is observed of one message."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from mailfilter.domain.intent import Intent
from mailfilter.domain.places import Flags, Folder, Place, Role
from mailfilter.domain.standing import Standing


class Arrival(Enum):
    """How a message that we had never seen seems to have come."""

    UNCLEAR = auto()
    DELIVERED = auto()  # new mail in a folder that is sorted
    DELIVERED_TO_JUNK = auto()
    NEW_IN_JUNK = auto()  # delivered, or moved there by the owner
    JUNKED_BY_OWNER = auto()


@dataclass(frozen=True, slots=True)
class Situation:
    """What holds for all the messages of one look."""

    now: float
    latest_arrival: float  # by the server's clock
    settle_seconds: float
    folders: Mapping[str, Folder]
    can_expunge: bool
    marks_read: bool = False
    junk_had_visitors: bool = False  # mail may have come to Junk and left it unseen
    own_folders: frozenset[str] = frozenset()  # what these are for shows only in what they hold


@dataclass(frozen=True, slots=True)
class Whereabouts:
    standing: Standing | None  # None: never seen before
    before: tuple[Place, ...]  # as remembered
    places: tuple[Place, ...]  # as just observed
    intents: tuple[Intent, ...] = ()
    arrived: frozenset[Role] = frozenset()  # where it was seen to arrive, not merely found by indexing
    received: float = 0
    arrival: Arrival = Arrival.UNCLEAR
    was_delivered: bool = True  # False for a draft, a note or a calendar's item
    is_twin: bool = False  # an unread copy with a later date: a second delivery, where a COPY keeps the date
    verdict: str | None = None  # ours, and the rule behind it
    rule: str | None = None

    @property
    def live(self) -> frozenset[Role]:
        return frozenset(place.role for place in self.places if place.is_live)

    @property
    def fresh(self) -> frozenset[Role]:
        """Where it has a copy that it did not have before."""
        known = {(place.folder, place.uid) for place in self.before}
        return frozenset(p.role for p in self.places if p.is_live and (p.folder, p.uid) not in known)

    @property
    def departed(self) -> frozenset[Role]:
        """Where a copy that it had is gone, or marked for deletion."""
        live = {(place.folder, place.uid) for place in self.places if place.is_live}
        return frozenset(p.role for p in self.before if p.is_live and (p.folder, p.uid) not in live)


def flags_of(places: Iterable[Place]) -> Flags:
    """All that the live copies outside Trash have between them."""
    flags = 0
    for place in places:
        if place.is_live and place.role is not Role.TRASH:
            flags |= place.flags
    return Flags(flags)
