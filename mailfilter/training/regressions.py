"""A starter's logistic regressions: one for the category, and one for the weights of the world's signs."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression

from mailfilter.clues.keys import GROUP_SHIFT, Group, find, keys_of
from mailfilter.clues.world.answers import ANSWERS, SENDERS, SIGNS, WARNINGS, Answer
from mailfilter.clues.world.form import CODE, OFFERS
from mailfilter.domain.decision import Category
from mailfilter.model import parameters as p
from mailfilter.model.scoring import Categorizer, Model, crossed
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.training.pool import UNLABELLED, Pool

_DISGUISES = 4  # of each message, to even out chance
_NEVER = -1000  # a weight that no wording outweighs
_FREE = 10  # a column this much larger is hardly held back by the fit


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
    voices = p.ADVERT_VOICE * pool.voices(is_advert)
    voices = sum((pool.voices(pool.categories == one) for one in Category), voices)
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


def with_signs(
    model: Model, pool: Pool, categories: Numbers, wording: Floats, folds: Numbers
) -> tuple[Model, Floats]:
    """`wording` is each lesson's held-out score. Return the model, and those scores with the signs added."""
    table, keys = pool.table, keys_of(SIGNS)
    sides = [pool.is_mail & (table.is_spam == is_spam) for is_spam in (True, False)]
    if not all(map(pool.has_enough_senders, sides)):
        return model, wording
    world_sizes = table.presence @ (table.keys >> GROUP_SHIFT == Group.WORLD).astype(np.float32)
    rows, (known, columns) = np.flatnonzero(world_sizes > 1), find(table.keys, keys)
    plain = np.zeros((len(rows), len(keys)), np.float32)
    plain[:, known] = table.presence[rows][:, columns].toarray()
    signs = np.hstack([plain, *(plain * (categories[rows] == one)[:, None] for one in Category)])
    basis, is_spam, voices = _basis(), table.is_spam[rows], np.sum(list(map(pool.voices, sides)), 0)[rows]
    inputs = np.column_stack([_FREE * wording[rows], signs @ basis])

    def learn(taught: Mask) -> Floats:
        """On the wording's scale, so that Naive Bayes stays the base of the score."""
        fitted = LogisticRegression(C=p.SIGN_FREEDOM, fit_intercept=False, max_iter=500)
        of_wording, *of_signs = fitted.fit(inputs[taught], is_spam[taught], voices[taught]).coef_[0]
        return np.asarray(basis @ of_signs / max(_FREE * of_wording, 1), np.float32)

    held_out = wording.copy()
    for fold in np.unique(folds[rows]):
        held = folds[rows] == fold
        held_out[rows[held]] += signs[held] @ learn(~held)

    weights = learn(np.ones(len(rows), np.bool_)) * np.median(world_sizes[rows]) ** 0.5
    keys = np.concatenate([model.keys, keys, *(crossed(keys, one) for one in Category)])
    order = np.argsort(keys)
    spam, ham = (signs[side].sum(axis=0).clip(0, 0xFFFF).astype(np.uint16) for side in (is_spam, ~is_spam))
    return replace(
        model,
        keys=keys[order],
        weights=np.append(model.weights, weights.astype(np.float32))[order],
        spam_counts=np.append(model.spam_counts, spam)[order],
        ham_counts=np.append(model.ham_counts, ham)[order],
    ), held_out


def _basis() -> Floats:
    """A column for each weight to learn, and a row for each sign: alone, and then in each category.

    Besides its own weight, a sign shares one with all warnings, so that a rare warning counts as well.
    Every message has one sender, so the weight that all senders share is the base rate.
    """
    shared = np.array([[sign in WARNINGS, sign in SENDERS] for sign in SIGNS], np.float32)
    in_category = shared * (p.WARNING_FREEDOM, _FREE)
    together = block_diag(shared * _FREE, *[in_category] * len(Category))
    return np.hstack([together, np.eye(len(together))]).astype(np.float32)
