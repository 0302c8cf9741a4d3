"""Learn to tell letters, notices and mailings apart, by logistic regression on wording and form."""

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group, keys_of
from mailfilter.clues.world.answers import ANSWERS, Answer
from mailfilter.clues.world.form import CODE, OFFERS
from mailfilter.domain.decision import Category
from mailfilter.model import parameters
from mailfilter.model.scoring import Categorizer
from mailfilter.model.table import Mask, Numbers
from mailfilter.training.logistic import fit_multinomial
from mailfilter.training.pool import UNLABELLED, Pool

_NEVER = -1000  # a weight that no wording outweighs


def learn_categories(pool: Pool, is_common: Mask) -> Categorizer | None:
    """None unless the data has enough of each category. `is_common` marks the tokens that may be kept."""
    if not all(pool.has_enough_senders(pool.categories == category) for category in Category):
        return None

    table = pool.table
    is_advert = _is_advert(pool)
    categories = np.where(is_advert, Category.MAILING, pool.categories)
    sample_weights = parameters.ADVERT_WEIGHT * pool.sample_weights(is_advert)
    for category in Category:
        sample_weights += pool.sample_weights(pool.categories == category)

    is_code = np.isin(table.keys, keys_of([CODE]))
    columns = is_code | (is_common & _is_telling(pool))
    rows = categories != UNLABELLED
    inputs = table.cells[rows][:, columns]
    fitted = fit_multinomial(inputs, categories[rows], sample_weights[rows], c=parameters.CATEGORY_C)

    weights = fitted.astype(np.float32)
    weights[is_code[columns], Category.MAILING] = _NEVER  # a sign-in must not wait in Later
    biases = np.zeros(len(Category), np.float32)
    biases[Category.MAILING] = -parameters.MAILING_DOUBT  # so a text with no known clue is no mailing
    return Categorizer(table.keys[columns], weights, biases)


def predict_categories(categorizer: Categorizer, pool: Pool) -> Numbers:
    """The category of each lesson, spam included."""
    table = pool.table
    _, in_table, in_categorizer = np.intersect1d(table.keys, categorizer.keys, return_indices=True)
    weights = np.zeros((len(table.keys), len(Category)), np.float32)
    weights[in_table] = categorizer.weights[in_categorizer]
    scores = table.cells @ weights + categorizer.biases
    return np.asarray(scores.argmax(axis=1))


def _is_advert(pool: Pool) -> Mask:
    """Spam that offers to unsubscribe. It shows mailings of a kind that good mail lacks."""
    table = pool.table
    is_offer = np.isin(table.keys, keys_of(OFFERS[1:]))
    return table.is_spam & table.rows_with(is_offer)


def _is_telling(pool: Pool) -> Mask:
    """Wording and form that two senders share. Who sent a message would only tell its data set."""
    table = pool.table
    groups = table.keys >> GROUP_SHIFT
    is_wording = groups <= Group.SUBJECT
    is_about_sender = np.isin(table.keys, keys_of(ANSWERS - {Answer.IN_THREAD}))
    is_form = (groups == Group.WORLD) & ~is_about_sender

    is_labelled = pool.categories != UNLABELLED
    share_of_sender = is_labelled / table.sent_by_same(is_labelled).clip(min=1)
    sender_counts = table.counts(share_of_sender.astype(np.float32))
    return np.asarray((sender_counts >= 2) & (is_wording | is_form))
