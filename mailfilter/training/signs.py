"""Learn what the world's signs add to a starter's score of the wording, by logistic regression."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from mailfilter.clues.keys import find, keys_of
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import SIGNS, WARNINGS, Answer, linked_to
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.repute import Repute
from mailfilter.model import parameters as p
from mailfilter.model.scoring import Model
from mailfilter.model.table import Floats, Mask
from mailfilter.training.pool import Pool

_LEARNED = [*SIGNS, *Look]
# Honest letters link to all kinds of places, so those warnings get only their own weights.
_ALARMS = WARNINGS.difference(map(linked_to, Repute)).union(Look)
_DECEPTIONS = {
    Answer.CLAIMS_OWNER,
    Answer.BRAND_IN_NAME,
    Answer.CALL_BACK,
    Answer.MASKED_LINK,
    Answer.OWNERS_DOMAIN_IN_NAME,
    DISGUISED,
    Look.RESPELLED,
    Look.RANDOM_TAG,
    Look.BRAND_AS_BAIT,
}
_UNREGULARISED = 10  # a column this much larger is hardly held back by the fit


def with_signs(model: Model, pool: Pool, wording: Floats) -> tuple[Model, Floats]:
    """`wording` is each lesson's held-out score. Return the model, and those scores with the signs added."""
    table = pool.table
    sides = pool.is_mail & table.is_spam, pool.is_mail & ~table.is_spam
    if not all(map(pool.has_enough_senders, sides)):
        return model, wording
    keys = keys_of(_LEARNED)
    known, columns = find(table.keys, keys)
    cells = np.zeros((len(wording), len(keys)), np.float32)
    cells[:, known] = table.cells[:, columns].toarray()
    is_present = cells > 0
    # All alarms share one weight besides their own, so that a rare one counts as well.
    alarms = np.array([p.DECEPTION_WEIGHT if sign in _DECEPTIONS else sign in _ALARMS for sign in _LEARNED])
    inputs = np.column_stack([_UNREGULARISED * wording, is_present @ alarms, is_present])
    unit = np.median(cells[is_present & (alarms == 0)])
    units = np.array([1 if isinstance(sign, Look) else unit for sign in _LEARNED])

    def learn(rows: Mask) -> tuple[Floats, float]:
        """The signs' weights and the bias on the wording's scale, so that Naive Bayes stays the base."""
        spam, good = (pool.sample_weights(side & rows) for side in sides)
        sample_weights = (spam + p.GOOD_MAIL_COST * good)[rows]
        fitted = LogisticRegression(C=p.SIGN_C, solver="newton-cholesky")
        fitted.fit(inputs[rows], table.is_spam[rows], sample_weights)
        of_wording, of_alarms, *of_signs = fitted.coef_[0]
        slope = max(_UNREGULARISED * of_wording, 1)
        even_odds = fitted.intercept_[0] + np.log(p.GOOD_MAIL_COST)
        return (of_signs + of_alarms * alarms) / slope / units, float(even_odds / slope)

    weights, bias = learn(pool.is_mail)
    held_out = wording + cells @ weights + bias
    for held in pool.folds():
        if (held & pool.is_mail).any() and all((side & ~held).any() for side in sides):
            weights_without, bias_without = learn(pool.is_mail & ~held)
            held_out[held] = wording[held] + cells[held] @ weights_without + bias_without

    spam_counts, ham_counts = (is_present[side].sum(axis=0).clip(0, 0xFFFF) for side in sides)
    order = np.argsort(np.append(model.keys, keys))
    return replace(
        model,
        keys=np.append(model.keys, keys)[order],
        weights=np.append(model.weights, weights).astype(np.float32)[order],
        learned=np.zeros(len(order), np.float32),
        spam_counts=np.append(model.spam_counts, spam_counts).astype(np.uint16)[order],
        ham_counts=np.append(model.ham_counts, ham_counts).astype(np.uint16)[order],
        bias=bias,
    ), held_out.astype(np.float32)
