"""What is decided about a message, and why."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from mailfilter.domain.category import Category

Verdict = Literal["ham", "unsure", "spam"]


class Clue(NamedTuple):
    """What one token added to a score. It has a key and no name, which could be a word of the body."""

    key: int
    weight: float
    spam_count: int
    ham_count: int


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    score: float
    threshold: float
    rule: str | None
    bias: float
    clues: tuple[Clue, ...]
    rest_count: int
    group_weights: tuple[float, ...] = ()  # what each group of clues added in all, in the order of Group
    category: Category = Category.LETTER
