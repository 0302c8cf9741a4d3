"""Make a model from lessons and a starter. scipy is imported only when there is enough to fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mailfilter.domain.lesson import Lesson
from mailfilter.model.calibration import calibrate
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.tail import MOST_STRAYS, STRANGER_MESSAGES

FEWEST_SPAM = 5
FEWEST_HAM = 10
_STARTER_WORTH = 150  # its weight is a half at this many lessons of the scarcer kind
_STRAY_SHARE = 0.02  # of the good mail may be spam that was read and left
_CHANCE_MISTAKES = 3
_MOST_CHECKED = 3000  # rescued mail first, then the newest


def fit(lessons: Sequence[Lesson], starter: Model | None = None, budget: float = 0.001) -> Model:
    """The same lessons give the same model, in any order. `budget` is the share of good mail to risk."""
    lessons = sorted(
        lessons, key=lambda x: (x.received, x.features.tokens, x.sender, x.is_spam, x.is_correction)
    )
    spam = sum(lesson.is_spam for lesson in lessons)
    ham = len(lessons) - spam
    base = starter or EMPTY
    if spam >= FEWEST_SPAM and ham >= FEWEST_HAM:
        from mailfilter.model.study import study

        weight = _STARTER_WORTH / (_STARTER_WORTH + min(spam, ham)) if starter else 0.0
        model, held_out = study(lessons, base, weight)
        if calibration := calibrate(held_out, budget, weight):
            return replace(model, calibration=calibration)
    levels = base.calibration
    rise = max(0.0, _highest_good_score(base, lessons) - levels.threshold)
    levels = replace(
        levels,
        threshold=levels.threshold + rise,
        cautious_threshold=levels.cautious_threshold + rise,
        calibrated=False,
        ham_count=ham,
        spam_count=spam,
        expected_ham_junked=None,
        expected_spam_missed=None,
        starter_weight=float(starter is not None),
    )
    return replace(base, calibration=levels)


def fit_weights(lessons: Sequence[Lesson]) -> Model:
    """The weights alone, with no calibration: it moves only blatant spam, as a starter does."""
    from mailfilter.model.study import weigh

    return weigh(lessons) if lessons else EMPTY


def junks_good_mail(model: Model, lessons: Sequence[Lesson], budget: float) -> bool:
    """Whether it goes beyond the budget. Mail from strangers that was merely read may hold some strays."""
    good = [lesson for lesson in lessons if not lesson.is_spam]
    sent, spammers = Counter(x.sender for x in good), {x.sender for x in lessons if x.is_spam}
    checked = sorted(good, key=lambda x: (x.is_correction, x.received))[-_MOST_CHECKED:]
    junked = [x for x in checked if model.score(x.features) > model.calibration.threshold]
    doubtful = sum(
        not x.is_correction and (sent[x.sender] <= STRANGER_MESSAGES or not x.sender or x.sender in spammers)
        for x in junked
    )
    strays = max(_STRAY_SHARE * len(checked), MOST_STRAYS * (len(lessons) - len(good)))
    return len(junked) - min(doubtful, strays, len(checked) / 4) > _CHANCE_MISTAKES + budget * len(checked)


def _highest_good_score(model: Model, lessons: Sequence[Lesson]) -> float:
    """Of all rescued mail, and of the other good mail but for a few possible strays."""
    good = [(model.score(x.features), x.is_correction) for x in lessons if not x.is_spam]
    settled = sorted((score for score, is_rescued in good if not is_rescued), reverse=True)
    strays = max(2, int(_STRAY_SHARE * len(settled)))
    return max([score for score, is_rescued in good if is_rescued] + settled[strays:], default=0.0)
