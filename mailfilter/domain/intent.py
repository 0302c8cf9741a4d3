"""A move that we are about to make. The values of the enums are a stored format."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from mailfilter.domain.places import TOUCHED, Flags


class Purpose(IntEnum):
    """Why we move a message."""

    SORT = 0
    UNDO = 1
    RETURN = 2  # trusted mail, from the host's Junk
    OBEY = 3  # a not-junk keyword, or the Allow folder
    TIDY = 4  # mail that may have been read: an old mailing in a sweep, or a copy of what a carer junked
    CARER = 5  # the carer junked the note about it

    @property
    def stopped_by(self) -> Flags:
        """The flags that call the move off. One that the owner asked for goes ahead even for read mail."""
        if self in (Purpose.UNDO, Purpose.OBEY, Purpose.CARER):
            return Flags.DELETED
        if self is Purpose.TIDY:
            return TOUCHED & ~Flags.SEEN
        return TOUCHED


class Step(StrEnum):
    """How far a move has come. Only a server without MOVE needs more than the first."""

    PLANNED = "planned"
    COPIED = "copied"
    REMOVING = "removing"  # the copy was seen, so the original may go


@dataclass(frozen=True, slots=True)
class Intent:
    """A planned move. It is on disk before the server hears of it."""

    folder: str
    uid: int
    target: str
    target_mark: int  # our copy will have a higher UID
    planned_at: float
    purpose: Purpose = Purpose.SORT
    step: Step = Step.PLANNED
    refusal: str | None = None  # the server's reason, if it turned the last try down
