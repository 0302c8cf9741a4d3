"""Put the lessons of several data sets in one table, and give each its voice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mailfilter.clues.keys import FIRST_KEYS, Group, Keys, unpack
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.errors import MailfilterError
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Mask, Numbers, Table, tabulate
from mailfilter.training.examples import require_both_labels

UNLABELLED = -1


class LessonSet(NamedTuple):
    lessons: Sequence[tuple[Lesson, Category | None]]  # with the category, where the data set gives one
    is_favoured: bool = False


class Pool(NamedTuple):
    lessons: Sequence[Lesson]
    table: Table
    sets: Numbers
    categories: Numbers
    is_favoured: Mask
    is_mail: Mask  # it came with headers, unlike a bare text

    def voices(self, rows: Mask) -> Floats:
        """Each row's share of the whole. Every data set gets the same, so a large old one drowns no other."""
        votes = rows / np.maximum(self.table.sent_by_same(rows), 1)
        votes /= np.bincount(self.sets, votes).clip(p.FEWEST_SENDERS)[self.sets]
        votes[self.is_favoured] *= p.FAVOURED_VOICE
        return np.asarray(votes / (votes.sum() or 1), np.float32)

    def has_enough_senders(self, rows: Mask) -> bool:
        return len(np.unique(self.table.senders[rows])) >= p.FEWEST_SENDERS


def pooled(lesson_sets: Sequence[LessonSet]) -> Pool:
    """Copies count once, or a token could pass for common and a held-out message would not be new."""
    # Sorted, so that the order of files and rows changes nothing.
    ordered = [LessonSet(sorted(lessons, key=_content), is_favoured) for lessons, is_favoured in lesson_sets]
    ordered.sort(key=lambda one: (one.is_favoured, len(one.lessons), list(map(_content, one.lessons[:1]))))
    distinct = {
        (lesson.features.tokens, lesson.is_spam): (lesson, number, UNLABELLED if kind is None else kind)
        for number, one in enumerate(ordered)
        for lesson, kind in one.lessons
    }
    require_both_labels(is_spam for _, is_spam in distinct)
    if all((tokens, not is_spam) in distinct for tokens, is_spam in distinct):
        raise MailfilterError("The spam and the ham have the same words, so there is nothing to learn.")
    lessons, sets, categories = zip(*distinct.values(), strict=True)
    is_mail = np.array([len(_world_of(lesson)) > 1 for lesson in lessons])
    formed = _with_borrowed_form(lessons, np.array(categories), is_mail)
    is_favoured = np.array([ordered[number].is_favoured for number in sets])
    return Pool(formed, tabulate(formed), np.array(sets), np.array(categories), is_favoured, is_mail)


def _with_borrowed_form(lessons: Sequence[Lesson], categories: Numbers, is_mail: Mask) -> list[Lesson]:
    """A bare text of a known category takes the world's clues of a real message, so that it passes for mail.

    Some of the lenders are of the next category, so that wording must tell a code from a promotion.
    """
    lessons, chance = list(lessons), np.random.default_rng(0)
    senders = np.unique([x.sender for x in lessons], return_index=True)[1]
    lenders = [senders[is_mail[senders] & (categories[senders] == one)] for one in Category]
    for row in np.flatnonzero(~is_mail & (categories != UNLABELLED)):
        if len(rows := lenders[categories[row] + (chance.random() < p.DISGUISED_SHARES[categories[row]])]):
            features = lessons[row].features
            keys = np.union1d(unpack(features.tokens), _world_of(lessons[chance.choice(rows)]))
            lessons[row] = replace(lessons[row], features=replace(features, tokens=keys.tobytes()))
    return lessons


def _world_of(lesson: Lesson) -> Keys:
    keys = unpack(lesson.features.tokens)
    return keys[keys.searchsorted(FIRST_KEYS[Group.WORLD]) :]


def _content(labelled: tuple[Lesson, Category | None]) -> tuple[bytes, str, bool]:
    lesson, _ = labelled
    return lesson.features.tokens, lesson.sender, lesson.is_spam
