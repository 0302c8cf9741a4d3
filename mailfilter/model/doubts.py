"""Find the lessons that the rest of the mailbox contradicts. They are kept, and left out of this fit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.lesson import Evidence, Grade, Lesson
from mailfilter.model import parameters as p
from mailfilter.model.calibration import first_scores_of
from mailfilter.model.table import Floats, Mask, Table
from mailfilter.model.weights import rough_scores


def doubted_lessons(table: Table, lessons: Sequence[Lesson], prior: Floats | None, is_blatant: Mask) -> Mask:
    """`is_blatant` is the starter's opinion, which alone shows a kind of spam that Junk lacks."""
    is_spam, is_left = table.is_spam, np.array([x.evidence.grade is Grade.LEFT for x in lessons])
    is_unread = np.array([x.evidence is Evidence.ARCHIVED_UNREAD for x in lessons])
    first_scores, thresholds = first_scores_of(lessons)

    def by_sender(rows: Mask) -> NDArray[np.intp]:
        return np.bincount(table.senders, rows)[table.senders]

    # A sender that fills Junk stays a stranger, since each of its strays is one of many.
    good_mail = by_sender(~is_spam) - by_sender(is_unread) / 2
    most_of_a_stranger = np.maximum(p.STRANGER_MESSAGES, p.MOST_STRAYS * by_sender(is_spam))
    is_stranger = ~is_spam & (good_mail <= most_of_a_stranger)
    may_stray = is_stranger & (by_sender(~is_spam & ~is_left) == 0)
    # That unsure mail was left alone says something only of an owner who junks what we miss.
    was_unsure = first_scores > 0
    is_unheeded = (was_unsure & may_stray).sum() > (was_unsure & is_spam & ~is_left).sum()
    at_once = may_stray & (is_blatant | (was_unsure & (is_unread | is_unheeded)))
    least_spam = np.where((first_scores > thresholds) & (good_mail == 0), p.LEAST_OWN_CATCH, 0)

    doubted = _sparing(table, at_once | (may_stray & is_unread))  # or they would vouch for each other
    for _ in range(p.SCREENING_ROUNDS):
        scores = rough_scores(table, ~doubted, prior)
        spam, ham = scores[is_spam & ~doubted], scores[~is_spam & ~doubted]
        false_alarms = is_spam & is_left & (scores < least_spam)
        false_alarms |= _misfiled(-scores, is_spam & is_left & (scores < p.MOST_FALSE_ALARM), -ham)
        strays = may_stray & is_unread & (scores > p.MOST_UNREAD)
        strays |= _misfiled(scores, may_stray & (scores > 0), spam)
        is_spammy = scores > np.where(first_scores > thresholds, np.quantile(spam, p.SLIP_QUANTILE), 0)
        slips = _highest(scores, is_stranger & ~is_left & is_spammy, p.MOST_SLIPS)
        doubted = _sparing(table, at_once | false_alarms | strays | slips)
    return doubted


def _misfiled(scores: Floats, suspects: Mask, others: Floats) -> Mask:
    """The suspects that belong with `others`. Half of them lie above its median, which tells their number.

    Taking more would rob the fit of the hardest cases, which it needs most.
    """
    lowest, median = np.quantile(others, (p.LOWEST_MISFILED, 0.5))
    count = int(p.MISFILED_FOR_EACH_OBVIOUS * (scores[suspects] > median).sum())
    return _highest(scores, suspects & (scores > lowest), count)


def _highest(scores: Floats, among: Mask, count: int) -> Mask:
    rows, highest = np.flatnonzero(among), np.zeros_like(among)
    highest[rows[np.argsort(-scores[rows], kind="stable")[:count]]] = True
    return highest


def _sparing(table: Table, doubted: Mask) -> Mask:
    """Half of one kind cannot be wrong: then it is the doubt that fails."""
    for kind in (table.is_spam, ~table.is_spam):
        if 2 * (doubted & kind).sum() >= kind.sum():
            doubted = doubted & ~kind
    return doubted
