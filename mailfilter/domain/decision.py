"""What is decided about a message, and why. The values of the enums are a stored format."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal, NamedTuple

Verdict = Literal["ham", "unsure", "spam"]
FOR_OWNERS = {"ham": "good", "unsure": "unsure", "spam": "spam"}  # a verdict or a label, in plain text


class Category(IntEnum):
    """What a message is, whether or not it is spam."""

    LETTER = 0  # a person wrote it, also through a form or a list
    NOTICE = 1  # a machine wrote it about the owner's affairs
    MAILING = 2  # it was sent alike to many

    def __str__(self) -> str:
        return self.name.lower()


BY_NAME = {str(category): category for category in Category}


class Clue(NamedTuple):
    """What one token added to a score. It has a key and no name, which could be a word of the body."""

    key: int
    weight: float
    spam_count: int
    ham_count: int


@dataclass(frozen=True, slots=True)
class Decision:
    """A message's verdict, with the rule or the score and clues behind it."""

    verdict: Verdict
    score: float
    threshold: float
    rule: str | None
    bias: float
    clues: tuple[Clue, ...]
    rest_count: int
    group_weights: tuple[float, ...] = ()  # what each group of clues added in all, in the order of Group
    category: Category = Category.LETTER


@dataclass(frozen=True, slots=True)
class Calibration:
    """Where scores turn into verdicts, and the evidence behind that. Each sequence is by category."""

    thresholds: Sequence[float]
    unsure_thresholds: Sequence[float]
    # So much of what the lessons say against a message, or for it, they say of strangers' good mail too.
    discounts_against: Sequence[float] = (0.0, 0.0, 0.0)
    discounts_for: Sequence[float] = (0.0, 0.0, 0.0)
    calibrated: bool = False  # it has learned from a fair amount of both the owner's spam and good mail
    ham_count: int = 0
    spam_count: int = 0
    starter_weight: float = 0.0


class Rule(StrEnum):
    """These come before the model."""

    BLOCKED = "blocked"
    ALLOWED = "allowed"
    OWN_MAIL = "own mail"
    REPLY = "reply"
    CORRESPONDENT = "correspondent"
    RESCUED_SENDER = "rescued sender"
    REGULAR_SENDER = "regular sender"
    COPIED_SENDER = "copied sender"
    ANOTHER_KIND = "another kind"
    JUNKED_SENDER = "junked sender"
    NEAR_COPY = "near copy"
    FORGED = "forged"
    HOUSEHOLD = "household"
    CARER = "carer"

    @property
    def verdict(self) -> Verdict:
        junking = (Rule.BLOCKED, Rule.JUNKED_SENDER, Rule.NEAR_COPY, Rule.FORGED, Rule.HOUSEHOLD, Rule.CARER)
        return "spam" if self in junking else "ham"
