"""Make a starter from data sets: Naive Bayes on wording, the world's clues, categories and a reference.

A starter meets mail unlike its data. The correction that the daemon learns on top of Naive Bayes fits
the mailbox it is learned on and carries over worse than the plain log-odds, so a starter goes without.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, LOCAL_GROUPS, Group, unpack
from mailfilter.domain.decision import Calibration, Category
from mailfilter.errors import MailfilterError
from mailfilter.model import parameters as p
from mailfilter.model.scoring import EMPTY, Model, Reference
from mailfilter.model.starter import with_categories
from mailfilter.model.table import Floats, Mask, Numbers, Table
from mailfilter.model.thresholds import NO_SCORES, GoodScores, thresholds_for
from mailfilter.training.pool import UNLABELLED, LessonSet, Pool, pooled
from mailfilter.training.regressions import learn_categories, with_signs

_REFERENCE_MIN_COUNT = 10  # a rarer clue could tell whose message it was
_MOSTLY = 0.75
_REFERENCE_SAMPLE = 600  # of each category in each data set


class Trained(NamedTuple):
    model: Model
    spam_count: int
    ham_count: int
    spam_caught: int  # past the threshold when held out
    ham_junked: int


def train(
    lesson_sets: Sequence[LessonSet], min_count: int = 1, progress: Callable[[range], Iterable[int]] = iter
) -> Trained:
    pool = pooled(lesson_sets)
    table, is_spam = pool.table, pool.table.is_spam
    taught, folds = ~_is_foreign_spam(table), table.senders % p.FOLDS

    held_out = np.zeros(len(folds), np.float32)
    for fold in progress(range(p.FOLDS)):
        held = folds == fold
        held_out[held] = (table.cells @ _wording_weights(pool, taught & ~held, min_count))[held]

    spam, ham = table.stored_counts(taught)
    weights = _wording_weights(pool, taught, min_count)
    model = replace(EMPTY, keys=table.keys, weights=weights, spam_counts=spam, ham_counts=ham)
    model = model.keeping((spam.astype(int) + ham >= min_count) & (table.keys >> GROUP_SHIFT != Group.WORLD))
    if not len(model.keys):
        raise MailfilterError(f"No token is in {min_count:,} messages. Lower --min-count, or add data.")

    counts = table.counts(np.ones_like(is_spam))
    categorizer = learn_categories(pool, counts >= min_count)
    model = replace(model, categorizer=categorizer) if categorizer else with_categories(model)
    categories = np.array([model.category_of(x.features) for x in pool.lessons], np.intp)
    wording = held_out
    model, held_out = with_signs(model, pool, categories, wording, folds)

    rows = _reference_rows(pool, categories, has_categories=categorizer is not None)
    # Some of the reference goes without its words, and so stands for good mail in any other language.
    is_wordless = (np.arange(len(rows)) % p.WORDLESS_EVERY == 0) & (categorizer is not None)
    good = GoodScores(held_out[rows] - wording[rows] * is_wordless, categories[rows], np.ones(len(rows)))
    thresholds, unsure = thresholds_for(*((NO_SCORES, good) if categorizer else (good, NO_SCORES)), p.BUDGET)
    local = [float(np.isin(model.keys >> GROUP_SHIFT, LOCAL_GROUPS).any())] * len(Category)
    model = replace(model, calibration=Calibration(thresholds, unsure, local))
    if categorizer:
        common = table.keys[counts >= max(min_count, _REFERENCE_MIN_COUNT)]
        mail = [np.intersect1d(unpack(pool.lessons[row].features.tokens), common) for row in rows]
        for at in np.flatnonzero(is_wordless):
            mail[at] = mail[at][mail[at] >> GROUP_SHIFT == Group.WORLD]
        sources = np.unique(pool.sets[rows], return_inverse=True)[1].astype(np.uint8)
        kinds, scores = categories[rows].astype(np.uint8), good.scores.astype(np.float32)
        model = replace(model, reference=Reference(mail, kinds, sources, scores))
    is_moved = held_out > np.array(thresholds)[categories]
    counted = is_spam, ~is_spam, is_moved & is_spam, is_moved & ~is_spam
    return Trained(model, *(int(rows.sum()) for rows in counted))


def _reference_rows(pool: Pool, categories: Numbers, *, has_categories: bool) -> Numbers:
    """One good message for each sender and category. Sets that mostly give categories are the yardstick."""
    table = pool.table
    is_wanted = ~table.is_spam
    if has_categories:
        labelled, good = (np.bincount(pool.sets, rows) for rows in (pool.categories != UNLABELLED, is_wanted))
        is_wanted &= (labelled > _MOSTLY * good.clip(1))[pool.sets]
    order = np.random.default_rng(0).permutation(np.flatnonzero(is_wanted))
    voters = table.senders * len(Category) + categories
    order = order[np.sort(np.unique(voters[order], return_index=True)[1])]
    kinds = (pool.sets * len(Category) + categories)[order]
    return np.concatenate([order[kinds == kind][:_REFERENCE_SAMPLE] for kind in np.unique(kinds)])


def _is_foreign_spam(table: Table) -> Mask:
    """Spam in a language that the good mail lacks. Its words would teach that the language is spam."""
    is_word, is_ham = table.keys >> GROUP_SHIFT == Group.WORDS, ~table.is_spam
    is_familiar = is_word & (table.counts(is_ham) > p.FAMILIAR_WORD * is_ham.sum())
    words, familiar = (table.presence @ columns.astype(np.float32) for columns in (is_word, is_familiar))
    has_enough_to_tell = p.FAMILIAR_WORD * is_ham.sum() >= 1
    return np.asarray(table.is_spam & (familiar < np.mean(p.FAMILIAR_SHARES) * words) & has_enough_to_tell)


def _wording_weights(pool: Pool, rows: Mask, min_count: int) -> Floats:
    """Log-odds from how much of the spam's wording, and of the good mail's, each token makes up."""
    table, groups = pool.table, pool.table.keys >> GROUP_SHIFT
    is_common, voices = table.counts(rows) >= min_count, pool.voices(rows)

    def by_group(values: Floats) -> Floats:
        return np.asarray(np.bincount(groups, values)[groups].clip(1e-9), np.float32)

    # A token of a short text counts for more, and both sides get the same total, so length is no clue.
    spam, ham = (table.cells.T @ pool.voices(rows & side) for side in (table.is_spam, ~table.is_spam))
    to_shares = by_group(table.counts(voices)) / by_group(table.cells.T @ voices)
    spam, ham = spam * to_shares, ham * to_shares
    balance = np.sqrt((by_group(ham * is_common) + 1) / (by_group(spam * is_common) + 1))
    floor = p.SHARE_FLOOR + 1 / len(rows)
    scale = np.where(groups == Group.WORDS, p.WORD_SCALE, p.OTHER_SCALE) * (groups != Group.WORLD)
    odds = (spam * balance + floor) / (ham / balance + floor)
    return np.asarray(np.log(odds) * scale * is_common, np.float32)
