"""Set the thresholds from the scores that the owner's mail gets when its senders are held out."""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.calibration import Calibration
from mailfilter.model.tail import fit_tail

_FIRST_MESSAGES = 3  # after these a sender is a regular, and no longer at the model's mercy
# In a short past nearly every sender is new, unlike in the mail to come. Regulars make up for that.
_REGULARS_TO_COME = 300
_BUDGET_AIM = 0.85  # the estimate is noisy, and erring low costs more than erring high
_CAUTIOUS_MARGIN = 1.0


class HeldOut(NamedTuple):
    """One entry a lesson, oldest first. A score is NaN if too little was left to learn from."""

    scores: NDArray[np.float32]
    is_spam: NDArray[np.bool_]
    is_correction: NDArray[np.bool_]
    senders: NDArray[np.intp]


def calibrate(held_out: HeldOut, budget: float, starter_weight: float) -> Calibration | None:
    """None if no good mail or no spam could be held out."""
    scores, is_spam, is_correction, senders = held_out
    is_scored = ~np.isnan(scores)
    spam, at_risk = scores[is_spam & is_scored], _first_of_sender(senders, ~is_spam) & is_scored
    if not len(spam) or not at_risk.any():
        return None
    ham_count = int((~is_spam).sum())
    tail, good_mail = fit_tail(scores[at_risk], is_correction[at_risk], spam), ham_count + _REGULARS_TO_COME
    threshold = max(
        tail.start + tail.decay * log(tail.size / (_BUDGET_AIM * budget * good_mail)),
        _lowest_threshold(len(np.unique(senders[at_risk]))),
    )
    return Calibration(
        threshold=threshold,
        unsure_threshold=0.0,
        cautious_threshold=threshold + _CAUTIOUS_MARGIN,
        calibrated=True,
        ham_count=ham_count,
        spam_count=int(is_spam.sum()),
        # So little mail cannot show a rate below the budget, or below one message.
        expected_ham_junked=max(tail.above(threshold) / good_mail, min(budget, 1 / ham_count)),
        expected_spam_missed=float((spam <= threshold).mean()),
        starter_weight=starter_weight,
    )


def _lowest_threshold(good_senders: int) -> float:
    """A few senders show few kinds of good mail. Fitted to the false alarms of small mailboxes."""
    return min(2.0, 5 / sqrt(good_senders) + 8 / good_senders)


def _first_of_sender(senders: NDArray[np.intp], rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
    first = np.zeros_like(rows)
    for _ in range(_FIRST_MESSAGES):
        left = np.flatnonzero(rows & ~first)
        first[left[np.unique(senders[left], return_index=True)[1]]] = True
    return first
