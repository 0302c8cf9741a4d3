"""What happened to a message, and what that means. The values of the enums are a stored format."""

from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

from mailfilter.domain.lesson import Evidence, Grade, Label
from mailfilter.domain.places import Flags, Role
from mailfilter.domain.sanebox import sanebox_role


class Cause(StrEnum):
    """How a stay began."""

    FOUND = "found"  # it was delivered there, or nobody was seen to move it
    RULE = "rule"  # a rule on the server delivered it to Later or a filing folder
    US = "us"
    BLOCKED = "blocked"  # its sender was blocked already
    OWNER = "owner"
    CARER = "carer"  # we junked it, because the owner's carer junked the note about it
    THREAD = "thread"  # the owner moved its thread, and meant another author
    PASSING = "passing"  # All Mail on the way to a label, or a label that inbox mail had when first seen
    JUNK_KEYWORD = "junk keyword"
    GOOD_KEYWORD = "good keyword"


class Stay(NamedTuple):
    """A time that a message spent in one folder. A keyword that the owner sets begins a new one."""

    folder: str
    role: Role | None  # None: it lies both in Junk and among good mail
    since: float
    cause: Cause = Cause.FOUND
    flags: Flags = Flags.NONE  # once read or answered, it counts as that for the whole stay
    settled_at: float | None = None  # when it had lain there for settle_hours, read or in Junk
    is_mass: bool = False  # it began with a mass gesture
    is_doubted: bool = False  # other mail speaks against it. This is worked out anew when that mail changes.

    @property
    def is_unmeant(self) -> bool:
        """Whether it came about as a side effect of a move that meant something else.

        A stay in the inbox always counts, since it ends what the message's earlier places said against it.
        """
        return self.cause in (Cause.THREAD, Cause.PASSING) and self.role is not Role.INBOX

    @property
    def is_from_sanebox(self) -> bool:
        """Whether it lay in one of SaneBox's folders when we began to carry on from that."""
        return self.cause is Cause.FOUND and self.role is not None and sanebox_role(self.folder) is self.role


class Task(IntEnum):
    """What a message waits for. Each is done once."""

    NONE = 0
    SORT = 1
    RETURN_IF_TRUSTED = 2  # the host delivered it to Junk
    SCORE = 3  # it is new in Junk, but the owner may have put it there
    RETURN = 4  # while it lay in Junk, the owner tagged it as good or allowed its author
    MARK_READ = 5
    REVIEW = 6  # it is in a folder of the owner's, which may be a place for spam


@dataclass(frozen=True, slots=True)
class Record:
    """A message's history: each stay that it has had, and what it waits for."""

    received: float
    was_delivered: bool = True  # False for a draft, a note or a calendar's item
    stays: tuple[Stay, ...] = ()  # the oldest first
    inherited: Evidence | None = None  # its lesson from a release that kept no stays
    inherited_at: float | None = None
    forgotten_stays: int = 0  # how many it had when its lesson was forgotten
    unblocked_stays: int = 0  # how many it had when its block or allowance was lifted
    task: Task = Task.NONE
    torn_since: float | None = None  # it lies on both sides, as in the middle of a move
    settling_since: float | None = None

    @property
    def stay(self) -> Stay:
        """The latest stay."""
        return self.stays[-1] if self.stays else Stay("", None, self.received)

    def is_kept_at(self, number: int) -> bool:
        """Whether that stay, counted from 1, began as the owner told a sweep to leave it in the inbox."""
        stay = self.stays[number - 1]
        has_not_moved = number > 1 and self.stays[number - 2].folder == stay.folder
        return has_not_moved and stay.role is Role.INBOX and stay.cause is Cause.OWNER

    def then(self, stay: Stay) -> "Record":
        """A copy with this stay added as the latest."""
        return replace(self, stays=(*self.stays, stay), torn_since=None, settling_since=stay.since)

    def with_stay(self, **changes: Any) -> "Record":
        """A copy in which the latest stay has these changes."""
        changed = self.stay._replace(**changes)
        return replace(self, stays=(*self.stays[:-1], changed))


class Meaning(NamedTuple):
    """What follows from a record. It is stored only so that it can be searched."""

    evidence: Evidence | None = None
    learned_at: float | None = None
    is_blocking: bool = False  # its author
    taken_from: Role | None = None  # Junk or Unsure, if that is what its latest stay took it out of
    is_allowing: bool = False
    placed_in: str | None = None  # the folder that its author's like mail goes to
    placed_at: float | None = None  # when the owner put it there, or in the block or allow folder

    @property
    def label(self) -> Label | None:
        if self.evidence is None:
            return None
        return "spam" if self.evidence.is_spam else "ham"

    @property
    def is_correction(self) -> bool:
        return self.evidence is not None and self.evidence.grade is Grade.SAID
