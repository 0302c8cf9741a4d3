"""Naive Bayes over a table of lessons: the log-odds of each token, and what they say of each lesson."""

from typing import NamedTuple

import numpy as np

from mailfilter.clues.keys import Group
from mailfilter.model import parameters
from mailfilter.model.table import Floats, Table


class LogOdds(NamedTuple):
    """By token. A lesson is scored with its own count left out.

    Otherwise its rare words would give its label away, and a fit would learn nothing about strangers.
    """

    for_new_mail: Floats
    for_spam_lessons: Floats
    for_ham_lessons: Floats


def log_odds(table: Table, sample_weights: Floats) -> LogOdds:
    """Of spam against good mail, from how many senders used each token."""
    counted = _damped_by_sender(table, sample_weights)
    spam_weights = counted * table.is_spam
    ham_weights = counted * ~table.is_spam
    spam_counts = table.counts(spam_weights)
    ham_counts = table.counts(ham_weights)
    spam_totals = _totals(table, spam_weights)
    ham_totals = _totals(table, ham_weights)
    smoothing = parameters.SMOOTHING / np.sqrt(spam_totals * ham_totals)

    in_spam = _log_frequency(spam_counts, spam_totals, smoothing)
    in_ham = _log_frequency(ham_counts, ham_totals, smoothing)
    in_other_spam = _log_frequency(spam_counts - 1, spam_totals, smoothing)
    in_other_ham = _log_frequency(ham_counts - 1, ham_totals, smoothing)
    return LogOdds(
        for_new_mail=in_spam - in_ham,
        for_spam_lessons=in_other_spam - in_ham,
        for_ham_lessons=in_spam - in_other_ham,
    )


def group_scores(table: Table, odds: LogOdds) -> Floats:
    """What each group of tokens says about each lesson: a row a lesson, and a column a group."""
    as_spam = (table.cells_by_group @ odds.for_spam_lessons).reshape(-1, len(Group))
    as_ham = (table.cells_by_group @ odds.for_ham_lessons).reshape(-1, len(Group))
    scores = np.where(table.is_spam[:, np.newaxis], as_spam, as_ham)
    return np.asarray(scores * parameters.GROUP_WEIGHTS, np.float32)


def _damped_by_sender(table: Table, sample_weights: Floats) -> Floats:
    """A daily newsletter is little more evidence than a single letter. No lesson counts more than once."""
    sent_by_same = np.maximum(table.sent_by_same(sample_weights > 0), 1)
    damping = sent_by_same**-parameters.SENDER_DAMPING
    return np.asarray(damping * np.minimum(sample_weights, 1), np.float32)


def _totals(table: Table, sample_weights: Floats) -> Floats:
    """For each token, the weight of the lessons that could hold it. A bare text can hold no header."""
    by_group = np.maximum(sample_weights @ table.has_group, 1)
    return table.by_column(by_group)


def _log_frequency(counts: Floats, totals: Floats, smoothing: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(counts, 0) / totals + smoothing))
