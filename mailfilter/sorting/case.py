"""What the planner is told about one message, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from mailfilter.domain.records import Folder, Intent, Place, Role, Standing

JUNKED = frozenset({Role.JUNK, Role.TRAIN_SPAM})
KEPT = frozenset({Role.INBOX, Role.TRAIN_HAM, Role.ARCHIVE, Role.OTHER, Role.SENT})


class Hint(Enum):
    """How a message that we had never seen seems to have come."""

    NONE = auto()
    DELIVERED = auto()  # new mail in a folder that is sorted
    JUNKED_BY_OWNER = auto()


@dataclass(frozen=True, slots=True)
class Situation:
    now: float
    settle_seconds: float
    folders: Mapping[str, Folder]
    can_expunge: bool


@dataclass(frozen=True, slots=True)
class Case:
    standing: Standing | None  # None: never seen before
    before: tuple[Place, ...]  # as remembered
    places: tuple[Place, ...]  # as just observed
    intents: tuple[Intent, ...] = ()
    arrived: frozenset[Role] = frozenset()  # where it was seen to arrive, not merely found by indexing
    received: float = 0
    hint: Hint = Hint.NONE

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


@dataclass(frozen=True, slots=True)
class Outcome:
    standing: Standing
    intents: tuple[Intent, ...] = ()  # still to be carried out
    completed: Intent | None = None  # a move of ours that is now known to have happened
