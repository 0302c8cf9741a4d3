"""Measure a learner on messages that it has not seen."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import train_test_split

from mailfilter.errors import MailfilterError
from mailfilter.model.table import Mask
from mailfilter.training.examples import require_both_labels
from mailfilter.training.learners import Product, Rows, Textbook

Learner = Product | Textbook


@dataclass
class Evaluation:
    method: str
    rows: Rows  # that were tested
    labels: Mask
    scores: NDArray[np.float64]
    thresholds: dict[str, float] = field(default_factory=dict)  # the daemon's, if they were applied too
    at_thresholds: list[list[int]] | None = None

    def figures(self) -> dict[str, Any]:
        """The figures at even odds. One that these messages leave undefined is None."""
        (kept, junked), (missed, caught) = confusion = self._confusion(self.scores > 0)
        area = float(roc_auc_score(self.labels, self.scores)) if len(set(self.labels)) == 2 else None
        return {
            "confusion": confusion,
            "tested": len(self.labels),
            "errors": junked + missed,
            "accuracy": _share(kept + caught, junked + missed),
            "precision": _share(caught, junked),
            "recall": _share(caught, missed),
            "f1": _share(2 * caught, junked + missed),
            "roc_area": area,
            "one_minus_roca_percent": None if area is None else 100 * (1 - area),
        }

    def apply_thresholds(self, learner: Product) -> None:
        self.thresholds, is_junked = learner.verdicts(self.rows)
        self.at_thresholds = self._confusion(is_junked)

    def _confusion(self, is_junked: Mask) -> list[list[int]]:
        """[[good kept, good junked], [spam missed, spam caught]]"""
        return list(confusion_matrix(self.labels, is_junked, labels=[False, True]).tolist())


def on_a_split(learner: Learner, test_size: float, seed: int) -> Evaluation:
    require_both_labels(learner.labels)
    train = test = np.empty(0, np.intp)
    with suppress(ValueError):
        train, test = train_test_split(np.arange(len(learner.labels)), test_size=test_size, random_state=seed)
    if len(set(learner.labels[train])) < 2:
        advice = "Give more messages, or a smaller --test-size."
        raise MailfilterError(f"The split leaves no spam or no good mail to learn from. {advice}")
    learner.learn(train)
    method = f"learned from {len(train):,} messages and tested on the other {len(test):,} (seed {seed})"
    return Evaluation(method, test, learner.labels[test], learner.scores(test))


def on_all(learner: Learner, online_scores: Iterable[float] | None = None) -> Evaluation:
    rows = np.arange(len(learner.labels))
    if online_scores is None:
        method = f"tested as it is on all {len(rows):,} messages"
        return Evaluation(method, rows, learner.labels, learner.scores(rows))
    method = f"scored each of {len(rows):,} messages in order, then learned from it"
    return Evaluation(method, rows, learner.labels, np.fromiter(online_scores, np.float64))


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
