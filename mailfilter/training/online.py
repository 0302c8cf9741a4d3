"""Score each lesson with a model of the lessons before it, refitted about as often as the daemon's."""

from collections.abc import Iterator, Sequence

import numpy as np

from mailfilter.domain.lesson import Lesson
from mailfilter.model.table import Floats, Table, tabulate
from mailfilter.model.weights import learn

# Like the daemon, it refits soon after a mistake and otherwise now and then. Waiting for the lessons
# to grow by a share keeps the whole run linear in time.
_GROWTH_AFTER_DOUBT = 0.004
_GROWTH = 0.05
_SURE_MARGIN = 0.5


def online_scores(lessons: Sequence[Lesson]) -> Iterator[float]:
    """One score a lesson, from the lessons before it only."""
    table = tabulate(lessons)
    scores = np.zeros(len(lessons), np.float32)
    learned_count = 0
    was_in_doubt = False
    for row, lesson in enumerate(lessons):
        score = float(scores[row])
        yield score
        margin = score if lesson.is_spam else -score
        if margin < _SURE_MARGIN:
            was_in_doubt = True
        growth = _GROWTH_AFTER_DOUBT if was_in_doubt else _GROWTH
        seen_count = row + 1
        if seen_count > learned_count * (1 + growth):
            scores = _scores_after(table, seen_count)
            learned_count = seen_count
            was_in_doubt = False


def _scores_after(table: Table, seen_count: int) -> Floats:
    """The score of every lesson, by a model of the first ones."""
    is_seen = np.arange(len(table.is_spam)) < seen_count
    seen_labels = table.is_spam[is_seen]
    if seen_labels.any() and not seen_labels.all():
        return learn(table, is_seen.astype(np.float32)).scores(table.cells)
    # With one kind of mail there is nothing to fit. A message is like it as far as its tokens are familiar.
    is_familiar = np.sign(table.counts(is_seen))
    token_counts = np.diff(table.presence.indptr).clip(min=1)
    familiarity = table.presence @ is_familiar / token_counts
    return np.asarray(familiarity if seen_labels[0] else -familiarity, np.float32)
