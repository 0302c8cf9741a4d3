"""Naive Bayes: each token's log-odds, from how many senders of spam and of good mail used it."""

from typing import NamedTuple

import numpy as np

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import FIRST_KEYS
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Mask, Table


class Odds(NamedTuple):
    """Log-odds by token. A lesson sees them with its own sender's vote taken off.

    Otherwise its rare words would give its label away, and a fit would learn nothing about strangers.
    """

    for_new_mail: Floats
    for_spam: Floats
    for_ham: Floats


def log_odds(table: Table, rows: Mask) -> Odds:
    # A daily newsletter is little more evidence than a single letter.
    votes = (np.maximum(table.sent_by_same(rows), 1) ** -p.SENDER_DAMPING * rows).astype(np.float32)
    spam_votes, ham_votes = votes * table.is_spam, votes * ~table.is_spam
    spam, ham = table.counts(spam_votes), table.counts(ham_votes)
    odds = _odds(spam, ham, spam_votes, ham_votes)
    if not table.knows_world.all():
        # A clue that an old lesson could not have had is not absent from it.
        world = slice(table.keys.searchsorted(FIRST_KEYS[Group.WORLD]), None)
        spam_votes, ham_votes = spam_votes * table.knows_world, ham_votes * table.knows_world
        is_telling = spam_votes.sum() >= p.FEWEST_SPAM and ham_votes.sum() >= p.FEWEST_HAM
        for whole, part in zip(odds, _odds(spam[world], ham[world], spam_votes, ham_votes), strict=True):
            whole[world] = part * is_telling
    return odds


def _odds(spam: Floats, ham: Floats, spam_votes: Floats, ham_votes: Floats) -> Odds:
    spam_total, ham_total = max(1.0, float(spam_votes.sum())), max(1.0, float(ham_votes.sum()))
    floor = p.SMOOTHING / (spam_total * ham_total) ** 0.5

    def log_share(count: Floats, total: float) -> Floats:
        share: Floats = np.log(np.maximum(count, 0) / total + floor)
        return share

    in_spam, in_ham = log_share(spam, spam_total), log_share(ham, ham_total)
    return Odds(
        in_spam - in_ham, log_share(spam - 1, spam_total) - in_ham, in_spam - log_share(ham - 1, ham_total)
    )


def group_scores(table: Table, odds: Odds, voters: Mask | None = None) -> Floats:
    """What each group of tokens says about each lesson. One outside `voters` has no vote to take off."""

    def by_group(weights: Floats) -> Floats:
        scores: Floats = (table.cells_by_group @ weights).reshape(-1, len(Group))
        return scores * np.array(p.GROUP_WEIGHTS, np.float32)

    scores = np.where(table.is_spam[:, None], by_group(odds.for_spam), by_group(odds.for_ham))
    return (
        scores
        if voters is None or voters.all()
        else np.where(voters[:, None], scores, by_group(odds.for_new_mail))
    )
