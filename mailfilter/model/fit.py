"""Make a model from lessons and a starter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.decision import Calibration, Category
from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters, thresholds
from mailfilter.model.scoring import EMPTY, Model, Reference
from mailfilter.model.thresholds import GoodScores, scores_of

if TYPE_CHECKING:
    from mailfilter.model.holdout import Learned


def fit(lessons: Sequence[Lesson], starter: Model = EMPTY, budget: float = parameters.BUDGET) -> Model:
    """The same lessons give the same model, in any order. `budget` is the share of good mail to risk."""
    lessons = sorted(lessons, key=_canonical_order)
    spam_count = sum(lesson.is_spam for lesson in lessons)
    ham_count = len(lessons) - spam_count
    shared_count = sum(lesson.is_shared for lesson in lessons)
    has_enough = spam_count >= parameters.FEWEST_SPAM and ham_count >= parameters.FEWEST_HAM

    model = starter
    if starter.reference.mail:
        first_day = thresholds.on_first_day(scores_of(starter.reference), budget)
        model = replace(starter, calibration=first_day)
        if lessons:  # the reference is the good mail of a mailbox that has none, so one lesson can teach
            boundary = min(first_day.thresholds) - parameters.BOUNDARY_BELOW_THRESHOLD
            model = _learn(lessons, starter, boundary, budget)
    elif has_enough:
        model = _learn(lessons, starter, boundary=0, budget=budget)

    calibration = replace(
        model.calibration,
        calibrated=has_enough,
        ham_count=ham_count,
        spam_count=spam_count - shared_count,
        starter_weight=1.0 if len(starter.keys) else 0.0,
    )
    return replace(model, calibration=calibration, categorizer=starter.categorizer, reference=Reference())


def _canonical_order(lesson: Lesson) -> tuple[float, bytes, str, str, str]:
    return lesson.received, lesson.features.tokens, lesson.sender, lesson.evidence, str(lesson.first_score)


def _learn(lessons: Sequence[Lesson], starter: Model, boundary: float, budget: float) -> Model:
    """Fit the weights, and set the thresholds by the held-out scores of good mail."""
    from mailfilter.model.holdout import learn_and_hold_out  # SciPy takes 35 MB, and scoring does without

    categories = [starter.category_of(lesson.features) for lesson in lessons]
    learned = learn_and_hold_out(lessons, categories, starter, boundary)
    sample_weights = _one_for_each_good_sender(lessons, categories) * learned.beliefs
    corrections = GoodScores(learned.own_corrections, np.array(categories), sample_weights)
    if starter.reference.mail:
        calibration = _calibrate_with_reference(learned, corrections, starter.reference, budget)
    else:
        own = corrections._replace(scores=learned.starter_scores + corrections.scores)
        calibration = thresholds.without_reference(own, budget)
    return replace(learned.model, calibration=calibration)


def _calibrate_with_reference(
    learned: "Learned", corrections: GoodScores, reference: Reference, budget: float
) -> Calibration:
    """Measure the discounts, and then the thresholds on scores that are discounted as new mail's will be."""
    strangers = GoodScores(learned.reference_corrections, reference.categories, np.ones(len(reference.mail)))
    discounts = thresholds.discounts(corrections, strangers)
    discounted_parts = corrections.scores.clip(
        min=-discounts.in_favour[corrections.categories], max=discounts.against[corrections.categories]
    )
    counted_parts = corrections.scores - discounted_parts
    own = corrections._replace(scores=learned.starter_scores + counted_parts)
    return replace(
        thresholds.after_lessons(own, scores_of(reference), budget),
        discounts_against=discounts.against.tolist(),
        discounts_for=discounts.in_favour.tolist(),
    )


def _one_for_each_good_sender(
    lessons: Sequence[Lesson], categories: Sequence[Category]
) -> NDArray[np.float64]:
    """Sample weights by which a sender's good mail of one category adds up to 1. Spam has none."""
    good_senders = {}
    for row, lesson in enumerate(lessons):
        if not lesson.is_spam:
            sender = lesson.sender or lesson.features.tokens  # without an address, each text is a sender
            good_senders[row] = (sender, categories[row])
    message_counts = Counter(good_senders.values())
    sample_weights = np.zeros(len(lessons))
    for row, sender_and_category in good_senders.items():
        sample_weights[row] = 1 / message_counts[sender_and_category]
    return sample_weights
