"""Keep wrong labels from misleading a fit. A belief is the probability that a lesson's label is right."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mailfilter.clues.keys import Keys, find, keys_of, unpack
from mailfilter.clues.world.answers import sent_from
from mailfilter.clues.world.repute import REPUTABLE
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Grade, Lesson
from mailfilter.model import parameters
from mailfilter.model.table import Floats, Mask, Numbers, Table
from mailfilter.model.weights import Prior, rough_margins

_ROUNDS = 2  # further ones change next to nothing
_WELL_KNOWN_SENDER = keys_of([sent_from(repute) for repute in REPUTABLE])
_AUTHENTICATED = keys_of(["auth:pass", "auth:pass (claimed)"])


def beliefs_in(table: Table, lessons: Sequence[Lesson], prior: Prior, is_own: Mask) -> Floats:
    """How likely each label is right, given its evidence, the starter and the other lessons.

    Each round fits a rough model with the beliefs as sample weights, and revises them by its margins.
    The reference, and what the owner junked, are always believed.
    """
    is_junked = np.array([lesson.evidence is Evidence.JUNKED for lesson in lessons])
    is_certain = is_junked | ~is_own
    sent_by_same = table.sent_by_same(np.ones_like(is_own))
    prior_log_odds = _prior_log_odds(table.is_spam, sent_by_same)
    ceilings = _ceilings(lessons, sent_by_same, junked_count=int(is_junked.sum()))

    def beliefs_at(margins: Floats) -> Floats:
        beliefs = ceilings * expit(prior_log_odds + parameters.LOG_ODDS_A_POINT * margins)
        return np.where(is_certain, 1, beliefs).astype(np.float32)

    # The starter has the first word and keeps a say, or a batch of mislabelled spam would vouch for itself.
    objections = _starters_objections(table.is_spam, prior)
    full_weights = np.where(is_own, 1, parameters.REFERENCE_WEIGHT).astype(np.float32)
    beliefs = beliefs_at(objections)
    for _ in range(_ROUNDS):
        margins = rough_margins(table, beliefs * full_weights, prior)
        beliefs = beliefs_at(margins + objections)
    return beliefs


def _prior_log_odds(is_spam: Mask, sent_by_same: Numbers) -> NDArray[np.float64]:
    """That each label is right, before any model is heard. A regular sender's good mail is seldom spam."""
    for_regularity = np.where(is_spam, 0, parameters.REGULAR_LOG_ODDS * np.log(sent_by_same))
    return parameters.PRIOR_LOG_ODDS + for_regularity


def _ceilings(lessons: Sequence[Lesson], sent_by_same: Numbers, junked_count: int) -> NDArray[np.float64]:
    """The highest belief that each lesson can reach.

    Leaving a suspicious or a stranger's message alone approves it only as far as this owner is known to junk
    the spam that we miss.
    """
    is_left_alone = np.array([_is_left_as_good(lesson) for lesson in lessons])
    leaned_to_spam = np.array([(lesson.first_score or 0) > 0 for lesson in lessons])
    is_suspicious = is_left_alone & leaned_to_spam
    is_from_stranger = is_left_alone & (sent_by_same < parameters.REGULAR_MESSAGES)
    junking_rate = junked_count / (junked_count + is_suspicious.sum() + 1)
    return np.where(is_suspicious | is_from_stranger, junking_rate, 1)


def _is_left_as_good(lesson: Lesson) -> bool:
    """Whether we scored it when it came, and the owner did no more than open or archive it."""
    return lesson.evidence.grade is Grade.LEFT and not lesson.is_spam and lesson.first_score is not None


def _starters_objections(is_spam: Mask, prior: Prior) -> Floats:
    """The negative margin of each good lesson that the starter takes for spam, and 0 for any other."""
    return np.where(is_spam, 0, np.minimum(0, -prior.scores))


def is_abuse_of_service(lesson: Lesson, category: Category) -> bool:
    """Whether it is spam that a well-known service really sent, as a shared file or an invoice.

    Nearly all of it is the service's template, so it would teach that the honest ones are spam too.
    """
    if not lesson.is_spam or category is Category.MAILING:
        return False
    keys = unpack(lesson.features.tokens)
    return _has_any(keys, _WELL_KNOWN_SENDER) and _has_any(keys, _AUTHENTICATED)


def _has_any(keys: Keys, wanted: Keys) -> bool:
    known, _ = find(keys, wanted)
    return len(known) > 0
