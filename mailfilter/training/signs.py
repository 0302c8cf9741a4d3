"""Learn what the world's signs add to a starter's score of the wording, by logistic regression."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import Keys, find, keys_of
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import SIGNS, WARNINGS, Answer, linked_to
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.repute import Repute
from mailfilter.model import parameters
from mailfilter.model.scoring import Model
from mailfilter.model.table import Floats, Mask, Table
from mailfilter.training.logistic import fit_binary
from mailfilter.training.pool import Pool

_LEARNED = [*SIGNS, *Look]
# Honest letters link to all kinds of places, so those warnings get only their own weights.
_LINK_WARNINGS = {linked_to(repute) for repute in Repute}
_ALARMS = WARNINGS.difference(_LINK_WARNINGS).union(Look)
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
_UNREGULARISED = 10  # regularisation hardly holds back a column that is this much larger
_LARGEST_COUNT = np.iinfo(np.uint16).max

Doubles = NDArray[np.float64]


class _Fit(NamedTuple):
    """On the scale of the wording's score, so that Naive Bayes stays the base."""

    weights: Doubles
    bias: float


class _Regression:
    """Of the label on three things: the wording's score, the sum of the alarms, and each sign."""

    def __init__(self, pool: Pool, wording_scores: Floats) -> None:
        self._pool = pool
        self._wording_scores = wording_scores
        self.keys = keys_of(_LEARNED)
        self._cells = _dense_columns(pool.table, self.keys)
        self._is_present = self._cells > 0
        # All alarms share one weight besides their own, so that a rare one counts as well.
        self._alarm_strengths = np.array([_alarm_strength(sign) for sign in _LEARNED])
        self._alarm_sums = self._is_present @ self._alarm_strengths
        # The regression sees a sign as 0 or 1, while the model multiplies its weight by its cell.
        usual_cell = np.median(self._cells[self._is_present & (self._alarm_strengths == 0)])
        self._usual_cells = np.array([1 if isinstance(sign, Look) else usual_cell for sign in _LEARNED])

    def fit(self, rows: Mask) -> _Fit:
        is_spam = self._pool.table.is_spam
        spam_weights = self._pool.sample_weights(rows & is_spam)
        ham_weights = self._pool.sample_weights(rows & ~is_spam)
        sample_weights = spam_weights + parameters.GOOD_MAIL_COST * ham_weights
        inputs = np.column_stack(
            [_UNREGULARISED * self._wording_scores[rows], self._alarm_sums[rows], self._is_present[rows]]
        )
        coefficients, intercept = fit_binary(inputs, is_spam[rows], sample_weights[rows], c=parameters.SIGN_C)

        wording_slope = max(_UNREGULARISED * coefficients[0], 1)
        shared_weights = coefficients[1] * self._alarm_strengths
        own_weights = coefficients[2:]
        weights = (own_weights + shared_weights) / wording_slope / self._usual_cells
        # Good mail weighed more in the fit, which shifted the intercept away from even odds.
        intercept += np.log(parameters.GOOD_MAIL_COST)
        return _Fit(weights, bias=float(intercept / wording_slope))

    def scores(self, fit: _Fit, rows: Mask) -> Doubles:
        return np.asarray(self._wording_scores[rows] + self._cells[rows] @ fit.weights + fit.bias)

    def counts(self, rows: Mask) -> NDArray[np.int_]:
        """How many of `rows` show each sign, as far as a model can store it."""
        return np.asarray(self._is_present[rows].sum(axis=0).clip(max=_LARGEST_COUNT))


def with_signs(model: Model, pool: Pool, wording_scores: Floats) -> tuple[Model, Floats]:
    """Add the signs to the model, and to the lessons' held-out `wording_scores`."""
    is_spam_mail = pool.is_mail & pool.table.is_spam
    is_good_mail = pool.is_mail & ~pool.table.is_spam
    if not pool.has_enough_senders(is_spam_mail) or not pool.has_enough_senders(is_good_mail):
        return model, wording_scores
    regression = _Regression(pool, wording_scores)
    full_fit = regression.fit(pool.is_mail)

    held_out_scores = np.zeros_like(wording_scores)
    for fold in pool.folds():
        has_mail = (fold & pool.is_mail).any()
        leaves_both_labels = (is_spam_mail & ~fold).any() and (is_good_mail & ~fold).any()
        fit = regression.fit(pool.is_mail & ~fold) if has_mail and leaves_both_labels else full_fit
        held_out_scores[fold] = regression.scores(fit, fold)

    keys = np.append(model.keys, regression.keys)
    weights = np.append(model.weights, full_fit.weights).astype(np.float32)
    spam_counts = np.append(model.spam_counts, regression.counts(is_spam_mail)).astype(np.uint16)
    ham_counts = np.append(model.ham_counts, regression.counts(is_good_mail)).astype(np.uint16)
    by_key = np.argsort(keys)
    extended_model = replace(
        model,
        keys=keys[by_key],
        weights=weights[by_key],
        learned=np.zeros(len(keys), np.float32),
        spam_counts=spam_counts[by_key],
        ham_counts=ham_counts[by_key],
        bias=full_fit.bias,
    )
    return extended_model, held_out_scores


def _alarm_strength(sign: str) -> float:
    if sign in _DECEPTIONS:
        return float(parameters.DECEPTION_WEIGHT)
    return 1.0 if sign in _ALARMS else 0.0


def _dense_columns(table: Table, keys: Keys) -> Floats:
    """The table's cells for these keys. A key that no lesson holds gets a column of zeros."""
    known, columns = find(table.keys, keys)
    cells = np.zeros((len(table.is_spam), len(keys)), np.float32)
    cells[:, known] = table.cells[:, columns].toarray()
    return cells
