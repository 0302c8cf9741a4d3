"""What is remembered of a mailbox, as values. The names in the enums are a stored format."""

from dataclasses import dataclass
from enum import IntFlag, StrEnum
from typing import Literal

Label = Literal["spam", "ham"]


class Role(StrEnum):
    """What a folder means. A message that lies in several is at home in the first listed here."""

    JUNK = "junk"
    TRAIN_SPAM = "train_spam"
    BLOCK = "block"
    INBOX = "inbox"  # also the other folders that are sorted
    UNSURE = "unsure"
    TRAIN_HAM = "train_ham"
    ARCHIVE = "archive"
    OTHER = "other"
    SENT = "sent"
    TRASH = "trash"
    ALL = "all"  # Gmail's All Mail, the only place where its archived mail shows


class Flags(IntFlag):
    NONE = 0
    SEEN = 1
    VALUED = 2  # answered or flagged
    DELETED = 4


class Step(StrEnum):
    """How far a move has come. Only a server without MOVE needs more than the first."""

    PLANNED = "planned"
    COPIED = "copied"
    REMOVING = "removing"  # the copy was seen, so the original may go


@dataclass(frozen=True, slots=True)
class Summary:
    """Any arrival or departure changes this, provided that the server tells its UIDNEXT."""

    uidvalidity: int
    uidnext: int  # 0: not told
    count: int


@dataclass(frozen=True, slots=True)
class Folder:
    name: str
    role: Role
    summary: Summary
    mark: int  # the highest UID seen
    looked_at: float


@dataclass(frozen=True, slots=True)
class Place:
    """One copy of a message."""

    folder: str
    uid: int
    role: Role
    flags: Flags = Flags.NONE
    size: int = 0

    @property
    def is_live(self) -> bool:
        return Flags.DELETED not in self.flags


@dataclass(frozen=True, slots=True)
class Standing:
    """What has been concluded about a message."""

    home: Role | None  # where it last lay; None if that is unclear
    since: float  # when it came there, or was first seen read
    label: Label | None = None
    is_correction: bool = False
    learned_at: float | None = None
    is_forgotten: bool = False  # it may not settle again
    is_waiting: bool = False  # to be scored, which happens once
    torn_since: float | None = None  # it lies on both sides, as in the middle of a move


@dataclass(frozen=True, slots=True)
class Intent:
    """A move that we are about to make. It is on disk before the server hears of it."""

    folder: str
    uid: int
    target: str
    target_mark: int  # our copy will have a higher UID
    planned_at: float
    is_undo: bool = False
    step: Step = Step.PLANNED
