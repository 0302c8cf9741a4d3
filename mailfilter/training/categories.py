"""Learn to tell letters, notices and mailings apart, from the good mail whose category is given."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT, keys_of
from mailfilter.clues.world.answers import ANSWERS, Answer
from mailfilter.domain.category import Category
from mailfilter.model import parameters as p
from mailfilter.model.categories import Categorizer
from mailfilter.model.table import Mask
from mailfilter.training.pool import UNLABELLED, Pool


def learn_categories(pool: Pool, is_common: Mask) -> Categorizer | None:
    """None unless the data has enough of each category."""
    table, is_labelled = pool.table, pool.categories != UNLABELLED
    each = [pool.categories == category for category in Category]
    if not all(map(pool.has_enough_senders, each)):
        return None
    groups = table.keys >> GROUP_SHIFT
    # Who sent a message, and how, would only tell which data set it came from.
    is_form = (groups == Group.WORLD) & ~np.isin(table.keys, keys_of(ANSWERS - {Answer.IN_THREAD}))
    senders = table.counts((is_labelled / table.sent_by_same(is_labelled).clip(1)).astype(np.float32))
    columns = np.flatnonzero(is_common & (senders >= 2) & ((groups <= Group.SUBJECT) | is_form))
    rows, voices = np.flatnonzero(is_labelled), np.sum(list(map(pool.voices, each)), 0)
    fitted = LogisticRegression(C=p.CATEGORY_FREEDOM, fit_intercept=False, max_iter=300)
    fitted.fit(table.cells[rows][:, columns], pool.categories[rows], voices[rows])
    biases = np.zeros(len(Category), np.float32)  # so a text with no known clue is no mailing
    biases[Category.MAILING] = -p.MAILING_DOUBT
    return Categorizer(table.keys[columns], fitted.coef_.T.astype(np.float32), biases)
