"""A starter's Naive Bayes on wording, in which neither a language nor a category is evidence in itself."""

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.domain.decision import Category
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.training.pool import Pool

_FEWEST_TO_LACK_A_LANGUAGE = 1000  # good messages; in fewer, its absence is chance
_SLIGHTEST_STRATUM = 0.0001  # of all sample weight


def is_taught(pool: Pool) -> Mask:
    """All but spam in a language that the good mail lacks. It would teach that the language is spam."""
    is_ham = ~pool.table.is_spam
    if is_ham.sum() < _FEWEST_TO_LACK_A_LANGUAGE:
        return np.ones_like(is_ham)
    return np.asarray(np.bincount(pool.languages, is_ham)[pool.languages] > 0)


def wording_weights(pool: Pool, rows: Mask, categories: Numbers, min_count: int) -> Floats:
    """Log-odds from how much of the spam's wording, and of the good mail's, each token makes up."""
    table = pool.table
    groups = table.keys >> GROUP_SHIFT
    is_common = table.counts(rows) >= min_count
    weights = _balanced(pool, rows, categories)

    def by_group(values: Floats) -> Floats:
        return np.asarray(np.bincount(groups, values)[groups].clip(1e-9), np.float32)

    # A token of a short text counts for more, and both sides get the same total, so length is no clue.
    spam = table.cells.T @ (weights * table.is_spam)
    ham = table.cells.T @ (weights * ~table.is_spam)
    to_shares = by_group(table.counts(weights)) / by_group(spam + ham)
    spam *= to_shares
    ham *= to_shares
    balance = np.sqrt((by_group(ham * is_common) + 1) / (by_group(spam * is_common) + 1))
    floor = p.SHARE_FLOOR + 1 / len(rows)
    odds = (spam * balance + floor) / (ham / balance + floor)
    scale = np.where(groups == Group.WORDS, p.WORD_SCALE, p.OTHER_SCALE) * (groups < Group.WORLD)
    return np.asarray(np.log(odds) * scale * is_common, np.float32)


def _balanced(pool: Pool, rows: Mask, categories: Numbers) -> Floats:
    """Sample weights by which spam and good mail weigh the same in each language and category."""
    is_spam = pool.table.is_spam
    language_in_set = pool.sets * (pool.languages.max() + 1) + pool.languages
    weights = pool.sample_weights(rows, 2 * language_in_set + is_spam)
    # Phishing copies the formulas of real notices. Without those to compare, the formulas would seem spam.
    real_ham = np.bincount(pool.languages, pool.is_mail & ~is_spam)[pool.languages]
    is_unmatched = pool.is_mail & is_spam & (real_ham < p.FEWEST_SENDERS)
    weights = weights * np.where(is_unmatched, p.UNMATCHED_WEIGHT, 1)
    strata = pool.languages * len(Category) + categories
    in_spam = np.bincount(strata, weights * is_spam)[strata] + _SLIGHTEST_STRATUM
    in_ham = np.bincount(strata, weights * ~is_spam)[strata] + _SLIGHTEST_STRATUM
    weights = weights * np.sqrt(np.where(is_spam, in_ham / in_spam, in_spam / in_ham))
    totals = np.bincount(is_spam, weights, 2).clip(1e-9)
    return np.asarray(weights / totals[is_spam.astype(int)], np.float32)
