"""Play a stream from nothing: score each message, then learn it."""

from collections.abc import Iterator, Sequence

import numpy as np

from mailfilter.domain.lesson import Lesson
from mailfilter.model.table import Floats, Table, tabulate
from mailfilter.model.weights import learn

# Like the daemon, it refits soon after a mistake and otherwise now and then. Waiting for the lessons
# to grow by a share keeps the whole run linear in time.
_GROWTH_AFTER_DOUBT = 0.004
_GROWTH = 0.05
_SURE = 0.5


def online_scores(lessons: Sequence[Lesson]) -> Iterator[float]:
    """One score a lesson, from the lessons before it only."""
    table = tabulate(lessons)
    scores, learned, was_in_doubt = np.zeros(len(lessons), np.float32), 0, False
    for seen, lesson in enumerate(lessons, 1):
        yield float(scores[seen - 1])
        was_in_doubt |= bool(scores[seen - 1] * (1 if lesson.is_spam else -1) < _SURE)
        is_due = seen > learned * (1 + (_GROWTH_AFTER_DOUBT if was_in_doubt else _GROWTH))
        if is_due:
            scores = _scores_after(table, seen)
            learned, was_in_doubt = seen, False


def _scores_after(table: Table, seen: int) -> Floats:
    rows = np.arange(len(table.is_spam)) < seen
    if table.is_spam[rows].any() != table.is_spam[rows].all():
        return learn(table, rows.astype(np.float32)).scores(table.cells)
    # With one kind of mail there is nothing to fit. A message is like it as far as its tokens are familiar.
    familiar = table.presence @ np.sign(table.counts(rows)) / np.diff(table.presence.indptr).clip(1)
    return np.asarray(familiar if table.is_spam[0] else -familiar, np.float32)
