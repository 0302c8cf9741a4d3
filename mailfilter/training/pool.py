"""Put the lessons of several data sets in one table, and give each its sample weight."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mailfilter.clues.keys import FIRST_KEYS, Group, Keys, unpack
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.errors import MailfilterError
from mailfilter.model import parameters
from mailfilter.model.table import Floats, Mask, Numbers, Table, tabulate
from mailfilter.training.examples import Sample, require_both_labels

UNLABELLED = -1  # the category of a lesson whose data set gives none


class SampleSet(NamedTuple):
    """One data set's samples."""

    samples: Sequence[Sample]
    is_favoured: bool = False


class Pool(NamedTuple):
    """All that the trainer learns from. Each array has one entry for each row of the table."""

    table: Table
    sets: Numbers  # which data set the lesson came from
    categories: Numbers  # as the data set gives them
    languages: Numbers
    is_favoured: Mask
    is_mail: Mask  # it came with headers, unlike a bare text

    def sample_weights(self, rows: Mask, strata: Numbers | None = None) -> Floats:
        """They add up to 1. Each stratum, by default a data set, weighs the same, as does each sender in it.

        So neither a large old set nor a daily newsletter drowns the rest.
        """
        if strata is None:
            strata = self.sets
        weights = rows / self.table.sent_by_same(rows).clip(min=1)
        senders_by_stratum = np.bincount(strata, weights=weights).clip(min=parameters.FEWEST_SENDERS)
        weights /= senders_by_stratum[strata]
        weights[self.is_favoured] *= parameters.FAVOURED_WEIGHT
        total = weights.sum()
        if total:
            weights /= total
        return np.asarray(weights, np.float32)

    def has_enough_senders(self, rows: Mask) -> bool:
        return len(np.unique(self.table.senders[rows])) >= parameters.FEWEST_SENDERS

    def folds(self) -> list[Mask]:
        """For cross-validation: a whole data set each where there are enough, and else some senders."""
        has_enough_sets = len(np.unique(self.sets)) > parameters.FOLDS
        fold_numbers = self.sets if has_enough_sets else self.table.senders % parameters.FOLDS
        return [fold_numbers == number for number in np.unique(fold_numbers)]

    def keys_in(self, row: int) -> Keys:
        """The tokens of one lesson."""
        cells = self.table.cells
        columns = cells.indices[cells.indptr[row] : cells.indptr[row + 1]]
        return np.asarray(self.table.keys[columns])


def pooled(sample_sets: Iterable[SampleSet]) -> Pool:
    """The pool keeps no sample, so samples that the caller does not hold are freed on return."""
    ordered_sets = _in_canonical_order(sample_sets)
    samples, sets = _without_copies(ordered_sets)
    is_set_favoured = np.array([sample_set.is_favoured for sample_set in ordered_sets])
    categories = np.array([UNLABELLED if sample.category is None else sample.category for sample in samples])
    languages = np.unique_inverse([sample.language for sample in samples]).inverse_indices
    lessons = [sample.lesson for sample in samples]
    is_mail = np.array([len(_world_keys(lesson)) > 1 for lesson in lessons])
    _lend_form_to_texts(lessons, categories, is_mail)
    return Pool(
        table=tabulate(lessons),
        sets=sets,
        categories=categories,
        languages=languages,
        is_favoured=is_set_favoured[sets],
        is_mail=is_mail,
    )


def _in_canonical_order(sample_sets: Iterable[SampleSet]) -> list[SampleSet]:
    """Sort sets and samples by their content, so that the order of files and rows changes nothing."""
    sorted_sets = []
    for sample_set in sample_sets:
        samples = sorted(sample_set.samples, key=_sample_order)
        sorted_sets.append(SampleSet(samples, sample_set.is_favoured))
    return sorted(sorted_sets, key=_set_order)


def _sample_order(sample: Sample) -> tuple[bytes, str, bool]:
    return sample.lesson.features.tokens, sample.lesson.sender, sample.lesson.is_spam


def _set_order(sample_set: SampleSet) -> tuple[object, ...]:
    first_sample = _sample_order(sample_set.samples[0]) if sample_set.samples else ()
    return sample_set.is_favoured, len(sample_set.samples), first_sample


def _without_copies(sample_sets: Sequence[SampleSet]) -> tuple[list[Sample], Numbers]:
    """The distinct samples, and the number of the last set that holds each.

    With copies, a token could pass for common, and a held-out message would not be new.
    """
    distinct: dict[tuple[bytes, bool], Sample] = {}
    set_numbers: dict[tuple[bytes, bool], int] = {}
    for number, sample_set in enumerate(sample_sets):
        for sample in sample_set.samples:
            content = (sample.lesson.features.tokens, sample.lesson.is_spam)
            distinct[content] = sample
            set_numbers[content] = number
    require_both_labels(is_spam for _, is_spam in distinct)
    if all((tokens, not is_spam) in distinct for tokens, is_spam in distinct):
        raise MailfilterError("The spam and the ham have the same words, so there is nothing to learn.")
    return list(distinct.values()), np.array(list(set_numbers.values()))


def _lend_form_to_texts(lessons: list[Lesson], categories: Numbers, is_mail: Mask) -> None:
    """Give each bare text of a known category the world's clues of a real message, so it passes for mail.

    Some of the lenders are of the next category, so that wording must tell a code from a promotion.
    """
    borrowers = np.flatnonzero(~is_mail & (categories != UNLABELLED))
    if not len(borrowers):
        return
    _, first_of_each_sender = np.unique([lesson.sender for lesson in lessons], return_index=True)
    lenders = first_of_each_sender[is_mail[first_of_each_sender]]
    lenders_by_category = [lenders[categories[lenders] == category] for category in Category]
    random = np.random.default_rng(0)
    for row in borrowers:
        category = categories[row]
        if random.random() < parameters.DISGUISED_SHARES[category]:
            category += 1
        candidates = lenders_by_category[category]
        if len(candidates):
            lender = lessons[random.choice(candidates)]
            lessons[row] = _with_keys(lessons[row], _world_keys(lender))


def _with_keys(lesson: Lesson, added_keys: Keys) -> Lesson:
    keys = np.union1d(unpack(lesson.features.tokens), added_keys)
    features = replace(lesson.features, tokens=keys.tobytes())
    return replace(lesson, features=features)


def _world_keys(lesson: Lesson) -> Keys:
    keys = unpack(lesson.features.tokens)
    start = keys.searchsorted(FIRST_KEYS[Group.WORLD])
    return keys[start:]
