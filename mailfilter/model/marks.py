"""Find the marks of the host's own filter, which would mislead a fit.

Mail that the host put into Junk is "caught", and good mail that it let through is "passed". A token's
frequency is the share of such messages that hold it.
"""

from collections.abc import Sequence

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.domain.lesson import Evidence, Lesson
from mailfilter.model import parameters
from mailfilter.model.table import Floats, Mask, Table


def host_marks(table: Table, lessons: Sequence[Lesson], is_own: Mask) -> Mask:
    """Which tokens the host wrote into the mail that it caught, such as a subject tag.

    They would explain all of Junk, and be missing from exactly the spam that is left for us.
    """
    is_caught = np.array([lesson.evidence is Evidence.LEFT_BY_HOST for lesson in lessons])
    is_correction = np.array([lesson.is_correction for lesson in lessons])  # rescued mail may bear marks too
    is_passed = is_own & ~table.is_spam & ~is_correction & table.has_group[:, Group.HEADERS]
    if is_caught.sum() < parameters.FEWEST_MARKED or not is_passed.any():
        return np.zeros(len(table.keys), np.bool_)
    return _Comparison(table, is_caught, is_passed).marks()


class _Comparison:
    """The tokens of caught mail beside those of passed mail."""

    def __init__(self, table: Table, is_caught: Mask, is_passed: Mask) -> None:
        self._table = table
        self._is_caught = is_caught
        self._in_caught = self._frequencies(is_caught)
        self._in_passed = self._frequencies(is_passed)
        groups = table.keys >> GROUP_SHIFT
        self._is_body: Mask = groups < Group.SUBJECT
        self._is_subject: Mask = groups == Group.SUBJECT
        self._is_writable: Mask = self._is_body | self._is_subject | (groups == Group.HEADERS)

    def marks(self) -> Mask:
        is_telling = self._is_far_commoner_in_caught()
        marks = is_telling & self._is_writable & (self._in_caught >= parameters.MARK_COMPANY)
        subject_tags = is_telling & self._is_subject & (self._in_caught >= parameters.MARK_SHARE)
        candidates = marks | subject_tags
        if candidates.any():
            in_marked = self._frequencies(self._caught_with_commonest(candidates))
            with_companions = candidates | self._companions(in_marked)
            if self._is_template(with_companions, in_marked):
                return marks & ~self._is_body
            marks = with_companions
        marks |= self._marks_on_passed(has_other_marks=bool(marks.any()))
        if (marks & self._is_subject).any():
            marks |= self._subject_shapes()
        return marks

    def _frequencies(self, rows: Mask) -> Floats:
        return np.asarray(self._table.counts(rows) / rows.sum())

    def _is_far_commoner_in_caught(self) -> Mask:
        is_commoner = self._in_caught > parameters.MARK_RATIO * self._in_passed
        caught_counts = self._in_caught * self._is_caught.sum()
        return np.asarray(is_commoner & (caught_counts >= parameters.FEWEST_MARKED))

    def _caught_with_commonest(self, candidates: Mask) -> Mask:
        """The mail that the host surely marked, for Junk also holds what the owner put there."""
        commonest = np.zeros_like(candidates)
        commonest[np.argmax(self._in_caught * candidates)] = True
        return self._is_caught & self._table.rows_with(commonest)

    def _companions(self, in_marked: Floats) -> Mask:
        """The tokens that go with the commonest mark, such as the words of a banner."""
        is_usual = in_marked >= parameters.MARK_COMPANY
        return self._is_writable & is_usual & (in_marked > 2 * self._in_passed)

    def _is_template(self, tokens: Mask, frequencies: Floats) -> bool:
        """Whether they are those of one campaign or newsletter, whose messages share more than a banner."""
        shared_wording = frequencies @ (tokens & self._is_body)
        all_wording = frequencies @ self._is_body
        return bool(shared_wording > parameters.LARGEST_MARK * all_wording)

    def _marks_on_passed(self, *, has_other_marks: bool) -> Mask:
        """These matter as much, since all the spam that we meet bears them."""
        is_usual = self._in_passed >= parameters.MARK_COMPANY
        is_commoner = self._in_passed > parameters.MARK_RATIO * self._in_caught
        marks = self._is_writable & is_usual & is_commoner
        if not has_other_marks and not (marks & self._is_subject).any():
            return np.zeros_like(marks)
        if self._is_template(marks, self._in_passed):
            return marks & ~self._is_body
        return marks

    def _subject_shapes(self) -> Mask:
        """The tokens for a subject's length and case, which a tag changes too."""
        frequencies: Floats = np.maximum(self._in_caught, self._in_passed)
        return self._is_subject & (frequencies >= parameters.SUBJECT_SHAPE_SHARE)
