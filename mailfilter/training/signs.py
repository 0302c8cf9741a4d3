"""Learn what the world's signs add to the wording, in all mail and in each category."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression

from mailfilter.clues.keys import GROUP_SHIFT, Group, find, keys_of
from mailfilter.clues.world.answers import SENDERS, SIGNS, WARNINGS
from mailfilter.domain.category import Category
from mailfilter.model import parameters as p
from mailfilter.model.categories import crossed
from mailfilter.model.scoring import Model
from mailfilter.model.table import Floats, Mask, Numbers
from mailfilter.training.pool import Pool

_FREE = 10  # a column this much larger is hardly held back by the fit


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
