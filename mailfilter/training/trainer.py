"""Make a starter from data sets: Naive Bayes on wording, the world's signs, categories and a reference.

A starter meets mail unlike its data. The correction that the daemon learns on top of Naive Bayes fits
the mailbox it is learned on and carries over worse than the plain log-odds, so a starter goes without.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group, find, unpack
from mailfilter.domain.decision import Category
from mailfilter.errors import MailfilterError
from mailfilter.model import parameters as p
from mailfilter.model.scoring import EMPTY, Categorizer, Model, Reference
from mailfilter.model.starter import with_categories
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.model.thresholds import GoodScores, on_first_day, scores_of, without_reference
from mailfilter.training.categories import learn_categories
from mailfilter.training.pool import UNLABELLED, Pool, SampleSet, pooled
from mailfilter.training.signs import with_signs
from mailfilter.training.wording import is_taught, wording_weights

_REFERENCE_MIN_COUNT = 10  # a rarer clue could tell whose message it was
_REAL_SAMPLE = 600  # of each category in each data set
_TEXT_SAMPLE = 15  # bare texts of each category in each language

Progress = Callable[[Sequence[Mask]], Iterable[Mask]]


class Trained(NamedTuple):
    model: Model
    spam_count: int
    ham_count: int
    spam_caught: int  # past the threshold when held out
    ham_junked: int


def train(sample_sets: Sequence[SampleSet], min_count: int = 1, progress: Progress = iter) -> Trained:
    pool = pooled(sample_sets)
    is_spam = pool.table.is_spam
    counts = pool.table.counts(np.ones_like(is_spam))
    own_categorizer = learn_categories(pool, counts >= min_count)
    categorizer = own_categorizer or with_categories(EMPTY).categorizer
    categories = _categories_by(categorizer, pool)

    model, held_out = _naive_bayes(pool, categories, min_count, progress)
    model, held_out = with_signs(model, pool, held_out)
    if own_categorizer:
        reference = _reference(pool, categories, held_out, counts >= max(min_count, _REFERENCE_MIN_COUNT))
    else:
        reference = Reference()
    if reference.is_real.any():
        levels = on_first_day(scores_of(reference), p.BUDGET)
    else:
        reference = Reference()
        votes = ~is_spam / pool.table.sent_by_same(np.ones_like(is_spam))
        levels = without_reference(GoodScores(held_out, categories, votes), p.BUDGET)

    is_junked = held_out > np.array(levels.thresholds)[categories]
    return Trained(
        model=replace(model, calibration=levels, categorizer=categorizer, reference=reference),
        spam_count=int(is_spam.sum()),
        ham_count=int((~is_spam).sum()),
        spam_caught=int((is_junked & is_spam).sum()),
        ham_junked=int((is_junked & ~is_spam).sum()),
    )


def _categories_by(categorizer: Categorizer, pool: Pool) -> Numbers:
    weights = np.zeros((len(pool.table.keys), len(Category)), np.float32)
    _, in_table, in_categorizer = np.intersect1d(pool.table.keys, categorizer.keys, return_indices=True)
    weights[in_table] = categorizer.weights[in_categorizer]
    return np.asarray((pool.table.cells @ weights + categorizer.biases).argmax(axis=1))


def _naive_bayes(pool: Pool, categories: Numbers, min_count: int, progress: Progress) -> tuple[Model, Floats]:
    """The model of the wording, and each lesson's score when its fold is held out."""
    table = pool.table
    taught = is_taught(pool)
    held_out = np.zeros(len(taught), np.float32)
    for held in progress(pool.folds()):
        held_out[held] = table.cells[held] @ wording_weights(pool, taught & ~held, categories, min_count)

    spam, ham = table.stored_counts(taught)
    weights = wording_weights(pool, taught, categories, min_count)
    model = Model(table.keys, weights, np.zeros_like(weights), spam, ham, 0.0, EMPTY.calibration)
    is_kept = (spam.astype(int) + ham >= min_count) & (table.keys >> GROUP_SHIFT < Group.WORLD)
    if not is_kept.any():
        raise MailfilterError(f"No token is in {min_count:,} messages. Lower --min-count, or add data.")
    return model.keeping(is_kept), held_out


def _reference(pool: Pool, categories: Numbers, held_out: Floats, is_common: Mask) -> Reference:
    """Good mail whose category the data gives. Bare texts supply the languages that real mail lacks."""
    table = pool.table
    order = np.random.default_rng(0).permutation(np.flatnonzero(pool.categories != UNLABELLED))
    voters = table.senders * len(Category) + categories
    order = order[np.sort(np.unique(voters[order], return_index=True)[1])]
    real = _first_of_each(order[pool.is_mail[order]], pool.sets * len(Category) + categories, _REAL_SAMPLE)
    texts = _first_of_each(
        order[~pool.is_mail[order]], pool.languages * len(Category) + categories, _TEXT_SAMPLE
    )
    rows = np.array([*real, *texts])
    common = table.keys[is_common]
    mail = [unpack(pool.lessons[row].features.tokens) for row in rows]
    return Reference(
        mail=[keys[find(common, keys)[0]] for keys in mail],
        categories=categories[rows].astype(np.uint8),
        sources=np.unique(pool.sets[rows], return_inverse=True)[1].astype(np.uint8),
        scores=held_out[rows],
        is_real=pool.is_mail[rows],
    )


def _first_of_each(rows: Numbers, kinds: Numbers, most: int) -> list[int]:
    return [row for kind in np.unique(kinds[rows]) for row in rows[kinds[rows] == kind][:most]]
