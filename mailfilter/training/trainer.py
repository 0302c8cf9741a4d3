"""Make a starter from data sets: Naive Bayes on wording, and a threshold that good mail stays under.

A starter meets mail unlike its data. The correction that the daemon learns on top of Naive Bayes fits
the mailbox it is learned on and carries over worse than the plain log-odds, so a starter goes without.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT
from mailfilter.domain.lesson import Lesson
from mailfilter.errors import MailfilterError
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import Example, require_both_labels
from mailfilter.training.lessons import lesson_of
from mailfilter.training.parallel import on_all_cores

# Present-day good mail, much of it worded like spam. It is never learned from, and only sets the threshold.
EVERYDAY_MAIL = Path(__file__).with_name("everyday.tsv")

_FOLDS = 5
_FEWEST_FOR_A_FULL_VOICE = 30
_SHARE_FLOOR = 0.001  # a token found in a smaller share of messages says little
_WORD_SCALE = 0.4  # puts typical scores where the daemon's own are
_OTHER_SCALE = 0.15  # pairs and the subject repeat what the words say
_HAM_OVER_THRESHOLD = 0.0005  # not none, since data sets hold some spam that is labelled as ham
_MARGIN = 0.75  # in standard deviations of everyday mail
_LOWEST_THRESHOLD = 1.0


@dataclass(frozen=True)
class Trained:
    model: Model
    spam_count: int
    ham_count: int
    spam_caught: int  # past the threshold when held out
    ham_junked: int


def study(examples: Iterable[Example], *, headers: bool) -> list[Lesson]:
    """Another mailbox's headers tell its year and its provider, so they are left out unless asked for."""
    return list(on_all_cores(partial(lesson_of, headers=headers), examples))


def train(
    lesson_sets: Sequence[Sequence[Lesson]],
    min_count: int = 1,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Trained:
    # Copies count once, or a token could pass for common and a held-out message would not be new.
    # Sorted, so that the order of files and rows changes nothing.
    ordered = sorted((sorted(lessons, key=_content) for lessons in lesson_sets), key=_size_and_start)
    distinct = {
        (lesson.features.tokens, lesson.is_spam): (lesson, number)
        for number, lessons in enumerate(ordered)
        for lesson in lessons
    }
    require_both_labels(is_spam for _, is_spam in distinct)
    if all((tokens, not is_spam) in distinct for tokens, is_spam in distinct):
        raise MailfilterError("The spam and the ham have the same words, so there is nothing to learn.")
    table = tabulate([lesson for lesson, _ in distinct.values()])
    sets = np.array([number for _, number in distinct.values()])
    is_spam, folds = table.is_spam, table.senders % _FOLDS

    held_out = np.zeros(len(sets), np.float32)
    for fold in progress(range(_FOLDS)):
        rest = folds != fold
        held_out[~rest] = (table.cells @ _weights(table, sets, rest, min_count))[~rest]

    weights = _weights(table, sets, np.ones_like(is_spam), min_count)
    spam, ham = (table.counts(side).clip(0, 65535).astype(np.uint16) for side in (is_spam, ~is_spam))
    model = replace(EMPTY, keys=table.keys, weights=weights, spam_counts=spam, ham_counts=ham)
    model = _with_thresholds(model.keeping(spam.astype(int) + ham >= min_count), held_out[~is_spam])
    if not len(model.keys):
        raise MailfilterError(f"No token is in {min_count:,} messages. Lower --min-count, or add data.")
    is_moved = held_out > model.calibration.threshold
    counts = (int(rows.sum()) for rows in (is_spam, ~is_spam, is_moved & is_spam, is_moved & ~is_spam))
    return Trained(model, *counts)


def _content(lesson: Lesson) -> tuple[bytes, str, bool]:
    return lesson.features.tokens, lesson.sender, lesson.is_spam


def _size_and_start(lessons: list[Lesson]) -> tuple[int, list[tuple[bytes, str, bool]]]:
    return len(lessons), list(map(_content, lessons[:1]))


def _weights(table: Table, sets: NDArray[np.int_], rows: Mask, min_count: int) -> Floats:
    """Log-odds from `rows`. Each data set has an equal voice, so that a large old one drowns no other."""

    def share(side: Mask) -> Floats:
        sizes = np.bincount(sets, side).clip(_FEWEST_FOR_A_FULL_VOICE)
        voices = side / sizes[sets]
        return table.counts((voices / (voices.sum() or 1)).astype(np.float32))

    floor = _SHARE_FLOOR + 1 / len(rows)
    odds = np.log((share(rows & table.is_spam) + floor) / (share(rows & ~table.is_spam) + floor))
    scale = np.where(table.keys >> GROUP_SHIFT == Group.WORDS, _WORD_SCALE, _OTHER_SCALE)
    return np.asarray(odds * scale * (table.counts(rows) >= min_count), np.float32)


def _with_thresholds(model: Model, held_out_ham: Floats) -> Model:
    examples = read_examples(Sources([EVERYDAY_MAIL]))
    everyday = np.array([model.score(lesson_of(example).features) for example in examples])
    highest = max(*everyday, np.quantile(held_out_ham, 1 - _HAM_OVER_THRESHOLD, method="higher"))
    threshold = max(_LOWEST_THRESHOLD, float(highest + _MARGIN * everyday.std()))
    levels = replace(
        model.calibration,
        threshold=threshold,
        unsure_threshold=0.75 * threshold,
        cautious_threshold=1.5 * threshold,
    )
    return replace(model, calibration=levels)
