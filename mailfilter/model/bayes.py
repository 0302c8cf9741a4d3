"""Naive Bayes: each token's log-odds, from how many senders of spam and of good mail used it."""

from typing import NamedTuple

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Table


class Odds(NamedTuple):
    """Log-odds by token. A lesson sees them with its own sender's vote taken off.

    Otherwise its rare words would give its label away, and a fit would learn nothing about strangers.
    """

    for_new_mail: Floats
    for_spam: Floats
    for_ham: Floats


def log_odds(table: Table, weights: Floats) -> Odds:
    """`weights` says how much each lesson counts. None has more than one vote."""
    # A daily newsletter is little more evidence than a single letter.
    damping = np.maximum(table.sent_by_same(weights > 0), 1) ** -p.SENDER_DAMPING
    votes = (damping * np.minimum(weights, 1)).astype(np.float32)
    sides, groups = (votes * table.is_spam, votes * ~table.is_spam), table.keys >> GROUP_SHIFT
    spam, ham = map(table.counts, sides)
    # A lesson that lacks a whole group, as a bare text lacks headers, has no vote on it.
    spam_total, ham_total = (np.maximum(side @ table.has_group, 1)[groups] for side in sides)
    floor = p.SMOOTHING / np.sqrt(spam_total * ham_total)

    def log_share(count: Floats, total: Floats) -> Floats:
        share: Floats = np.log(np.maximum(count, 0) / total + floor)
        return share

    in_spam, in_ham = log_share(spam, spam_total), log_share(ham, ham_total)
    return Odds(
        in_spam - in_ham, log_share(spam - 1, spam_total) - in_ham, in_spam - log_share(ham - 1, ham_total)
    )


def group_scores(table: Table, odds: Odds) -> Floats:
    """What each group of tokens says about each lesson."""

    def by_group(weights: Floats) -> Floats:
        scores: Floats = (table.cells_by_group @ weights).reshape(-1, len(Group))
        return scores * np.array(p.GROUP_WEIGHTS, np.float32)

    return np.where(table.is_spam[:, None], by_group(odds.for_spam), by_group(odds.for_ham))
