"""Set the thresholds from scores that owe nothing to a message's own lesson: held-out and first scores.

Only ranks and quantiles enter, so a few wrong lessons move nothing far, however they score.
"""

from collections.abc import Sequence
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.calibration import Calibration
from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters as p

Scores = NDArray[np.floating]


class HeldOut(NamedTuple):
    """One entry a lesson, oldest first. A score is NaN if too little was left to learn from."""

    scores: NDArray[np.float32]
    is_trusted: NDArray[np.bool_]
    senders: NDArray[np.intp]


class Tail(NamedTuple):
    """This `share` of good mail scores above `start`, and less by a factor of e with each `decay` further."""

    start: float
    share: float
    decay: float

    def above(self, score: float) -> float:
        return self.share * exp(min(0.0, self.start - score) / self.decay)

    def leaving(self, share: float) -> float:
        return self.start + self.decay * log(self.share / share)


def calibrate(
    lessons: Sequence[Lesson], held_out: HeldOut, budget: float, starter_weight: float, lent_senders: int = 0
) -> Calibration | None:
    """None if no good mail or no spam could be held out. `lessons` are in the order of `held_out`."""
    scores, is_trusted, senders = held_out
    is_spam, is_scored = np.array([x.is_spam for x in lessons]), ~np.isnan(scores)
    is_good = ~is_spam & (is_trusted | np.array([x.is_correction for x in lessons]))
    at_risk = _first_of_sender(senders, is_good) & is_scored
    if not (is_spam & is_scored).any() or not at_risk.any():
        return None
    tail = _tail_of(scores[at_risk], int(is_good.sum()))
    own_senders = len(np.unique(senders[at_risk]))
    lent_senders = min(lent_senders, max(0, p.SENDERS_LENT_UP_TO - own_senders))
    lowest = _lowest_threshold(own_senders + lent_senders, int(is_good.sum()))
    highest = p.HIGHEST_THRESHOLD + p.USUAL_DECAY * max(0.0, log(p.USUAL_BUDGET / budget))
    threshold, tails = tail.leaving(budget), [(1.0, tail)]

    # A threshold far above today's was a starter's or a much younger model's, whose scores say little now.
    first_scores, thresholds = first_scores_of(lessons)
    is_recorded = thresholds < max(lowest, min(threshold, highest)) + p.LIKE_THRESHOLD
    recorded, count = np.sort(first_scores[at_risk & is_recorded]), int((is_good & is_recorded).sum())
    highest -= p.TRIED_AND_LOWERED * count / (count + p.TRIAL_WORTH)
    if len(recorded) > 2 * (rank := p.LEAST_RANK + int(2 * budget * count)):
        record = Tail(float(recorded[-rank]), rank / count, p.USUAL_DECAY)
        say = count / (count + p.RECORD_WORTH)
        threshold += say * (record.leaving(budget) - threshold)
        highest, tails = max(highest, record.start), [(1 - say, tail), (say, record)]
    threshold = max(lowest, min(threshold, highest))

    # Missed spam that the owner deletes is in no record, so the record may only raise this figure.
    ham_count, missed = int((~is_spam).sum()), (scores[is_spam & is_scored] <= threshold).mean()
    if len(spam := first_scores[is_spam & is_recorded]) >= p.FEWEST_RECORDED_SPAM:
        latest = spam[-max(p.FEWEST_RECORDED_SPAM, int(is_spam.sum()) // 3) :]
        missed = max(missed, (latest <= threshold).mean())
    junked = sum(say * one.above(threshold) for say, one in tails)
    return Calibration(
        threshold=threshold,
        unsure_threshold=0.0,
        cautious_threshold=threshold + p.CAUTIOUS_MARGIN,
        calibrated=True,
        ham_count=ham_count,
        spam_count=int(is_spam.sum()),
        # So little mail cannot show a rate below the budget, or below one message.
        expected_ham_junked=max(junked, min(budget, 1 / ham_count)),
        expected_spam_missed=float(missed),
        starter_weight=starter_weight,
    )


def starters_threshold(levels: Calibration, good: Sequence[Lesson], scores: Scores, budget: float) -> float:
    """With too little spam to learn from. `scores` are the starter's own, for the owner's `good` mail."""
    threshold, is_rescued = levels.threshold, np.array([x.is_correction for x in good], np.bool_)
    if len(good) >= p.FEWEST_HAM:
        names, senders = np.unique([x.sender for x in good], return_inverse=True)
        tail = _tail_of(scores[_first_of_sender(senders, np.ones_like(is_rescued))], len(good))
        room = threshold - max(tail.leaving(budget), levels.unsure_threshold)
        threshold -= max(0.0, room) * len(names) / (len(names) + p.STARTER_THRESHOLD_WORTH)
    # Above all rescued mail, and above the other good mail but for a few possible strays.
    settled = np.sort(scores[~is_rescued])[: -max(2, int(p.STRAY_SHARE * len(good)))]
    return max([threshold, *scores[is_rescued].tolist(), *settled[-1:].tolist()])


def first_scores_of(lessons: Sequence[Lesson]) -> Scores:
    """Two rows, the scores and their thresholds. NaN where there is none."""
    return np.array([x.first_score or (np.nan, np.nan) for x in lessons]).T


def _tail_of(at_risk: Scores, good_count: int) -> Tail:
    share = min(0.5, max(p.TAIL_SHARE, p.LEAST_RANK / len(at_risk)))
    middle, start = np.quantile(at_risk, (0.5, 1 - share)).tolist()
    decay = p.DECAY_PER_SPREAD * (start - middle)
    decay += (p.USUAL_DECAY - decay) * p.USUAL_DECAY_WORTH / (p.USUAL_DECAY_WORTH + len(at_risk))
    return Tail(start, share * len(at_risk) / (good_count + p.REGULARS_TO_COME), decay)


def _lowest_threshold(good_senders: int, good_count: int) -> float:
    """A few senders show few kinds of good mail."""
    floor = p.FLOOR / sqrt(good_senders) * p.FLOOR_WORTH / (p.FLOOR_WORTH + good_count)
    return min(max(floor, p.FLOOR_RANGE[0]), p.FLOOR_RANGE[1])


def _first_of_sender(senders: NDArray[np.intp], rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
    first = np.zeros_like(rows)
    for _ in range(p.FIRST_MESSAGES):
        left = np.flatnonzero(rows & ~first)
        first[left[np.unique(senders[left], return_index=True)[1]]] = True
    return first
