"""Set each category's thresholds from the scores of good mail that the model had not seen."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.decision import Calibration, Category
from mailfilter.model import parameters as p
from mailfilter.model.scoring import Reference


class GoodScores(NamedTuple):
    """One entry a message."""

    scores: NDArray[np.floating]
    categories: NDArray[np.integer]
    votes: NDArray[np.floating]  # one for each sender, since the risk lies in a stranger's first mail

    def of(self, category: Category) -> "GoodScores":
        return self._replace(votes=self.votes * (self.categories == category))


def scores_of(reference: Reference) -> GoodScores:
    return GoodScores(reference.scores, reference.categories, reference.is_real * 1.0)


def on_first_day(reference: GoodScores, budget: float) -> Calibration:
    """All categories have the same thresholds, so spam gains no shelter by imitating one."""
    return _levels(lambda _, risk: exceeded_by(risk, reference), budget)


def after_lessons(own: GoodScores, reference: GoodScores, budget: float) -> Calibration:
    """The budget of each category is spent on strangers and on usual senders, as far as each will write."""

    def level(category: Category, risk: float) -> float:
        strangers = _share_of_strangers(own.of(category))
        yardsticks = (reference, strangers), (own.of(category), 1 - strangers)
        return max((exceeded_by(risk / share, good) for good, share in yardsticks if share > risk), default=0)

    return _levels(level, budget)


def without_reference(own: GoodScores, budget: float) -> Calibration:
    """All the owner's good mail must stand in for strangers', and a little of it proves little."""
    ignorance = _share_of_strangers(own)

    def level(_: Category, risk: float) -> float:
        measured = max(0.0, exceeded_by(risk, own))
        at_first = p.BLATANT if risk <= budget else p.BLATANT / 2
        return measured + ignorance * max(0.0, at_first - measured)

    return _levels(level, budget)


def discounts(own: GoodScores, strangers: GoodScores) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How much the lessons say against good mail of each category, and how much for a stranger's.

    The scores are the lessons' part alone. That much of their word on any message is discounted. So however
    careless the lessons, mail that they know nothing of scores as it did on the first day.
    """
    against, in_favour = [], []
    for category in Category:
        known, unknown = own.of(category), strangers.of(category)
        unknown_votes = unknown.votes * p.REFERENCE_WORTH / max(unknown.votes.sum(), 1)
        votes = np.append(known.votes, unknown_votes)
        against += _quantiles([p.DISCOUNTED_SHARE], np.append(known.scores, unknown.scores), votes)
        in_favour += _quantiles([p.DISCOUNTED_SHARE], -unknown.scores, unknown.votes)
    return np.clip(against, 0, None), np.clip(in_favour, 0, None)


def _levels(level: Callable[[Category, float], float], budget: float) -> Calibration:
    """`level` gives the score that a share of good mail exceeds. No threshold is below even odds."""
    spam = np.array([level(category, budget) for category in Category])
    unsure = np.array([level(category, budget * p.UNSURE_BUDGETS) for category in Category])
    return Calibration(spam.clip(0).tolist(), np.minimum(spam, unsure).clip(0).tolist())


def _share_of_strangers(own: GoodScores) -> float:
    """The share of an owner's next senders who are expected to be unlike those so far."""
    return p.REFERENCE_WORTH / (p.REFERENCE_WORTH + float(own.votes.sum()))


def exceeded_by(share: float, good: GoodScores) -> float:
    """No mailbox holds enough mail to count one in a thousand, so a bell curve continues the top scores.

    Only ranks enter, so a few wrong labels cannot move it far.
    """
    high, higher = _quantiles(p.TAIL_SHARES, good.scores, good.votes)
    near, far, wanted = map(NormalDist().inv_cdf, (*p.TAIL_SHARES, min(share, 0.5)))
    return high + (higher - high) * (wanted - near) / (far - near)


def _quantiles(
    shares: Sequence[float], scores: NDArray[np.floating], votes: NDArray[np.floating]
) -> list[float]:
    """The scores that these shares of the votes exceed. With no votes, they are 0."""
    order = np.argsort(-scores)
    order = order[votes[order] > 0]
    if not len(order):
        return [0.0] * len(shares)
    each = votes[order] / votes.sum()
    return list(np.interp(shares, each.cumsum() - each / 2, scores[order]).tolist())
