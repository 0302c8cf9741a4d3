"""Naive Bayes: each token's log-odds, from how many senders of spam and of good mail used it."""

from typing import NamedTuple

import numpy as np

from mailfilter.clues.groups import Group
from mailfilter.model.table import Floats, Mask, Table

# Tokens within a group repeat each other's evidence, some groups more than others.
GROUP_WEIGHTS = np.array([1.0, 0.5, 0.6, 1.5, 1.3, 0.6, 1.0], np.float32)  # in the order of Group
_SMOOTHING = 0.15
_DAMPING = 0.8


class Odds(NamedTuple):
    """Log-odds by token. A lesson sees them with its own sender's vote taken off.

    Otherwise its rare words would give its label away, and a fit would learn nothing about strangers.
    """

    for_new_mail: Floats
    for_spam: Floats
    for_ham: Floats


def log_odds(table: Table, rows: Mask) -> Odds:
    # A daily newsletter is little more evidence than a single letter.
    votes = (np.maximum(table.sent_by_same(rows), 1) ** -_DAMPING * rows).astype(np.float32)
    spam_votes, ham_votes = votes * table.is_spam, votes * ~table.is_spam
    spam, ham = table.counts(spam_votes), table.counts(ham_votes)
    spam_total, ham_total = max(1.0, float(spam_votes.sum())), max(1.0, float(ham_votes.sum()))
    floor = _SMOOTHING / (spam_total * ham_total) ** 0.5

    def log_share(count: Floats, total: float) -> Floats:
        share: Floats = np.log(np.maximum(count, 0) / total + floor)
        return share

    in_spam, in_ham = log_share(spam, spam_total), log_share(ham, ham_total)
    return Odds(
        in_spam - in_ham, log_share(spam - 1, spam_total) - in_ham, in_spam - log_share(ham - 1, ham_total)
    )


def group_scores(table: Table, odds: Odds) -> Floats:
    """What each group of tokens says about each lesson."""
    as_spam, as_ham = ((table.cells_by_group @ one).reshape(-1, len(Group)) for one in odds[1:])
    scores: Floats = np.where(table.is_spam[:, None], as_spam, as_ham) * GROUP_WEIGHTS
    return scores
