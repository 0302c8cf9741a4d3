"""Make a model from lessons and a starter. scipy is imported only when there is enough to fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import FIRST_KEYS, keys_of
from mailfilter.clues.world.answers import HABITS
from mailfilter.domain.lesson import Evidence, Grade, Lesson
from mailfilter.model import parameters as p
from mailfilter.model.calibration import calibrate, starters_threshold
from mailfilter.model.scoring import EMPTY, Model


def fit(lessons: Sequence[Lesson], starter: Model | None = None, budget: float = 0.001) -> Model:
    """The same lessons give the same model, in any order. `budget` is the share of good mail to risk."""
    lessons = sorted(
        lessons, key=lambda x: (x.received, x.features.tokens, x.sender, x.evidence, x.first_score or ())
    )
    spam = sum(lesson.is_spam for lesson in lessons)
    ham = len(lessons) - spam
    base = starter or EMPTY
    if spam >= p.FEWEST_SPAM and ham >= p.FEWEST_HAM:
        from mailfilter.model.holdout import learn_and_hold_out

        wording, world = (worth / (worth + min(spam, ham)) for worth in (p.WORDING_WORTH, p.WORLD_WORTH))
        model, held_out = learn_and_hold_out(lessons, base, _prior(base, wording, world))
        borrowed = 0 if base.knows_only_wording else p.SENDERS_IN_A_STARTER
        if calibration := calibrate(lessons, held_out, budget, wording if starter else 0.0, borrowed):
            return replace(model, calibration=calibration)
    levels, good = base.calibration, [x for x in lessons if not x.is_spam]
    threshold = starters_threshold(levels, good, np.array([base.score(x.features) for x in good]), budget)
    levels = replace(
        levels,
        threshold=threshold,
        cautious_threshold=levels.cautious_threshold + (threshold - levels.threshold),
        calibrated=False,
        ham_count=ham,
        spam_count=spam,
        expected_ham_junked=None,
        expected_spam_missed=None,
        starter_weight=float(starter is not None),
    )
    return replace(base, calibration=levels)


def _prior(starter: Model, wording_share: float, world_share: float) -> Model:
    """The starter's weights as far as they still count."""
    weights, first = starter.weights * wording_share, starter.keys.searchsorted(FIRST_KEYS[Group.WORLD])
    signs = starter.weights[first:]
    is_habit = np.isin(starter.keys[first:], keys_of(HABITS))
    warnings = np.minimum(signs * p.WARNING_SHARE, np.where(is_habit, p.HEAVIEST_HABIT, p.HEAVIEST_WARNING))
    weights[first:] = world_share * np.where(signs < 0, signs * p.ASSURANCE_SHARE, warnings)
    return replace(starter, weights=weights)


def fit_weights(lessons: Sequence[Lesson]) -> Model:
    """The weights alone, with no calibration: it moves only blatant spam, as a starter does."""
    from mailfilter.model.holdout import learn_all

    return learn_all(lessons) if lessons else EMPTY


def junks_good_mail(model: Model, lessons: Sequence[Lesson], budget: float) -> bool:
    """Whether it goes beyond the budget. Mail from strangers may hold some strays, and a few slips."""
    good = [lesson for lesson in lessons if not lesson.is_spam]
    sent, spammers = Counter(x.sender for x in good), {x.sender for x in lessons if x.is_spam}
    known = [x for x in good if not _may_be_missed_spam(x)] or good
    checked = sorted(known, key=lambda x: (x.is_correction, x.received))[-p.MOST_CHECKED :]
    junked = [x for x in checked if model.score(x.features) > model.calibration.threshold]
    doubtful = Counter(
        x.evidence.grade is Grade.LEFT
        for x in junked
        if sent[x.sender] <= p.STRANGER_MESSAGES or not x.sender or x.sender in spammers
    )
    strays = max(p.STRAY_SHARE * len(checked), p.MOST_STRAYS * (len(lessons) - len(good)))
    excused = min(min(doubtful[True], strays) + min(doubtful[False], p.MOST_SLIPS), len(checked) / 4)
    return len(junked) - excused > p.CHANCE_MISTAKES + budget * len(checked)


def _may_be_missed_spam(lesson: Lesson) -> bool:
    """A better model would junk it, and must not be refused for that."""
    was_unsure = lesson.first_score is not None and lesson.first_score.score > 0
    return lesson.evidence is Evidence.ARCHIVED_UNREAD or (lesson.evidence is Evidence.READ and was_unsure)
