"""Score a message, turn the score into a verdict, and list the clues that add up to it."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, Keys, keys_of, unpack
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import QUESTION_COUNT, WARNINGS, sent_from
from mailfilter.clues.world.standing import DISPOSABLE
from mailfilter.domain.calibration import Calibration
from mailfilter.domain.decision import Clue, Decision, Verdict
from mailfilter.domain.lesson import Features
from mailfilter.model import parameters as p

_TELLING_WORDS = 3
_WARNINGS = frozenset(keys_of([*WARNINGS, DISGUISED]).tolist())
_OBSCURE_SENDERS = frozenset(keys_of(list(map(sent_from, DISPOSABLE))).tolist())
_ENDS_OF_WORDING = np.array([Group.PAIRS, Group.SENDER], np.uint32)  # of the words, and of all wording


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
    _limits_wording: bool = field(init=False)

    def __post_init__(self) -> None:
        """Only the owner's good mail, and enough of it, shows what ordinary wording is."""
        vocabulary = np.count_nonzero(self.ham_counts[: self.keys.searchsorted(FIRST_KEYS[Group.PAIRS])])
        is_enough = self.calibration.calibrated and vocabulary >= p.LEAST_VOCABULARY
        object.__setattr__(self, "_limits_wording", is_enough)

    @property
    def knows_only_wording(self) -> bool:
        """As a starter does. Groups are scaled apart, so the other tokens then change no score."""
        return bool(self.keys.searchsorted(FIRST_KEYS[Group.SENDER]) == len(self.keys))

    def score(self, features: Features) -> float:
        """0 is even odds. Most good mail is below -1, and most spam above 1."""
        return self.score_keys(unpack(features.tokens))

    def score_keys(self, keys: Keys) -> float:
        return self.bias + float(self._shares(keys)[2].sum())

    def verdict(self, score: float, *, authenticated: bool, cautious: bool = False) -> Verdict:
        levels = self.calibration
        if score <= (levels.cautious_threshold if cautious else levels.threshold):
            return "unsure" if score > levels.unsure_threshold else "ham"
        # Wording alone cannot tell a bank's own warning from its imitation.
        return "unsure" if authenticated and not levels.calibrated and self.knows_only_wording else "spam"

    def decide(
        self, features: Features, clues: int, *, is_authenticated: bool, is_cautious: bool = False
    ) -> Decision:
        """The model's own verdict. Any `clues` are the strongest, then the world's and a few words."""
        rows, groups, shares = self._shares(unpack(features.tokens))
        score, levels = self.bias + float(shares.sum()), self.calibration
        listed: tuple[Clue, ...] = ()
        if clues:
            order = np.argsort(-np.abs(shares), kind="stable")
            is_word = (groups[order] == Group.WORDS) & (shares[order] * score > 0)
            is_wanted = (groups[order] == Group.WORLD) | (is_word & (is_word.cumsum() <= _TELLING_WORDS))
            order = order[is_wanted | (np.arange(len(order)) < clues)]
            listed = self._clues(rows[order], shares[order])
        verdict = self.verdict(score, authenticated=is_authenticated, cautious=is_cautious)
        by_group = np.bincount(groups, shares, len(Group)).tolist()
        if verdict == "spam" and is_authenticated and _rests_on_the_domain(features, score, by_group):
            verdict = "unsure"
        return Decision(
            verdict,
            score,
            levels.cautious_threshold if is_cautious else levels.threshold,
            None,
            self.bias,
            listed,
            len(shares) - len(listed),
            tuple(by_group),
        )

    def explain(self, features: Features, limit: int) -> Explanation:
        """The `limit` strongest clues, the strongest first."""
        rows, _, shares = self._shares(unpack(features.tokens))
        order = np.argsort(-np.abs(shares), kind="stable")[:limit]
        clues = self._clues(rows[order], shares[order])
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

    def _clues(self, rows: NDArray[np.intp], shares: NDArray[np.float64]) -> tuple[Clue, ...]:
        columns = (self.keys[rows], shares, self.spam_counts[rows], self.ham_counts[rows])
        return tuple(map(Clue, *(column.tolist() for column in columns)))

    def _shares(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.integer], NDArray[np.float64]]:
        """For those `keys` that are in the table: the row, the group, and what it adds to the score."""
        known, rows = self._find(keys)
        groups = keys >> GROUP_SHIFT
        sizes, groups = np.bincount(groups), groups[known]
        shares = self.weights[rows] / np.sqrt(sizes)[groups]
        if self._limits_wording:
            words, wording = groups.searchsorted(_ENDS_OF_WORDING).tolist()
            shares[:wording] *= self._say_of_wording(rows[:words], float(shares[:wording].sum()))
        return rows, groups, shares

    def _say_of_wording(self, words: NDArray[np.intp], total: float) -> float:
        """The share of the wording's `total` that counts."""
        if total <= 0:  # anyone can paste in good text
            return (
                1.0
                if total >= -p.MOST_VOUCHED
                else p.PADDED_SAY - (1 - p.PADDED_SAY) * p.MOST_VOUCHED / total
            )
        # In a language that only spam has used, every word looks like spam.
        in_ham = self.ham_counts[words]
        seen = np.count_nonzero(in_ham | self.spam_counts[words])
        familiar = (np.count_nonzero(in_ham) + 1) / (seen + 1)
        most = self.calibration.ham_count / p.FOREIGN_WORTH
        return float(np.interp(familiar, p.FAMILIAR_SHARES, (min(1.0, most / total), 1.0)))

    def _find(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        if not len(self.keys):
            keys = keys[:0]
        rows = self.keys.searchsorted(keys)
        known = (self.keys.take(rows, mode="clip") == keys).nonzero()[0]
        return known, rows[known]


def _rests_on_the_domain(features: Features, score: float, by_group: list[float]) -> bool:
    """An obscure domain needs a second sign. Its ending and its route only repeat the first."""
    if score > p.HIGHEST_THRESHOLD or sum(by_group[: Group.SENDER]) > p.TELLING_WORDING:
        return False
    warnings = _WARNINGS.intersection(unpack(features.tokens)[-QUESTION_COUNT - 1 :].tolist())
    return bool(warnings) and warnings <= _OBSCURE_SENDERS


EMPTY = Model(
    keys=np.empty(0, np.uint32),
    weights=np.empty(0, np.float32),
    spam_counts=np.empty(0, np.uint16),
    ham_counts=np.empty(0, np.uint16),
    bias=0.0,
    calibration=Calibration(2.0, 0.5, 3.0, False, 0, 0, None, None, 0.0),
)
