"""Measure a learner on messages that it has not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import train_test_split

from mailfilter.errors import MailfilterError
from mailfilter.training.examples import require_both_labels

Rows = NDArray[np.intp]


class TellingWord(NamedTuple):
    token: str
    weight: float
    spam_count: int
    ham_count: int


class Sorting(NamedTuple):
    """What the daemon would do with the tested messages. It asks for more than even odds."""

    thresholds: dict[str, float]  # by the name of the mail that each is for
    confusion: list[list[int]]


class Learner(Protocol):
    """A model together with a data set, whose messages are addressed by position."""

    name: str
    labels: NDArray[np.bool_]
    lengths: NDArray[np.int_]  # in words

    def learn(self, rows: Rows) -> None: ...
    def scores(self, rows: Rows) -> NDArray[np.float64]: ...
    def clues(self) -> list[TellingWord]: ...
    def sorting(self, rows: Rows) -> Sorting | None: ...
    def online_scores(self) -> Iterator[float]: ...


@dataclass(frozen=True)
class Evaluation:
    method: str
    rows: Rows
    labels: NDArray[np.bool_]
    scores: NDArray[np.float64]

    def figures(self) -> dict[str, Any]:
        """The figures at even odds. One that these messages leave undefined is None."""
        (kept, junked), (missed, caught) = confusion = confusion_of(self.labels, self.scores > 0)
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


def confusion_of(labels: NDArray[np.bool_], is_junked: NDArray[np.bool_]) -> list[list[int]]:
    """[[good kept, good junked], [spam missed, spam caught]]"""
    return [[int(cell) for cell in row] for row in confusion_matrix(labels, is_junked, labels=[False, True])]


def on_a_split(learner: Learner, test_size: float, seed: int) -> Evaluation:
    require_both_labels(learner.labels)
    try:
        train, test = train_test_split(np.arange(len(learner.labels)), test_size=test_size, random_state=seed)
    except ValueError:
        train = test = np.empty(0, np.intp)
    if len(set(learner.labels[train])) < 2:
        raise MailfilterError(
            "The split leaves no spam or no good mail to learn from. "
            "Give more messages, or a smaller --test-size."
        )
    learner.learn(train)
    method = f"learned from {len(train):,} messages and tested on the other {len(test):,} (seed {seed})"
    return Evaluation(method, test, learner.labels[test], learner.scores(test))


def online(learner: Learner, scores: Iterable[float]) -> Evaluation:
    """`scores` is `learner.online_scores()`, perhaps behind a progress bar."""
    method = f"scored each of {len(learner.labels):,} messages in order, then learned from it"
    return Evaluation(method, np.arange(len(learner.labels)), learner.labels, np.fromiter(scores, np.float64))


def without_learning(learner: Learner) -> Evaluation:
    rows = np.arange(len(learner.labels))
    return Evaluation(
        f"tested as it is on all {len(rows):,} messages", rows, learner.labels, learner.scores(rows)
    )


def learn_everything(learner: Learner) -> None:
    require_both_labels(learner.labels)
    learner.learn(np.arange(len(learner.labels)))


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
