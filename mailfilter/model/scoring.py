"""Score a message, turn the score into a verdict, and list the clues that add up to it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, Keys, unpack
from mailfilter.domain.calibration import Calibration
from mailfilter.domain.decision import Clue, Decision, Verdict
from mailfilter.domain.lesson import Features


@dataclass(frozen=True, slots=True)
class Explanation:
    """The model's bias, the weights of `clues` and those of `rest_count` weaker ones add up to `score`."""

    score: float
    clues: tuple[Clue, ...]
    rest_count: int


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

    @property
    def knows_only_wording(self) -> bool:
        """As a starter does. Groups are scaled apart, so the other tokens then change no score."""
        return bool(self.keys.searchsorted(FIRST_KEYS[Group.SENDER]) == len(self.keys))

    def score(self, features: Features) -> float:
        """0 is even odds. Most good mail is below -1, and most spam above 1."""
        return self.score_keys(unpack(features.tokens))

    def score_keys(self, keys: Keys) -> float:
        return self.bias + float(self._shares(keys)[1].sum())

    def verdict(self, score: float, *, authenticated: bool, cautious: bool = False) -> Verdict:
        levels = self.calibration
        threshold = levels.cautious_threshold if cautious else levels.threshold
        if score > threshold and (levels.calibrated or not authenticated):
            return "spam"
        return "unsure" if score > levels.unsure_threshold else "ham"

    def decide(
        self, features: Features, clues: int, *, is_authenticated: bool, is_cautious: bool = False
    ) -> Decision:
        """The model's own verdict, with its `clues` strongest clues."""
        explanation, levels = self.explain(features, clues), self.calibration
        return Decision(
            self.verdict(explanation.score, authenticated=is_authenticated, cautious=is_cautious),
            explanation.score,
            levels.cautious_threshold if is_cautious else levels.threshold,
            None,
            self.bias,
            explanation.clues,
            explanation.rest_count,
        )

    def explain(self, features: Features, limit: int) -> Explanation:
        """The `limit` strongest clues, the strongest first."""
        rows, shares = self._shares(unpack(features.tokens))
        strongest = np.argsort(-np.abs(shares), kind="stable")[:limit]
        rows = rows[strongest]
        columns = (self.keys[rows], shares[strongest], self.spam_counts[rows], self.ham_counts[rows])
        clues = tuple(map(Clue, *(column.tolist() for column in columns)))
        return Explanation(self.bias + float(shares.sum()), clues, len(shares) - len(clues))

    def weights_of(self, keys: Keys) -> NDArray[np.float32]:
        """0 for a key that is not in the table."""
        known, rows = self._find(keys)
        weights = np.zeros(len(keys), np.float32)
        weights[known] = self.weights[rows]
        return weights

    def keeping(self, rows: NDArray[np.bool_]) -> "Model":
        return replace(
            self,
            keys=self.keys[rows],
            weights=self.weights[rows],
            spam_counts=self.spam_counts[rows],
            ham_counts=self.ham_counts[rows],
        )

    def _shares(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The rows of those `keys` that are in the table, and what each adds to the score."""
        known, rows = self._find(keys)
        groups = keys >> GROUP_SHIFT
        return rows, self.weights[rows] / np.sqrt(np.bincount(groups))[groups[known]]

    def _find(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        if not len(self.keys):
            keys = keys[:0]
        rows = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        known = np.flatnonzero(self.keys[rows] == keys)
        return known, rows[known]


EMPTY = Model(
    keys=np.empty(0, np.uint32),
    weights=np.empty(0, np.float32),
    spam_counts=np.empty(0, np.uint16),
    ham_counts=np.empty(0, np.uint16),
    bias=0.0,
    calibration=Calibration(2.0, 0.5, 3.0, False, 0, 0, None, None, 0.0),
)
