"""A starter's Naive Bayes on wording, in which neither a language nor a category is evidence in itself."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.domain.decision import Category
from mailfilter.errors import MailfilterError
from mailfilter.model import parameters
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.training.pool import Pool

_FEWEST_TO_LACK_A_LANGUAGE = 1000  # good messages; in fewer, its absence is chance
_SLIGHTEST_STRATUM = 0.0001  # of all sample weight
_TINY = 1e-9  # stands in for a divisor of 0

FoldProgress = Callable[[Sequence[Mask]], Iterable[Mask]]  # passes the folds on, and may count them


def learn_wording(
    pool: Pool, categories: Numbers, min_count: int, progress: FoldProgress
) -> tuple[Model, Floats]:
    """The model of the wording, and each lesson's score when its fold is held out."""
    table = pool.table
    is_taught = _is_taught(pool)
    held_out_scores = np.zeros(len(is_taught), np.float32)
    for fold in progress(pool.folds()):
        fold_weights = _log_odds(pool, is_taught & ~fold, categories, min_count)
        all_scores = table.cells @ fold_weights  # cheaper than a copy of the fold's rows
        held_out_scores[fold] = all_scores[fold]

    spam_counts, ham_counts = table.stored_counts(is_taught)
    is_common = spam_counts.astype(int) + ham_counts >= min_count
    is_wording = (table.keys >> GROUP_SHIFT) < Group.WORLD
    is_kept = is_common & is_wording
    if not is_kept.any():
        raise MailfilterError(f"No token is in {min_count:,} messages. Lower --min-count, or add data.")
    weights = _log_odds(pool, is_taught, categories, min_count)
    model = Model(
        keys=table.keys,
        weights=weights,
        learned=np.zeros_like(weights),
        spam_counts=spam_counts,
        ham_counts=ham_counts,
        bias=0.0,
        calibration=EMPTY.calibration,
    )
    return model.keeping(is_kept), held_out_scores


def _is_taught(pool: Pool) -> Mask:
    """All but spam in a language that the good mail lacks. It would teach that the language is spam."""
    is_ham = ~pool.table.is_spam
    if is_ham.sum() < _FEWEST_TO_LACK_A_LANGUAGE:
        return np.ones_like(is_ham)
    ham_by_language = np.bincount(pool.languages, weights=is_ham)
    return np.asarray(ham_by_language[pool.languages] > 0)


def _log_odds(pool: Pool, rows: Mask, categories: Numbers, min_count: int) -> Floats:
    """Each token's weight, from how much of the spam's wording, and of the good mail's, it makes up."""
    table = pool.table
    groups = table.keys >> GROUP_SHIFT
    is_common = table.counts(rows) >= min_count
    sample_weights = _balanced_sample_weights(pool, rows, categories)

    # These sum cells and not counts, so a token of a short text counts for more.
    spam_shares = table.cells.T @ (sample_weights * table.is_spam)
    ham_shares = table.cells.T @ (sample_weights * ~table.is_spam)
    count_totals = _group_totals(groups, table.counts(sample_weights))
    cell_totals = _group_totals(groups, spam_shares + ham_shares)
    spam_shares *= count_totals / cell_totals
    ham_shares *= count_totals / cell_totals

    # Both labels get the same total, so that a message's length is no clue.
    spam_totals = _group_totals(groups, spam_shares * is_common) + 1
    ham_totals = _group_totals(groups, ham_shares * is_common) + 1
    balance = np.sqrt(ham_totals / spam_totals)
    smoothing = parameters.SHARE_FLOOR + 1 / len(rows)
    odds = (spam_shares * balance + smoothing) / (ham_shares / balance + smoothing)

    scale = np.where(groups == Group.WORDS, parameters.WORD_SCALE, parameters.OTHER_SCALE)
    scale[groups >= Group.WORLD] = 0  # signs.py weighs those
    return np.asarray(np.log(odds) * scale * is_common, np.float32)


def _group_totals(groups: Numbers, values: Floats) -> Floats:
    """For each token, the sum of `values` over its group."""
    totals = np.bincount(groups, weights=values).clip(min=_TINY)
    return np.asarray(totals.astype(np.float32)[groups])


def _balanced_sample_weights(pool: Pool, rows: Mask, categories: Numbers) -> Floats:
    """Sample weights by which spam and good mail weigh the same in each language and category."""
    is_spam = pool.table.is_spam
    language_count = pool.languages.max() + 1
    set_and_language = pool.sets * language_count + pool.languages
    by_sender = pool.sample_weights(rows, strata=2 * set_and_language + is_spam)

    # Phishing copies the formulas of real notices. Without those to compare, the formulas would seem spam.
    good_mail_by_language = np.bincount(pool.languages, weights=pool.is_mail & ~is_spam)
    lacks_good_mail = good_mail_by_language[pool.languages] < parameters.FEWEST_SENDERS
    is_unmatched = pool.is_mail & is_spam & lacks_good_mail
    weights = by_sender * np.where(is_unmatched, parameters.UNMATCHED_WEIGHT, 1)

    # In each stratum, both labels are brought to the geometric mean of their totals.
    strata = pool.languages * len(Category) + categories
    spam_totals = np.bincount(strata, weights=weights * is_spam)[strata] + _SLIGHTEST_STRATUM
    ham_totals = np.bincount(strata, weights=weights * ~is_spam)[strata] + _SLIGHTEST_STRATUM
    other_to_own = np.where(is_spam, ham_totals / spam_totals, spam_totals / ham_totals)
    weights = weights * np.sqrt(other_to_own)

    labels = is_spam.astype(int)
    label_totals = np.bincount(labels, weights=weights, minlength=2).clip(min=_TINY)
    return np.asarray(weights / label_totals[labels], np.float32)
