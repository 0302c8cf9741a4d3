"""Find the marks of the host's own filter, which would mislead a fit."""

from collections.abc import Sequence

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.domain.lesson import Evidence, Lesson
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Mask, Table


def host_marks(table: Table, lessons: Sequence[Lesson], is_own: Mask) -> Mask:
    """Which tokens the host wrote into the mail that it caught, such as a subject tag.

    They would explain all of Junk, and be missing from exactly the spam that is left for us.
    """
    caught = np.array([x.evidence is Evidence.LEFT_BY_HOST for x in lessons])
    is_rescued = np.array([x.is_correction for x in lessons])  # it may bear the marks too
    passed = is_own & ~table.is_spam & ~is_rescued & table.has_group[:, Group.HEADERS]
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
