"""Make a model from lessons and a starter. scipy is imported only when there is enough to fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters as p
from mailfilter.model.scoring import EMPTY, Model, Reference
from mailfilter.model.thresholds import GoodScores, thresholds_for


def fit(lessons: Sequence[Lesson], starter: Model = EMPTY, budget: float = p.BUDGET) -> Model:
    """The same lessons give the same model, in any order. `budget` is the share of good mail to risk."""
    lessons = sorted(
        lessons, key=lambda x: (x.received, x.features.tokens, x.sender, x.evidence, str(x.first_score))
    )
    categories = [starter.category_of(x.features) for x in lessons]
    spam = sum(lesson.is_spam for lesson in lessons)
    ham, votes, reference = len(lessons) - spam, _votes(lessons, categories), starter.reference
    levels = replace(
        starter.calibration,
        ham_count=ham,
        spam_count=spam - sum(lesson.is_shared for lesson in lessons),
        starter_weight=float(bool(len(starter.keys))),
    )
    if spam >= p.FEWEST_SPAM and ham >= p.FEWEST_HAM:
        from mailfilter.model.holdout import learn_and_hold_out

        senders = np.bincount(categories, votes, len(Category))
        levels = replace(
            levels,
            calibrated=True,
            starter_weight=levels.starter_weight * p.STARTER_WORTH / (p.STARTER_WORTH + min(spam, ham)),
            local_shares=np.maximum(levels.local_shares, senders / (senders + p.LOCAL_SENDERS)).tolist(),
        )
        model, scores, beliefs = learn_and_hold_out(lessons, categories, starter, levels)
        votes *= beliefs
    else:
        model, own = starter, [starter.decide(x.features).score for x in lessons]
        scores = np.append(own, reference.scores).astype(np.float32)
    thresholds, unsure = thresholds_for(
        GoodScores(scores[: len(lessons)], np.array(categories), votes),
        GoodScores(scores[len(lessons) :], reference.categories, np.ones(len(reference.scores))),
        budget,
    )
    levels = replace(levels, thresholds=thresholds, unsure_thresholds=unsure)
    return replace(model, calibration=levels, categorizer=starter.categorizer, reference=Reference())


def _votes(lessons: Sequence[Lesson], categories: Sequence[Category]) -> NDArray[np.float64]:
    """A sender's good mail of one category shares one vote. Spam has none."""
    pairs = zip(lessons, categories, strict=True)
    voters = [(x.sender or x.features.tokens, x.is_spam, category) for x, category in pairs]
    sent = Counter(voters)
    return np.array([(not voter[1]) / sent[voter] for voter in voters])
