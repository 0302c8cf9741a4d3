"""Put the lessons of several data sets in one table, and give each its sample weight."""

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
from mailfilter.training.examples import Sample, require_both_labels

UNLABELLED = -1


class SampleSet(NamedTuple):
    samples: Sequence[Sample]
    is_favoured: bool = False


class Pool(NamedTuple):
    """One entry a lesson."""

    lessons: Sequence[Lesson]
    table: Table
    sets: Numbers
    categories: Numbers  # as the data set gives them
    languages: Numbers
    is_favoured: Mask
    is_mail: Mask  # it came with headers, unlike a bare text

    def sample_weights(self, rows: Mask, strata: Numbers | None = None) -> Floats:
        """They add up to 1. Each sender has one vote, and each data set or stratum counts the same.

        So neither a large old set nor a daily newsletter drowns the rest.
        """
        strata = self.sets if strata is None else strata
        votes = rows / np.maximum(self.table.sent_by_same(rows), 1)
        votes /= np.bincount(strata, votes).clip(p.FEWEST_SENDERS)[strata]
        votes[self.is_favoured] *= p.FAVOURED_WEIGHT
        return np.asarray(votes / (votes.sum() or 1), np.float32)

    def has_enough_senders(self, rows: Mask) -> bool:
        return len(np.unique(self.table.senders[rows])) >= p.FEWEST_SENDERS

    def folds(self) -> list[Mask]:
        """What is held out together: a whole data set where there are enough, and else some senders."""
        parts = self.sets if len(np.unique(self.sets)) > p.FOLDS else self.table.senders % p.FOLDS
        return [parts == part for part in np.unique(parts)]


def pooled(sample_sets: Sequence[SampleSet]) -> Pool:
    """Copies count once, or a token could pass for common and a held-out message would not be new."""
    # Sorted, so that the order of files and rows changes nothing.
    ordered = [SampleSet(sorted(samples, key=_content), is_favoured) for samples, is_favoured in sample_sets]
    ordered.sort(key=lambda one: (one.is_favoured, len(one.samples), list(map(_content, one.samples[:1]))))
    distinct = {
        (sample.lesson.features.tokens, sample.lesson.is_spam): (sample, number)
        for number, one in enumerate(ordered)
        for sample in one.samples
    }
    require_both_labels(is_spam for _, is_spam in distinct)
    if all((tokens, not is_spam) in distinct for tokens, is_spam in distinct):
        raise MailfilterError("The spam and the ham have the same words, so there is nothing to learn.")
    samples = [sample for sample, _ in distinct.values()]
    sets = np.array([number for _, number in distinct.values()])
    categories = np.array([UNLABELLED if one.category is None else one.category for one in samples])
    is_mail = np.array([len(_world_of(one.lesson)) > 1 for one in samples])
    lessons = _with_borrowed_form([one.lesson for one in samples], categories, is_mail)
    return Pool(
        lessons=lessons,
        table=tabulate(lessons),
        sets=sets,
        categories=categories,
        languages=np.unique([one.language for one in samples], return_inverse=True)[1],
        is_favoured=np.array([one.is_favoured for one in ordered])[sets],
        is_mail=is_mail,
    )


def _with_borrowed_form(lessons: list[Lesson], categories: Numbers, is_mail: Mask) -> list[Lesson]:
    """A bare text of a known category takes the world's clues of a real message, so that it passes for mail.

    Some of the lenders are of the next category, so that wording must tell a code from a promotion.
    """
    chance = np.random.default_rng(0)
    senders = np.unique([x.sender for x in lessons], return_index=True)[1]
    lenders = [senders[is_mail[senders] & (categories[senders] == one)] for one in Category]
    for row in np.flatnonzero(~is_mail & (categories != UNLABELLED)):
        is_disguised = chance.random() < p.DISGUISED_SHARES[categories[row]]
        if len(rows := lenders[categories[row] + is_disguised]):
            features = lessons[row].features
            keys = np.union1d(unpack(features.tokens), _world_of(lessons[chance.choice(rows)]))
            lessons[row] = replace(lessons[row], features=replace(features, tokens=keys.tobytes()))
    return lessons


def _world_of(lesson: Lesson) -> Keys:
    keys = unpack(lesson.features.tokens)
    return keys[keys.searchsorted(FIRST_KEYS[Group.WORLD]) :]


def _content(sample: Sample) -> tuple[bytes, str, bool]:
    return sample.lesson.features.tokens, sample.lesson.sender, sample.lesson.is_spam
