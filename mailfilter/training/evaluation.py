"""Measure a learner on messages that it has not seen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.errors import MailfilterError
from mailfilter.model.table import Mask
from mailfilter.training.examples import require_both_labels
from mailfilter.training.learners import Learner, Product, Rows

UNDEFINED = "n/a"
_FEWEST_TO_SEEM_SORTED = 21  # messages


class Confusion(NamedTuple):
    ham_kept: int
    ham_junked: int
    spam_missed: int
    spam_caught: int

    def as_matrix(self) -> list[list[int]]:
        return [[self.ham_kept, self.ham_junked], [self.spam_missed, self.spam_caught]]


@dataclass
class Evaluation:
    """The scores that a learner gave to the tested messages."""

    method: str  # as a clause for the reader
    rows: Rows  # that were tested
    labels: Mask
    scores: NDArray[np.float64]
    thresholds: dict[str, float] = field(default_factory=dict)  # the daemon's, if they were applied too
    at_thresholds: Confusion | None = None

    @property
    def at_even_odds(self) -> Confusion:
        return self._confusion(self.scores > 0)

    @property
    def is_sorted_by_label(self) -> bool:
        label_changes = np.count_nonzero(self.labels[1:] != self.labels[:-1])
        return len(self.labels) >= _FEWEST_TO_SEEM_SORTED and bool(label_changes == 1)

    def figures(self) -> dict[str, Any]:
        """The figures at even odds. One that these messages leave undefined is None."""
        confusion = self.at_even_odds
        caught = confusion.spam_caught
        errors = confusion.ham_junked + confusion.spam_missed
        has_both_labels = len(set(self.labels)) == 2
        roc_area = self._roc_area() if has_both_labels else None
        return {
            "confusion": confusion.as_matrix(),
            "tested": len(self.labels),
            "errors": errors,
            "accuracy": _share(confusion.ham_kept + caught, rest=errors),
            "precision": _share(caught, rest=confusion.ham_junked),
            "recall": _share(caught, rest=confusion.spam_missed),
            "f1": _share(2 * caught, rest=errors),
            "roc_area": roc_area,
            "one_minus_roca_percent": None if roc_area is None else 100 * (1 - roc_area),
        }

    def apply_thresholds(self, learner: Product) -> None:
        """Also record what the daemon would have done with these messages."""
        self.thresholds, is_junked = learner.verdicts(self.rows)
        self.at_thresholds = self._confusion(is_junked)

    def _confusion(self, is_junked: Mask) -> Confusion:
        cells = 2 * self.labels + is_junked
        return Confusion(*np.bincount(cells, minlength=4).tolist())

    def _roc_area(self) -> float:
        """The chance that a spam scores above a good message. A tie counts half."""
        good = np.sort(self.scores[~self.labels])
        spam = self.scores[self.labels]
        below = good.searchsorted(spam, side="left")
        not_above = good.searchsorted(spam, side="right")
        return float(np.mean(below + not_above) / 2 / len(good))


def evaluate_on_split(learner: Learner, test_size: float, seed: int) -> Evaluation:
    train, test = _split(learner.labels, test_size, seed)
    learner.learn(train)
    method = f"learned from {len(train):,} messages and tested on the other {len(test):,} (seed {seed})"
    return Evaluation(method, test, learner.labels[test], learner.scores(test))


def evaluate_as_it_is(learner: Learner) -> Evaluation:
    """Test a finished model on every message."""
    rows = np.arange(len(learner.labels))
    method = f"tested as it is on all {len(rows):,} messages"
    return Evaluation(method, rows, learner.labels, learner.scores(rows))


def evaluate_online(labels: Mask, online_scores: Iterable[float]) -> Evaluation:
    rows = np.arange(len(labels))
    method = f"scored each of {len(rows):,} messages in order, then learned from it"
    return Evaluation(method, rows, labels, np.fromiter(online_scores, np.float64))


def format_figure(figure: float | None, spec: str) -> str:
    return UNDEFINED if figure is None else format(figure, spec)


def _split(labels: Mask, test_size: float, seed: int) -> tuple[Rows, Rows]:
    """The rows to learn from, and those to test on."""
    require_both_labels(labels)
    # This is the split of scikit-learn's train_test_split, so that figures can be compared.
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    test, train = np.split(shuffled, [math.ceil(test_size * len(labels))])
    if len(set(labels[train])) < 2:
        advice = "Give more messages, or a smaller --test-size."
        raise MailfilterError(f"The split leaves no spam or no good mail to learn from. {advice}")
    return train, test


def _share(part: int, rest: int) -> float | None:
    whole = part + rest
    return part / whole if whole else None
