"""Make a model from lessons and a starter. scipy is imported only when there is something to fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.decision import Calibration, Category
from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters as p
from mailfilter.model import thresholds
from mailfilter.model.scoring import EMPTY, Model, Reference
from mailfilter.model.thresholds import GoodScores, scores_of


def fit(lessons: Sequence[Lesson], starter: Model = EMPTY, budget: float = p.BUDGET) -> Model:
    """The same lessons give the same model, in any order. `budget` is the share of good mail to risk."""
    lessons = sorted(
        lessons, key=lambda x: (x.received, x.features.tokens, x.sender, x.evidence, str(x.first_score))
    )
    spam_count = sum(lesson.is_spam for lesson in lessons)
    ham_count = len(lessons) - spam_count
    has_enough = spam_count >= p.FEWEST_SPAM and ham_count >= p.FEWEST_HAM
    has_reference = bool(starter.reference.mail)
    model = starter
    levels = (
        thresholds.on_first_day(scores_of(starter.reference), budget)
        if has_reference
        else starter.calibration
    )

    # The reference is the good mail of a mailbox that has none, so a single lesson can teach.
    if has_enough or (has_reference and lessons):
        line = min(levels.thresholds) - p.LINE_BELOW if has_reference else 0
        model, levels = _learn(lessons, starter, line, budget)

    levels = replace(
        levels,
        calibrated=has_enough,
        ham_count=ham_count,
        spam_count=spam_count - sum(lesson.is_shared for lesson in lessons),
        starter_weight=float(bool(len(starter.keys))),
    )
    return replace(model, calibration=levels, categorizer=starter.categorizer, reference=Reference())


def _learn(
    lessons: Sequence[Lesson], starter: Model, line: float, budget: float
) -> tuple[Model, Calibration]:
    from mailfilter.model.holdout import learn_and_hold_out

    categories = [starter.category_of(lesson.features) for lesson in lessons]
    learned = learn_and_hold_out(lessons, categories, starter, line)
    own = GoodScores(learned.own, np.array(categories), _votes(lessons, categories) * learned.beliefs)
    if not starter.reference.mail:
        levels = thresholds.without_reference(own._replace(scores=learned.by_starter + learned.own), budget)
        return learned.model, levels

    strangers = GoodScores(learned.reference, starter.reference.categories, np.ones(len(learned.reference)))
    against, in_favour = thresholds.discounts(own, strangers)
    discounted = learned.own - learned.own.clip(-in_favour[own.categories], against[own.categories])
    own = own._replace(scores=learned.by_starter + discounted)
    levels = thresholds.after_lessons(own, scores_of(starter.reference), budget)
    return learned.model, replace(
        levels, discounts_against=against.tolist(), discounts_for=in_favour.tolist()
    )


def _votes(lessons: Sequence[Lesson], categories: Sequence[Category]) -> NDArray[np.float64]:
    """A sender's good mail of one category shares one vote. Spam has none."""
    voters = [
        (lesson.sender or lesson.features.tokens, lesson.is_spam, category)
        for lesson, category in zip(lessons, categories, strict=True)
    ]
    sent = Counter(voters)
    return np.array(
        [(not lesson.is_spam) / sent[voter] for lesson, voter in zip(lessons, voters, strict=True)]
    )
