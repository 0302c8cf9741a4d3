"""Set each category's threshold from the scores of good mail that the model had not seen."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.category import Category
from mailfilter.model import parameters as p


class GoodScores(NamedTuple):
    """One entry a message."""

    scores: NDArray[np.floating]
    categories: NDArray[np.integer]
    votes: NDArray[np.floating]  # one for each sender, since the risk lies in a stranger's first mail


NO_SCORES = GoodScores(np.empty(0), np.empty(0, np.uint8), np.empty(0))


def thresholds_for(own: GoodScores, reference: GoodScores, budget: float) -> tuple[list[float], list[float]]:
    """For spam and for unsure mail, by category. The owner's mail outgrows the reference's fixed say."""
    spam, unsure, scores = [], [], np.append(own.scores, reference.scores)
    risks = _risks(own, budget)
    for category in Category:
        others = reference.votes * (reference.categories == category)
        if others.any():
            others = others * p.REFERENCE_WORTH / others.sum()
            votes = np.append(own.votes * (own.categories == category), others)
            risk, ignorance = risks[category], 0.0
        else:  # all the owner's good mail stands in for strangers', and a little of it proves little
            votes = np.append(own.votes, others)
            risk, ignorance = budget, p.REFERENCE_WORTH / (p.REFERENCE_WORTH + float(votes.sum()))
        level = _score_exceeded_by(risk, scores, votes)
        doubt = min(level, _score_exceeded_by(budget * p.UNSURE_BUDGETS, scores, votes))
        spam.append(level + ignorance * max(0.0, p.BLATANT - level))
        unsure.append(doubt + ignorance * max(0.0, p.BLATANT / 2 - doubt))
    return spam, unsure


def _risks(own: GoodScores, budget: float) -> list[float]:
    """The share of each category's good mail to risk. Over this owner's mix of mail they make the budget."""
    senders = np.bincount(own.categories.astype(np.intp), own.votes, len(Category)) + p.REFERENCE_WORTH
    return [budget * share / float(np.average(p.BUDGET_SHARES, weights=senders)) for share in p.BUDGET_SHARES]


def _score_exceeded_by(share: float, scores: NDArray[np.floating], votes: NDArray[np.floating]) -> float:
    """No mailbox holds enough mail to count one in a thousand, so a bell curve continues the top scores.

    Only ranks enter, so a few wrong lessons cannot move it far. It is never below even odds.
    """
    order = np.argsort(-scores)
    order = order[votes[order] > 0]
    if not len(order):
        return p.BLATANT / 2
    shares = votes[order] / votes.sum()
    high, higher = np.interp(p.TAIL_SHARES, shares.cumsum() - shares / 2, scores[order])
    near, far, wanted = map(NormalDist().inv_cdf, (*p.TAIL_SHARES, min(share, 0.5)))
    return max(0.0, float(high + (higher - high) * (wanted - near) / (far - near)))
