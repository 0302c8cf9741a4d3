"""Score a message, turn the score into a verdict, and list the clues that add up to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, Group, Keys, find, local_part, unit_shares, unpack
from mailfilter.domain.decision import Calibration, Category, Clue, Decision, Verdict
from mailfilter.domain.lesson import Features
from mailfilter.model import parameters
from mailfilter.model.foreign import share_of_wording

# A model's arrays with one entry a token, and the types in which they are stored.
COLUMNS = {"keys": "<u4", "weights": "<f4", "learned": "<f4", "spam_counts": "<u2", "ham_counts": "<u2"}


@dataclass(frozen=True, slots=True, eq=False)
class Categorizer:
    """A linear model. As in a score, a token counts for less the more tokens its group has."""

    keys: Keys  # sorted
    weights: NDArray[np.float32]  # a row a key, and a column a category
    biases: NDArray[np.float32]

    def category_of(self, keys: Keys, units: NDArray[np.float32]) -> Category:
        """`units` is what a weight of 1 adds, for each key."""
        known, rows = find(self.keys, keys)
        scores = units[known] @ self.weights.take(rows, axis=0) + self.biases  # take is quicker than [rows]
        return Category(int(scores.argmax()))


ALL_LETTERS = Categorizer(
    keys=np.empty(0, np.uint32),
    weights=np.empty((0, len(Category)), np.float32),
    biases=np.zeros(len(Category), np.float32),
)


class Reference(NamedTuple):
    """Other people's good mail, as its common clues. It stands for the strangers who will write."""

    mail: Sequence[Keys] = ()
    categories: NDArray[np.uint8] = np.empty(0, np.uint8)
    sources: NDArray[np.uint8] = np.empty(0, np.uint8)  # which data set each came from
    scores: NDArray[np.float32] = np.empty(0, np.float32)  # by a starter that had not seen them
    is_real: NDArray[np.bool_] = np.empty(0, np.bool_)  # only mail that was really sent sets a threshold


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A table of tokens, sorted by key. A token adds its weight, times its unit share, to a score."""

    keys: Keys
    weights: NDArray[np.float32]
    learned: NDArray[np.float32]  # the part of each weight that an account's lessons added to the starter's
    spam_counts: NDArray[np.uint16]
    ham_counts: NDArray[np.uint16]
    bias: float
    calibration: Calibration
    categorizer: Categorizer = ALL_LETTERS
    reference: Reference = field(default_factory=Reference)  # only a starter has one
    _limits_foreign_wording: bool = field(init=False)

    def __post_init__(self) -> None:
        """A starter knows good mail in other languages. Without one, the owner's must show what is native."""
        has_only_lessons = self.calibration.calibrated and not self.calibration.starter_weight
        word_count = self.keys.searchsorted(FIRST_KEYS[Group.PAIRS])
        good_words = np.count_nonzero(self.ham_counts[:word_count])
        is_limited = has_only_lessons and good_words >= parameters.FEWEST_GOOD_WORDS
        object.__setattr__(self, "_limits_foreign_wording", is_limited)

    def decide(self, features: Features, clues: int = 0) -> Decision:
        """A score of 0 is even odds. With `clues`, it lists so many of the strongest, and all the world's."""
        keys = unpack(features.tokens)
        units = unit_shares(keys)
        category = self.categorizer.category_of(keys, units)
        known, rows = find(self.keys, keys)
        terms = self._terms(rows, units[known], category)
        groups = keys[known] >> GROUP_SHIFT
        if self._limits_foreign_wording:
            terms = self._with_foreign_wording_limited(terms, rows, groups)
        score = self.bias + float(terms.sum())
        listed = self._strongest(rows, groups, terms, clues) if clues else ()
        group_weights = np.bincount(groups, weights=terms, minlength=len(Group))
        return Decision(
            verdict=self._verdict(score, category),
            score=score,
            threshold=self.calibration.thresholds[category],
            rule=None,
            bias=self.bias,
            clues=listed,
            rest_count=len(terms) - len(listed),
            group_weights=tuple(group_weights.tolist()),
            category=category,
        )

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
        """The same model with only these tokens."""
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS})

    def has_local_clues(self) -> bool:
        """Whether it has learned of one mailbox's senders and routes."""
        return len(local_part(self.keys)) > 0

    def _terms(
        self, rows: NDArray[np.intp], units: NDArray[np.float32], category: Category
    ) -> NDArray[np.float64]:
        """What each token adds to the score. The lessons' correction counts only past its discount."""
        terms = np.multiply(self.weights[rows], units, dtype=np.float64)
        against = self.calibration.discounts_against[category]
        in_favour = self.calibration.discounts_for[category]
        if not against and not in_favour:
            return terms
        learned_terms = self.learned[rows] * units
        correction = float(learned_terms.sum())
        if not correction:
            return terms
        discount = min(max(correction, -in_favour), against)
        return terms - learned_terms * (discount / correction)

    def _with_foreign_wording_limited(
        self, terms: NDArray[np.float64], rows: NDArray[np.intp], groups: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        is_wording = groups <= Group.SUBJECT
        wording_score = float(terms[is_wording].sum())
        word_rows = rows[groups == Group.WORDS]
        in_good_mail = self.ham_counts[word_rows] > 0
        counted_share = share_of_wording(wording_score, in_good_mail, self.calibration.ham_count)
        return np.where(is_wording, terms * counted_share, terms)

    def _verdict(self, score: float, category: Category) -> Verdict:
        if score > self.calibration.thresholds[category]:
            return "spam"
        if score > self.calibration.unsure_thresholds[category]:
            return "unsure"
        return "ham"

    def _strongest(
        self, rows: NDArray[np.intp], groups: NDArray[np.integer], terms: NDArray[np.float64], count: int
    ) -> tuple[Clue, ...]:
        """So many clues, and all of the world's, with the strongest first."""
        strongest_first = np.argsort(-np.abs(terms), kind="stable")
        is_listed = groups[strongest_first] >= Group.WORLD.value  # NumPy is slow to convert an enum
        is_listed[:count] = True
        listed = strongest_first[is_listed]
        listed_rows = rows[listed]
        keys = self.keys[listed_rows].tolist()
        weights = terms[listed].tolist()
        spam_counts = self.spam_counts[listed_rows].tolist()
        ham_counts = self.ham_counts[listed_rows].tolist()
        return tuple(map(Clue, keys, weights, spam_counts, ham_counts))


EMPTY = Model(
    keys=np.empty(0, np.uint32),
    weights=np.empty(0, np.float32),
    learned=np.empty(0, np.float32),
    spam_counts=np.empty(0, np.uint16),
    ham_counts=np.empty(0, np.uint16),
    bias=0.0,
    calibration=Calibration(
        thresholds=(parameters.BLATANT,) * len(Category),
        unsure_thresholds=(parameters.BLATANT / 2,) * len(Category),
    ),
)
