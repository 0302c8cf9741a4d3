"""Set each category's thresholds from the scores of good mail that the model had not seen.

A risk is a share of good mail that scores above a threshold: the false positive rate.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.decision import Calibration, Category
from mailfilter.model import parameters
from mailfilter.model.scoring import Reference


class GoodScores(NamedTuple):
    """Held-out scores of good mail, with one entry a message."""

    scores: NDArray[np.floating]
    categories: NDArray[np.integer]
    sample_weights: NDArray[np.floating]  # 1 for each sender, since the risk lies in a stranger's first mail

    def of(self, category: Category) -> "GoodScores":
        """The same, with no weight on other categories."""
        return self._replace(sample_weights=np.where(self.categories == category, self.sample_weights, 0))


class Discounts(NamedTuple):
    """So much of what the lessons say against a message, or in its favour, is not counted. By category."""

    against: NDArray[np.float64]
    in_favour: NDArray[np.float64]


def scores_of(reference: Reference) -> GoodScores:
    """Only mail that was really sent has any weight."""
    return GoodScores(reference.scores, reference.categories, reference.is_real.astype(np.float64))


def on_first_day(reference: GoodScores, budget: float) -> Calibration:
    """All categories have the same thresholds, so spam gains no shelter by imitating one."""
    spam = _threshold_at(budget, reference)
    unsure = _threshold_at(budget * parameters.UNSURE_BUDGETS, reference)
    return _calibration([spam] * len(Category), [unsure] * len(Category))


def after_lessons(own: GoodScores, reference: GoodScores, budget: float) -> Calibration:
    """The budget of each category is spent on strangers and on usual senders, as far as each will write."""
    unsure_risk = budget * parameters.UNSURE_BUDGETS
    spam = [_mixed_threshold(budget, own.of(category), reference) for category in Category]
    unsure = [_mixed_threshold(unsure_risk, own.of(category), reference) for category in Category]
    return _calibration(spam, unsure)


def _mixed_threshold(risk: float, own: GoodScores, reference: GoodScores) -> float:
    """The lowest at which neither strangers nor usual senders use up more than the risk."""
    share_of_strangers = _share_of_strangers(own)
    share_of_usual = 1 - share_of_strangers
    thresholds = []
    if share_of_strangers > risk:
        thresholds.append(_threshold_at(risk / share_of_strangers, reference))
    if share_of_usual > risk:
        thresholds.append(_threshold_at(risk / share_of_usual, own))
    return max(thresholds, default=0)


def without_reference(own: GoodScores, budget: float) -> Calibration:
    """All the owner's good mail must stand in for strangers', and a little of it proves little."""
    spam = _shrunk_threshold(budget, own, prior=parameters.BLATANT)
    unsure = _shrunk_threshold(budget * parameters.UNSURE_BUDGETS, own, prior=parameters.BLATANT / 2)
    return _calibration([spam] * len(Category), [unsure] * len(Category))


def _shrunk_threshold(risk: float, own: GoodScores, prior: float) -> float:
    """The measured threshold, raised toward the prior while there are few good senders."""
    measured = max(0.0, _threshold_at(risk, own))
    return measured + _share_of_strangers(own) * max(0.0, prior - measured)


def discounts(own: GoodScores, strangers: GoodScores) -> Discounts:
    """How much the lessons say against good mail of each category, and how much for a stranger's.

    The scores are the lessons' part alone. That much of their word on any message is discounted. So however
    careless the lessons, mail that they know nothing of scores as it did on the first day.
    """
    against = [_discount_against(own.of(category), strangers.of(category)) for category in Category]
    in_favour = [_discount_in_favour(strangers.of(category)) for category in Category]
    return Discounts(np.maximum(against, 0), np.maximum(in_favour, 0))


def _discount_against(own: GoodScores, strangers: GoodScores) -> float:
    strangers_total = max(strangers.sample_weights.sum(), 1)
    strangers_weights = strangers.sample_weights * parameters.REFERENCE_WORTH / strangers_total
    scores = np.append(own.scores, strangers.scores)
    sample_weights = np.append(own.sample_weights, strangers_weights)
    return _upper_quantile(parameters.DISCOUNTED_SHARE, scores, sample_weights)


def _discount_in_favour(strangers: GoodScores) -> float:
    return _upper_quantile(parameters.DISCOUNTED_SHARE, -strangers.scores, strangers.sample_weights)


def _calibration(spam_thresholds: Sequence[float], unsure_thresholds: Sequence[float]) -> Calibration:
    """No threshold is below even odds, and none for unsure mail is above that for spam."""
    spam = np.maximum(spam_thresholds, 0)
    unsure = np.clip(unsure_thresholds, 0, spam)
    return Calibration(spam.tolist(), unsure.tolist())


def _share_of_strangers(own: GoodScores) -> float:
    """The share of an owner's next senders who are expected to be unlike those so far."""
    good_senders = float(own.sample_weights.sum())
    return parameters.REFERENCE_WORTH / (parameters.REFERENCE_WORTH + good_senders)


def _threshold_at(risk: float, good: GoodScores) -> float:
    """The score that this share of good mail exceeds, by a normal curve through two of its quantiles.

    No mailbox holds enough mail to count one in a thousand. Quantiles, unlike a mean and a variance, are
    not moved far by a few wrong labels.
    """
    near_share, far_share = parameters.TAIL_SHARES
    near_score = _upper_quantile(near_share, good.scores, good.sample_weights)
    far_score = _upper_quantile(far_share, good.scores, good.sample_weights)
    z_score = NormalDist().inv_cdf
    near_z = z_score(near_share)
    far_z = z_score(far_share)
    wanted_z = z_score(min(risk, 0.5))
    return near_score + (far_score - near_score) * (wanted_z - near_z) / (far_z - near_z)


def _upper_quantile(
    share: float, scores: NDArray[np.floating], sample_weights: NDArray[np.floating]
) -> float:
    """The score that this share of the sample weight exceeds, or 0 if nothing has any weight."""
    highest_first = np.argsort(-scores)
    counted = highest_first[sample_weights[highest_first] > 0]
    if not len(counted):
        return 0.0
    shares = sample_weights[counted] / sample_weights.sum()
    midpoints = shares.cumsum() - shares / 2
    return float(np.interp(share, midpoints, scores[counted]))
