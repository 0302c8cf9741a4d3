"""Make a starter from data sets: Naive Bayes on wording, the world's signs, and a threshold for good mail.

A starter meets mail unlike its data. The correction that the daemon learns on top of Naive Bayes fits
the mailbox it is learned on and carries over worse than the plain log-odds, so a starter goes without.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT, keys_of
from mailfilter.clues.world.answers import sent_from, signed_by
from mailfilter.clues.world.standing import Repute
from mailfilter.domain.lesson import Lesson
from mailfilter.errors import MailfilterError
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.training import parameters as tuned
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import require_both_labels
from mailfilter.training.lessons import lesson_of
from mailfilter.training.signs import having, signs_in, weigh_signs, with_signs

# Present-day good mail, much of it worded like spam. It is model-written and never learned from. It raises
# the threshold of data that holds no real mail of the kind.
EVERYDAY_MAIL = Path(__file__).with_name("everyday.tsv")


class LessonSet(NamedTuple):
    lessons: Sequence[Lesson]
    is_favoured: bool = False


@dataclass(frozen=True)
class Trained:
    model: Model
    spam_count: int
    ham_count: int
    spam_caught: int  # past the threshold when held out
    ham_junked: int


class _Pool(NamedTuple):
    table: Table
    sets: NDArray[np.int_]
    is_favoured: Mask

    def voices(self, rows: Mask) -> Floats:
        """They add up to 1. Size gives a data set no more voice, so a large old one drowns no other."""
        votes = rows * np.maximum(self.table.sent_by_same(rows), 1) ** -tuned.SENDER_DAMPING
        votes /= np.bincount(self.sets, votes).clip(tuned.FEWEST_FOR_A_FULL_VOICE)[self.sets]
        votes[self.is_favoured] *= tuned.FAVOURED_VOICE
        return np.asarray(votes / (votes.sum() or 1), np.float32)

    def has_enough_senders(self, rows: Mask) -> bool:
        return len(np.unique(self.table.senders[rows])) >= tuned.FEWEST_SENDERS


def train(
    lesson_sets: Sequence[LessonSet], min_count: int = 1, progress: Callable[[range], Iterable[int]] = iter
) -> Trained:
    pool = _pooled(lesson_sets)
    table, is_spam = pool.table, pool.table.is_spam
    taught, folds = ~_is_foreign_spam(table), table.senders % tuned.FOLDS

    held_out = np.zeros(len(folds), np.float32)
    for fold in progress(range(tuned.FOLDS)):
        held = folds == fold
        held_out[held] = (table.cells @ _wording_weights(pool, taught & ~held, min_count))[held]

    spam, ham = (table.counts(side & taught).clip(0, 65535).astype(np.uint16) for side in (is_spam, ~is_spam))
    weights = _wording_weights(pool, taught, min_count)
    model = replace(EMPTY, keys=table.keys, weights=weights, spam_counts=spam, ham_counts=ham)
    model = model.keeping((spam.astype(int) + ham >= min_count) & (table.keys >> GROUP_SHIFT != Group.WORLD))
    if not len(model.keys):
        raise MailfilterError(f"No token is in {min_count:,} messages. Lower --min-count, or add data.")

    is_mail, is_signed = (_has_any(table, map(token_for, Repute)) for token_for in (sent_from, signed_by))
    knows_world = pool.has_enough_senders(is_mail & is_spam) and pool.has_enough_senders(is_mail & ~is_spam)
    if knows_world:
        signs, voices = signs_in(table), pool.voices(is_mail & is_spam) + pool.voices(is_mail & ~is_spam)
        added = weigh_signs(signs, held_out, is_spam.astype(np.float32), voices)
        model, held_out = with_signs(model, table, added), held_out + signs @ added

    highest = np.quantile(held_out[~is_spam], 1 - tuned.HAM_OVER_THRESHOLD, method="higher")
    threshold = max(tuned.LOWEST_THRESHOLD, float(highest) + tuned.MARGIN)
    if not (knows_world and pool.has_enough_senders(is_signed & ~is_spam)):
        threshold = max(threshold, _above_everyday_mail(model))
    levels = replace(
        model.calibration,
        threshold=threshold,
        unsure_threshold=max(tuned.LOWEST_UNSURE_THRESHOLD, 0.75 * threshold),
        cautious_threshold=1.5 * threshold,
    )
    is_moved = held_out > threshold
    counts = (int(rows.sum()) for rows in (is_spam, ~is_spam, is_moved & is_spam, is_moved & ~is_spam))
    return Trained(replace(model, calibration=levels), *counts)


def _pooled(lesson_sets: Sequence[LessonSet]) -> _Pool:
    """Copies count once, or a token could pass for common and a held-out message would not be new."""
    # Sorted, so that the order of files and rows changes nothing.
    ordered = [LessonSet(sorted(lessons, key=_content), is_favoured) for lessons, is_favoured in lesson_sets]
    ordered.sort(key=lambda one: (one.is_favoured, len(one.lessons), list(map(_content, one.lessons[:1]))))
    distinct = {
        (lesson.features.tokens, lesson.is_spam): (lesson, number)
        for number, one in enumerate(ordered)
        for lesson in one.lessons
    }
    require_both_labels(is_spam for _, is_spam in distinct)
    if all((tokens, not is_spam) in distinct for tokens, is_spam in distinct):
        raise MailfilterError("The spam and the ham have the same words, so there is nothing to learn.")
    sets = np.array([number for _, number in distinct.values()])
    is_favoured = np.array([one.is_favoured for one in ordered])[sets]
    return _Pool(tabulate([lesson for lesson, _ in distinct.values()]), sets, is_favoured)


def _content(lesson: Lesson) -> tuple[bytes, str, bool]:
    return lesson.features.tokens, lesson.sender, lesson.is_spam


def _has_any(table: Table, tokens: Iterable[str]) -> Mask:
    return np.asarray(having(table, keys_of(list(tokens))).any(axis=1))


def _is_foreign_spam(table: Table) -> Mask:
    """Spam in a language that the good mail lacks. Its words would teach that the language is spam."""
    is_word, is_ham = table.keys >> GROUP_SHIFT == Group.WORDS, ~table.is_spam
    is_familiar = is_word & (table.counts(is_ham) > tuned.FAMILIAR_WORD * is_ham.sum())
    words, familiar = (table.presence @ columns.astype(np.float32) for columns in (is_word, is_familiar))
    has_enough_to_tell = tuned.FAMILIAR_WORD * is_ham.sum() >= 1
    return np.asarray(table.is_spam & (familiar < tuned.FAMILIAR_TEXT * words) & has_enough_to_tell)


def _wording_weights(pool: _Pool, rows: Mask, min_count: int) -> Floats:
    table, groups = pool.table, pool.table.keys >> GROUP_SHIFT
    floor = tuned.SHARE_FLOOR + 1 / len(rows)
    spam, ham = (table.counts(pool.voices(rows & side)) + floor for side in (table.is_spam, ~table.is_spam))
    scale = np.where(groups == Group.WORDS, tuned.WORD_SCALE, tuned.OTHER_SCALE) * (groups != Group.WORLD)
    return np.asarray(np.log(spam / ham) * scale * (table.counts(rows) >= min_count), np.float32)


def _above_everyday_mail(model: Model) -> float:
    examples = read_examples(Sources([EVERYDAY_MAIL]))
    scores = np.array([model.score(lesson_of(example).features) for example in examples])
    return max(tuned.LOWEST_UNPROVEN_THRESHOLD, float(scores.max() + tuned.EVERYDAY_MARGIN * scores.std()))
