"""Score a message, turn the score into a verdict, and list the clues that add up to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import (
    FIRST_KEYS,
    GROUP_SHIFT,
    LOCAL_GROUPS,
    Group,
    Keys,
    find,
    unit_shares,
    unpack,
)
from mailfilter.domain.decision import Calibration, Category, Clue, Decision, Verdict
from mailfilter.domain.lesson import Features
from mailfilter.model import parameters as p

_HASH_BITS = np.uint32((1 << GROUP_SHIFT) - 1)
_SALTS = np.array([0x05BD1E99, 0x1B873593, 0x0C2B2AE3], np.uint32)  # any three numbers would do
COLUMNS = {"keys": "<u4", "weights": "<f4", "spam_counts": "<u2", "ham_counts": "<u2"}
_ENDS = np.array([Group.PAIRS, LOCAL_GROUPS[0], Group.WORLD], np.uint32)  # of words, wording and local clues


@dataclass(frozen=True, slots=True, eq=False)
class Categorizer:
    """A linear model. As in a score, a token counts for less the more tokens its group has."""

    keys: Keys  # sorted
    weights: NDArray[np.float32]  # a row a key, and a column a category
    biases: NDArray[np.float32]

    def category_of(self, keys: Keys, shares: NDArray[np.float32]) -> Category:
        """`shares` is what a weight of 1 adds, for each key."""
        known, rows = find(self.keys, keys)
        return Category(int((shares[known] @ self.weights[rows] + self.biases).argmax()))


ALL_LETTERS = Categorizer(np.empty(0, np.uint32), np.empty((0, 3), np.float32), np.zeros(3, np.float32))


def crossed(world_keys: Keys, category: Category) -> Keys:
    """The keys under which the world's clues have a weight for one category alone."""
    return np.asarray((world_keys & _HASH_BITS) ^ _SALTS[category] | FIRST_KEYS[Group.CROSSED], np.uint32)


class Reference(NamedTuple):
    """Other people's good mail, as its common clues. It shows where a stranger's mail scores."""

    mail: Sequence[Keys] = ()
    categories: NDArray[np.uint8] = np.empty(0, np.uint8)
    sources: NDArray[np.uint8] = np.empty(0, np.uint8)  # which data set each came from
    scores: NDArray[np.float32] = np.empty(0, np.float32)  # by a starter that had not seen them


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A table of tokens, sorted by key.

    A token adds its weight to a score, divided by the root of how many tokens of its group the message has.
    """

    keys: Keys
    weights: NDArray[np.float32]
    spam_counts: NDArray[np.uint16]
    ham_counts: NDArray[np.uint16]
    bias: float
    calibration: Calibration
    categorizer: Categorizer = ALL_LETTERS
    reference: Reference = field(default_factory=Reference)  # only a starter has one
    _limits_wording: bool = field(init=False)

    def __post_init__(self) -> None:
        """Only the owner's good mail, and enough of it, shows what ordinary wording is."""
        vocabulary = np.count_nonzero(self.ham_counts[: self.keys.searchsorted(FIRST_KEYS[Group.PAIRS])])
        is_enough = self.calibration.calibrated and vocabulary >= p.LEAST_VOCABULARY
        object.__setattr__(self, "_limits_wording", is_enough)

    def decide(self, features: Features, clues: int = 0, *, is_cautious: bool = False) -> Decision:
        """A score of 0 is even odds. With `clues`, it lists so many of the strongest, and all the world's."""
        category, rows, groups, shares = self._shares(unpack(features.tokens))
        score, levels = self.bias + float(shares.sum()), self.calibration
        listed: tuple[Clue, ...] = ()
        if clues:
            order = np.argsort(-np.abs(shares), kind="stable")
            order = order[(groups[order] == Group.WORLD) | (np.arange(len(order)) < clues)]
            at = rows[order]
            columns = (self.keys[at], shares[order], self.spam_counts[at], self.ham_counts[at])
            listed = tuple(map(Clue, *(column.tolist() for column in columns)))
        threshold = levels.thresholds[category] + is_cautious * p.CAUTIOUS_MARGIN
        is_unsure = score > levels.unsure_thresholds[category]
        verdict: Verdict = "spam" if score > threshold else "unsure" if is_unsure else "ham"
        by_group = tuple(np.bincount(groups, shares, Group.CROSSED).tolist())
        rest = len(shares) - len(listed)
        return Decision(verdict, score, threshold, None, self.bias, listed, rest, by_group, category)

    def category_of(self, features: Features) -> Category:
        keys = unpack(features.tokens)
        return self.categorizer.category_of(keys, unit_shares(keys))

    def weights_of(self, keys: Keys) -> NDArray[np.float32]:
        """0 for a key that is not in the table."""
        known, rows = find(self.keys, keys)
        weights = np.zeros(len(keys), np.float32)
        weights[known] = self.weights[rows]
        return weights

    def keeping(self, rows: NDArray[np.bool_]) -> "Model":
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS})

    def _shares(self, keys: Keys) -> tuple[Category, NDArray[np.intp], NDArray[Any], NDArray[np.float64]]:
        """For those `keys` that are in the table: the row, the group, and what it adds to the score."""
        units = unit_shares(keys)
        category = self.categorizer.category_of(keys, units)
        known, rows = find(self.keys, keys)
        groups, weights = keys[known] >> GROUP_SHIFT, self.weights[rows].astype(np.float64)
        words, wording, local = groups.searchsorted(_ENDS).tolist()
        weights[wording:local] *= self.calibration.local_shares[category]
        weights[local:] += self.weights_of(crossed(keys[known[local:]], category))
        shares = weights * units[known]
        if self._limits_wording:
            shares[:wording] *= self._share_of_wording(rows[:words], float(shares[:wording].sum()))
        return category, rows, groups, shares

    def _share_of_wording(self, words: NDArray[np.intp], total: float) -> float:
        """The share of the wording's `total` that counts."""
        if total <= 0:  # anyone can paste in good text
            beyond = min(0.0, total + p.MOST_VOUCHED)
            return 1 - (1 - p.PADDED_SAY) * beyond / (total or 1)
        # In a language that only spam has used, every word looks like spam.
        in_ham = self.ham_counts[words]
        seen = np.count_nonzero(in_ham | self.spam_counts[words])
        familiar = (np.count_nonzero(in_ham) + 1) / (seen + 1)
        most = self.calibration.ham_count / p.FOREIGN_WORTH
        return float(np.interp(familiar, p.FAMILIAR_SHARES, (min(1.0, most / total), 1.0)))


EMPTY = Model(
    keys=np.empty(0, np.uint32),
    weights=np.empty(0, np.float32),
    spam_counts=np.empty(0, np.uint16),
    ham_counts=np.empty(0, np.uint16),
    bias=0.0,
    calibration=Calibration((p.BLATANT,) * len(Category), (p.BLATANT / 2,) * len(Category)),
)
