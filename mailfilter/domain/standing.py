"""What has been concluded about a message. The values of the enums are a stored format."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal

from mailfilter.domain.lesson import Evidence, Grade
from mailfilter.domain.places import Role

Label = Literal["spam", "ham"]


class Hold(StrEnum):
    """Why the latest evidence does not count."""

    UNREVIEWED = "unreviewed"  # it depends on what the folder holds
    FOLDER = "folder"  # it went to a folder that does not hold good mail
    MASS = "mass"  # one gesture contradicted many lessons
    TRUSTED = "trusted"  # it lies in Junk, but a rule speaks for it


class Task(IntEnum):
    """What a message waits for. Each is done once."""

    NONE = 0
    SORT = 1
    RETURN_IF_TRUSTED = 2  # the host delivered it to Junk
    SCORE = 3  # it is new in Junk, but the owner may have put it there
    RETURN = 4  # the owner tagged it as good while it lay in Junk
    MARK_READ = 5


@dataclass(frozen=True, slots=True)
class Standing:
    home: Role | None  # where it last lay; None if that is unclear
    since: float  # when it came there, or was first seen read
    evidence: Evidence | None = None  # the latest
    former: Evidence | None = None  # what that replaced
    hold: Hold | None = None
    learned_at: float | None = None
    is_forgotten: bool = False  # it may not settle again
    task: Task = Task.NONE
    torn_since: float | None = None  # it lies on both sides, as in the middle of a move
    left_junk: bool = False  # and has not reached the inbox or the archive since
    is_blocking: bool = False  # its author, from the block folder

    @property
    def lesson(self) -> Evidence | None:
        """The evidence in force."""
        return self.former if self.hold else self.evidence

    @property
    def label(self) -> Label | None:
        return None if self.lesson is None else "spam" if self.lesson.is_spam else "ham"

    @property
    def is_correction(self) -> bool:
        return self.lesson is not None and self.lesson.grade is Grade.SAID
