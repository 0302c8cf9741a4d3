"""Keep wrong lessons, and the marks of the host's own filter, from misleading a fit."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.domain.lesson import Evidence, Grade, Lesson
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Mask, Table
from mailfilter.model.weights import Prior, rough_margins

_ROUNDS = 3  # further ones change next to nothing


def beliefs_in(table: Table, lessons: Sequence[Lesson], prior: Prior, is_own: Mask) -> Floats:
    """How likely each label is right, given its grade and the other lessons. The reference always is."""
    is_left = np.array([x.evidence.grade is Grade.LEFT for x in lessons])
    is_junked = np.array([x.evidence is Evidence.JUNKED for x in lessons])
    sent = table.sent_by_same(np.ones_like(is_own))
    odds = np.where(is_left, p.LEFT_BELIEF, p.SHOWN_BELIEF) + p.REGULAR_BELIEF * np.log(sent) * ~table.is_spam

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


def host_marks(table: Table, lessons: Sequence[Lesson]) -> Mask:
    """Which tokens the host wrote into the mail that it caught, such as a subject tag.

    They would explain all of Junk, and be missing from exactly the spam that is left for us.
    """
    caught = np.array([x.evidence is Evidence.LEFT_BY_HOST for x in lessons])
    is_rescued = np.array([x.is_correction for x in lessons])  # it may bear the marks too
    passed = ~table.is_spam & ~is_rescued & table.has_group[:, Group.HEADERS]
    groups = table.keys >> GROUP_SHIFT
    if caught.sum() < p.FEWEST_MARKED or not passed.any():
        return np.zeros(len(groups), np.bool_)
    in_caught, in_passed = table.counts(caught) / caught.sum(), table.counts(passed) / passed.sum()
    is_body, is_subject = groups < Group.SUBJECT, groups == Group.SUBJECT
    is_writable = is_body | is_subject | (groups == Group.HEADERS)

    def is_template(tokens: Mask, shares: Floats) -> bool:
        """One campaign or one newsletter, whose messages share far more than a banner."""
        return bool(shares @ (tokens & is_body) > p.LARGEST_MARK * (shares @ is_body))

    is_odd = (in_caught > p.MARK_RATIO * in_passed) & (in_caught * caught.sum() >= p.FEWEST_MARKED)
    marks = is_odd & is_writable & (in_caught >= p.MARK_COMPANY)
    if (signs := marks | (is_odd & is_subject & (in_caught >= p.MARK_SHARE))).any():
        # Junk also holds what the owner put there. The other marks go with the commonest one.
        commonest = np.arange(len(groups)) == np.argmax(in_caught * signs)
        marked = caught & (table.presence @ commonest.astype(np.float32) > 0)
        in_marked = table.counts(marked) / marked.sum()
        together = signs | (is_writable & (in_marked >= p.MARK_COMPANY) & (in_marked > 2 * in_passed))
        if is_template(together, in_marked):
            return np.asarray(marks & ~is_body)
        marks = together
    # A mark on passed mail matters as much, since all the spam that we meet bears it.
    is_pass = is_writable & (in_passed >= p.MARK_COMPANY) & (in_passed > p.MARK_RATIO * in_caught)
    if marks.any() or (is_pass & is_subject).any():
        marks |= is_pass & ~is_body if is_template(is_pass, in_passed) else is_pass
    if (marks & is_subject).any():  # a tag also changes each subject's length and case
        marks |= is_subject & (np.maximum(in_caught, in_passed) >= p.SUBJECT_SHAPE_SHARE)
    return np.asarray(marks)
