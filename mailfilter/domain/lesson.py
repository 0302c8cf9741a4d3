"""What the model learns from."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal

Label = Literal["spam", "ham"]


class Grade(IntEnum):
    """How much a piece of evidence proves."""

    LEFT = 0  # nobody objected
    SHOWN = 1  # the owner treated it as good mail
    SAID = 2  # the owner corrected us


class Evidence(StrEnum):
    """Why a message is a lesson. The values are a stored format."""

    JUNKED = "junked"  # moved into Junk, given a junk keyword, or put in train_spam
    RESCUED = "rescued"  # taken out of Junk, or put in train_ham
    CLEARED = "cleared"  # archived from Unsure, which teaches the model and earns no trust
    VALUED = "valued"  # answered or flagged
    FILED = "filed"  # among good mail
    READ = "read"  # and left in the inbox, or archived
    ARCHIVED_UNREAD = "archived unread"  # or snoozed
    LEFT_BY_HOST = "left by host"  # it lies in Junk, and we did not put it there
    LEFT_BY_US = "left by us"

    @property
    def grade(self) -> Grade:
        if self in (Evidence.JUNKED, Evidence.RESCUED, Evidence.CLEARED):
            return Grade.SAID
        if self in (Evidence.VALUED, Evidence.FILED):
            return Grade.SHOWN
        return Grade.LEFT

    @property
    def is_spam(self) -> bool:
        return self in (Evidence.JUNKED, Evidence.LEFT_BY_HOST, Evidence.LEFT_BY_US)


@dataclass(frozen=True, slots=True)
class Features:
    """All that is kept of a message's content. Each field is a stored format."""

    tokens: bytes  # sorted little-endian 32-bit keys
    sketch: bytes  # a MinHash of the wording, for near copies; empty when there are too few words
    version: int  # of the clues' meaning


@dataclass(frozen=True, slots=True)
class Lesson:
    """One training example: a message's features, with the evidence for its label."""

    features: Features
    evidence: Evidence
    sender: str  # the author
    received: float
    first_score: float | None = None  # when it came; None if we never scored it, or over 90 days ago
    is_shared: bool = False  # someone else in the household junked it

    @property
    def is_spam(self) -> bool:
        return self.evidence.is_spam

    @property
    def is_correction(self) -> bool:
        return self.evidence.grade is Grade.SAID
