"""Make a starter from data sets: Naive Bayes on wording, the world's signs, categories and a reference.

A starter meets mail unlike its data. The correction that the daemon learns on top of Naive Bayes fits
the mailbox it is learned on and carries over worse than the plain log-odds, so a starter goes without.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mailfilter.model import parameters
from mailfilter.model.scoring import EMPTY, Model, Reference
from mailfilter.model.starter import with_categories
from mailfilter.model.thresholds import GoodScores, on_first_day, scores_of, without_reference
from mailfilter.training.categories import learn_categories, predict_categories
from mailfilter.training.pool import SampleSet, pooled
from mailfilter.training.reference import choose_reference
from mailfilter.training.signs import with_signs
from mailfilter.training.wording import FoldProgress, learn_wording

_REFERENCE_MIN_COUNT = 10  # a rarer clue could tell whose message it was


class Trained(NamedTuple):
    """A starter, with what it learned from and how it did in cross-validation."""

    model: Model
    spam_count: int
    ham_count: int
    spam_caught: int  # past the threshold when held out
    ham_junked: int


def train(sample_sets: Iterable[SampleSet], min_count: int = 1, progress: FoldProgress = iter) -> Trained:
    """Tokens that fewer than `min_count` messages hold are left out."""
    pool = pooled(sample_sets)
    is_spam = pool.table.is_spam
    all_rows = np.ones_like(is_spam)
    token_counts = pool.table.counts(all_rows)

    own_categorizer = learn_categories(pool, is_common=token_counts >= min_count)
    categorizer = own_categorizer or with_categories(EMPTY).categorizer
    categories = predict_categories(categorizer, pool)

    model, wording_scores = learn_wording(pool, categories, min_count, progress)
    model, held_out_scores = with_signs(model, pool, wording_scores)

    reference = Reference()
    if own_categorizer:
        is_shareable = token_counts >= max(min_count, _REFERENCE_MIN_COUNT)
        reference = choose_reference(pool, categories, held_out_scores, is_common=is_shareable)
    if reference.is_real.any():
        calibration = on_first_day(scores_of(reference), parameters.BUDGET)
    else:
        reference = Reference()  # bare texts alone set no threshold
        sample_weights = ~is_spam / pool.table.sent_by_same(all_rows)
        good_scores = GoodScores(held_out_scores, categories, sample_weights)
        calibration = without_reference(good_scores, parameters.BUDGET)

    thresholds = np.array(calibration.thresholds)
    is_junked = held_out_scores > thresholds[categories]
    return Trained(
        model=replace(model, calibration=calibration, categorizer=categorizer, reference=reference),
        spam_count=int(is_spam.sum()),
        ham_count=int((~is_spam).sum()),
        spam_caught=int((is_junked & is_spam).sum()),
        ham_junked=int((is_junked & ~is_spam).sum()),
    )
