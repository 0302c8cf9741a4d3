"""Set each category's threshold from the scores of good mail that the model had not seen."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.decision import Category
from mailfilter.model import parameters as p


class GoodScores(NamedTuple):
    """One entry a message."""

    scores: NDArray[np.floating]
    categories: NDArray[np.integer]
    votes: NDArray[np.floating]  # one for each sender, since the risk lies in a stranger's first mail

    def of(self, category: Category) -> "GoodScores":
        return self._replace(votes=self.votes * (self.categories == category))


NO_SCORES = GoodScores(np.empty(0), np.empty(0, np.uint8), np.empty(0))


def thresholds_for(own: GoodScores, reference: GoodScores, budget: float) -> tuple[list[float], list[float]]:
    """The thresholds for spam and for unsure mail, by category."""
    senders = np.array([own.of(category).votes.sum() for category in Category])
    # Each category's share of the budget, scaled so that over this owner's mix of mail they add up to it.
    mean_share = np.average(p.BUDGET_SHARES, weights=senders + p.REFERENCE_WORTH)
    risks = budget * np.divide(p.BUDGET_SHARES, mean_share)

    def level(category: Category, risk: float, at_first: float) -> float:
        if not reference.of(category).votes.any():
            # All the owner's good mail must stand in for strangers', and a little of it proves little.
            measured, ignorance = _exceeded_by(risk, own), _weight_of_reference(senders.sum())
            return measured + ignorance * max(0.0, at_first - measured)
        weight = _weight_of_reference(senders[category])
        yardsticks = (reference.of(category), weight), (own.of(category), 1 - weight)
        levels = [_exceeded_by(risk / share, good) for good, share in yardsticks if share > risk]
        return max(levels, default=0)

    spam = [level(one, risks[one] if len(reference.scores) else budget, p.BLATANT) for one in Category]
    unsure = [min(spam[one], level(one, budget * p.UNSURE_BUDGETS, p.BLATANT / 2)) for one in Category]
    return spam, unsure


def _weight_of_reference(own_senders: float) -> float:
    """The share of an owner's next strangers who are expected to be unlike the senders so far."""
    return p.REFERENCE_WORTH / (p.REFERENCE_WORTH + float(own_senders))


def _exceeded_by(share: float, good: GoodScores) -> float:
    """No mailbox holds enough mail to count one in a thousand, so a bell curve continues the top scores.

    Only ranks enter, so a few wrong lessons cannot move it far. It is never below even odds.
    """
    order = np.argsort(-good.scores)
    order = order[good.votes[order] > 0]
    if not len(order):
        return 0.0
    shares = good.votes[order] / good.votes.sum()
    high, higher = np.interp(p.TAIL_SHARES, shares.cumsum() - shares / 2, good.scores[order])
    near, far, wanted = map(NormalDist().inv_cdf, (*p.TAIL_SHARES, min(share, 0.5)))
    return max(0.0, float(high + (higher - high) * (wanted - near) / (far - near)))
