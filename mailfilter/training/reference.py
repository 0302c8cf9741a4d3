"""Choose a starter's reference: a sample of good mail that stands for the strangers who will write."""

import numpy as np

from mailfilter.clues.keys import Keys, find
from mailfilter.domain.decision import Category
from mailfilter.model.scoring import Reference
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.training.pool import UNLABELLED, Pool

_MAIL_PER_STRATUM = 600  # of each category in each data set
_TEXTS_PER_STRATUM = 15  # bare texts of each category in each language


def choose_reference(pool: Pool, categories: Numbers, held_out_scores: Floats, is_common: Mask) -> Reference:
    """Good mail whose category the data gives. Bare texts supply the languages that real mail lacks."""
    candidates = _one_per_sender(pool, categories)
    is_mail = pool.is_mail[candidates]
    set_strata = pool.sets * len(Category) + categories
    language_strata = pool.languages * len(Category) + categories
    mail_rows = _first_of_each_stratum(candidates[is_mail], set_strata, _MAIL_PER_STRATUM)
    text_rows = _first_of_each_stratum(candidates[~is_mail], language_strata, _TEXTS_PER_STRATUM)
    rows = np.array(mail_rows + text_rows)

    common_keys = pool.table.keys[is_common]
    return Reference(
        mail=[_among(common_keys, pool.keys_in(row)) for row in rows],
        categories=categories[rows].astype(np.uint8),
        sources=np.unique_inverse(pool.sets[rows]).inverse_indices.astype(np.uint8),
        scores=held_out_scores[rows],
        is_real=pool.is_mail[rows],
    )


def _one_per_sender(pool: Pool, categories: Numbers) -> Numbers:
    """One row for each sender in each category, in a random order."""
    labelled_rows = np.flatnonzero(pool.categories != UNLABELLED)
    shuffled_rows = np.random.default_rng(0).permutation(labelled_rows)
    sender_and_category = pool.table.senders * len(Category) + categories
    _, first_positions = np.unique(sender_and_category[shuffled_rows], return_index=True)
    return shuffled_rows[np.sort(first_positions)]


def _first_of_each_stratum(rows: Numbers, strata: Numbers, limit: int) -> list[int]:
    chosen: list[int] = []
    for stratum in np.unique(strata[rows]):
        members = rows[strata[rows] == stratum]
        chosen.extend(members[:limit])
    return chosen


def _among(common_keys: Keys, keys: Keys) -> Keys:
    positions, _ = find(common_keys, keys)
    return keys[positions]
