"""Learn to tell letters, notices and mailings apart, from the good mail whose category is given."""

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression

from mailfilter.clues.keys import GROUP_SHIFT, Group, keys_of
from mailfilter.clues.world.answers import ANSWERS, Answer
from mailfilter.clues.world.form import CODE, OFFERS
from mailfilter.domain.category import Category
from mailfilter.model import parameters as p
from mailfilter.model.categories import Categorizer
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.training.pool import UNLABELLED, Pool

_DISGUISES = 4  # of each message, to even out chance
_NEVER = -1000  # a weight that no wording outweighs


def learn_categories(pool: Pool, is_common: Mask) -> Categorizer | None:
    """None unless the data has enough of each category."""
    table, is_labelled = pool.table, pool.categories != UNLABELLED
    if not all(pool.has_enough_senders(pool.categories == category) for category in Category):
        return None
    groups = table.keys >> GROUP_SHIFT
    is_world, is_code = groups == Group.WORLD, np.isin(table.keys, keys_of([CODE]))
    # Who sent a message, and how, would only tell which data set it came from.
    is_form = is_world & ~np.isin(table.keys, keys_of(ANSWERS - {Answer.IN_THREAD}))
    senders = table.counts((is_labelled / table.sent_by_same(is_labelled).clip(1)).astype(np.float32))
    columns = np.flatnonzero(is_code | (is_common & (senders >= 2) & ((groups <= Group.SUBJECT) | is_form)))
    cells, categories, voices = _examples(pool, is_world)
    fitted = LogisticRegression(C=p.CATEGORY_FREEDOM, fit_intercept=False, max_iter=300)
    fitted.fit(cells[:, columns], categories, voices)
    weights = fitted.coef_.T.astype(np.float32)
    weights[is_code[columns], Category.MAILING] = _NEVER  # a sign-in must not wait in Later
    biases = np.zeros(len(Category), np.float32)  # so a text with no known clue is no mailing
    biases[Category.MAILING] = -p.MAILING_DOUBT
    return Categorizer(table.keys[columns], weights, biases)


def _examples(pool: Pool, is_world: Mask) -> tuple[csr_array, Numbers, Floats]:
    """The cells, category and voice of each."""
    table, is_mailing = pool.table, pool.categories == Category.MAILING
    # Spam that offers to unsubscribe shows mailings of a kind that good mail lacks.
    is_advert = table.is_spam & (table.presence @ np.isin(table.keys, keys_of(OFFERS[1:])) > 0)
    categories = np.where(is_advert, Category.MAILING, pool.categories)
    voices = sum(
        (pool.voices(pool.categories == one) for one in Category), p.ADVERT_VOICE * pool.voices(is_advert)
    )
    rows = np.flatnonzero(categories != UNLABELLED)
    # Letters and notices are taught again in a mailing's form, so that form alone makes no mailing.
    others = rows[categories[rows] != Category.MAILING].repeat(_DISGUISES)
    lenders = np.random.default_rng(0).choice(len(voices), len(others), p=pool.voices(is_mailing))
    disguised = table.cells[others].multiply(~is_world) + table.cells[lenders].multiply(is_world)
    return (
        vstack([table.cells[rows], disguised], "csr"),
        categories[np.append(rows, others)],
        np.append(voices[rows], voices[others] * p.DISGUISED_VOICE / _DISGUISES),
    )
