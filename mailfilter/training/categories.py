"""Learn to tell letters, notices and mailings apart, by logistic regression on wording and form."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from mailfilter.clues.keys import GROUP_SHIFT, Group, keys_of
from mailfilter.clues.world.answers import ANSWERS, Answer
from mailfilter.clues.world.form import CODE, OFFERS
from mailfilter.domain.decision import Category
from mailfilter.model import parameters as p
from mailfilter.model.scoring import Categorizer
from mailfilter.model.table import Mask
from mailfilter.training.pool import UNLABELLED, Pool

_NEVER = -1000  # a weight that no wording outweighs


def learn_categories(pool: Pool, is_common: Mask) -> Categorizer | None:
    """None unless the data has enough of each category."""
    table = pool.table
    if not all(pool.has_enough_senders(pool.categories == category) for category in Category):
        return None
    # Spam that offers to unsubscribe shows mailings of a kind that good mail lacks.
    is_advert = table.is_spam & (table.presence @ np.isin(table.keys, keys_of(OFFERS[1:])) > 0)
    categories = np.where(is_advert, Category.MAILING, pool.categories)
    sample_weights = p.ADVERT_WEIGHT * pool.sample_weights(is_advert)
    for category in Category:
        sample_weights += pool.sample_weights(pool.categories == category)

    is_code = np.isin(table.keys, keys_of([CODE]))
    columns = is_code | (is_common & _is_telling(pool))
    rows = categories != UNLABELLED
    fitted = LogisticRegression(C=p.CATEGORY_C, fit_intercept=False, max_iter=300)
    fitted.fit(table.cells[rows][:, columns], categories[rows], sample_weights[rows])

    weights = fitted.coef_.T.astype(np.float32)
    weights[is_code[columns], Category.MAILING] = _NEVER  # a sign-in must not wait in Later
    biases = np.zeros(len(Category), np.float32)  # so a text with no known clue is no mailing
    biases[Category.MAILING] = -p.MAILING_DOUBT
    return Categorizer(table.keys[columns], weights, biases)


def _is_telling(pool: Pool) -> Mask:
    """Wording and form that two senders share. Who sent a message would only tell its data set."""
    table = pool.table
    groups = table.keys >> GROUP_SHIFT
    is_form = (groups == Group.WORLD) & ~np.isin(table.keys, keys_of(ANSWERS - {Answer.IN_THREAD}))
    is_labelled = pool.categories != UNLABELLED
    senders = table.counts((is_labelled / table.sent_by_same(is_labelled).clip(1)).astype(np.float32))
    return np.asarray((senders >= 2) & ((groups <= Group.SUBJECT) | is_form))
