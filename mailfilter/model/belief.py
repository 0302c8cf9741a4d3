"""Keep wrong lessons from misleading a fit."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from mailfilter.clues.keys import find, keys_of, unpack
from mailfilter.clues.world.answers import sent_from
from mailfilter.clues.world.repute import REPUTABLE
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Grade, Lesson
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Mask, Table
from mailfilter.model.weights import Prior, rough_margins

_ROUNDS = 3  # further ones change next to nothing
_WELL_KNOWN = keys_of(list(map(sent_from, REPUTABLE)))
_PROVEN = keys_of(["auth:pass", "auth:pass (claimed)"])


def beliefs_in(table: Table, lessons: Sequence[Lesson], prior: Prior, is_own: Mask) -> Floats:
    """How likely each label is right, given its grade and the other lessons. The reference always is."""
    is_left = np.array([x.evidence.grade is Grade.LEFT for x in lessons])
    is_junked = np.array([x.evidence is Evidence.JUNKED for x in lessons])
    sent = table.sent_by_same(np.ones_like(is_own))
    odds = p.FIRST_BELIEF + p.REGULAR_BELIEF * np.log(sent) * ~table.is_spam

    # Opening a message approves it only as far as this owner is known to junk the spam that we miss.
    first_scores = np.array([np.nan if x.first_score is None else x.first_score for x in lessons])
    is_opened = is_left & ~table.is_spam & ~np.isnan(first_scores)
    was_doubtful = is_opened & (first_scores > 0)
    heed = is_junked.sum() / (is_junked.sum() + was_doubtful.sum() + 1)
    most = np.where(was_doubtful | (is_opened & (sent < p.REGULAR_MESSAGES)), heed, 1)

    def believed(margins: Floats) -> Floats:
        beliefs = most * expit(odds + p.LOG_ODDS_A_POINT * margins)
        return np.where(is_junked | ~is_own, 1, beliefs).astype(np.float32)

    # The starter has the first word and keeps a say, or a batch of mislabelled spam would vouch for itself.
    objections = np.where(table.is_spam, 0, np.minimum(0, -prior.scores))
    beliefs = believed(objections)
    for _ in range(_ROUNDS - 1):
        costs = beliefs * np.where(is_own, 1, p.REFERENCE_COST).astype(np.float32)
        beliefs = believed(rough_margins(table, costs, prior) + objections)
    return beliefs


def is_abuse_of_service(lesson: Lesson, category: Category) -> bool:
    """Whether it is spam that a well-known service really sent, as a shared file or an invoice.

    Nearly all of it is the service's template, so it would teach that the honest ones are spam too.
    """
    if not lesson.is_spam or category is Category.MAILING:
        return False
    keys = unpack(lesson.features.tokens)
    return all(len(find(keys, signs)[0]) for signs in (_WELL_KNOWN, _PROVEN))
