"""Learn a weight for each token: a share of its Naive Bayes log-odds, adjusted where those mislead.

One linear SVM does both. Its dense features are each group's Naive Bayes score and a constant for the bias,
and its sparse features are the tokens. A feature is scaled up to regularise its coefficient less.
A lesson's margin is its score times its label, where spam is 1 and good mail -1.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mailfilter.model import parameters
from mailfilter.model.bayes import LogOdds, group_scores, log_odds
from mailfilter.model.svm import solve_dual, solve_primal
from mailfilter.model.table import Floats, Numbers, Table, scale_columns

# These trade the solver's time against how near it comes to the optimum.
_ROUNDS = 2
_WORKING_MARGIN = 1.3  # lessons with a wider margin are left out of the working set
_SUFFICIENT_MARGIN = 0.9  # there is no further round when all that were left out have this much

_GROUP_WEIGHTS = np.array(parameters.GROUP_WEIGHTS, np.float32)


class Weights(NamedTuple):
    tokens: Floats
    bias: float

    def scores(self, cells: csr_array) -> Floats:
        return np.asarray(cells @ self.tokens + np.float32(self.bias))


class Prior(NamedTuple):
    """What the starter says of each lesson. Without one, a share of the lessons' Naive Bayes stands in."""

    scores: Floats
    has_starter: bool

    @property
    def bayes_share(self) -> float:
        return 0 if self.has_starter else parameters.BAYES_SHARE

    @property
    def bias_scale(self) -> float:
        """A starter has set the bias, and a learned one would count against every stranger alike."""
        return 0 if self.has_starter else parameters.BIAS_SCALE


_NO_PRIOR = Prior(np.zeros(1, np.float32), has_starter=False)


class _DenseProblem(NamedTuple):
    """The part of the SVM that has no single tokens, with a row for each lesson."""

    first_margins: Floats  # by the prior alone
    features: Floats  # a column for each group and a last one for the bias, times the label


class _Solution(NamedTuple):
    share_changes: Floats  # of each group's Naive Bayes score
    bias: float
    token_changes: Floats


def learn(table: Table, sample_weights: Floats, prior: Prior = _NO_PRIOR) -> Weights:
    """Learn what must be added to each lesson's prior score. A sample weight of 0 leaves a lesson out.

    The aim is every spam above 1 and all good mail below -1, with the least departure from the prior.
    """
    is_spam = table.is_spam[sample_weights > 0]
    has_both_labels = is_spam.any() and not is_spam.all()
    if not has_both_labels and not prior.has_starter:
        return Weights(np.zeros(len(table.keys), np.float32), bias=0.0)

    odds = log_odds(table, sample_weights)
    solution = _solve(table, sample_weights, _dense_problem(table, odds, prior), prior)
    bayes_shares = prior.bayes_share + solution.share_changes
    by_bayes = table.by_column(bayes_shares * _GROUP_WEIGHTS) * odds.for_new_mail
    return Weights(by_bayes + solution.token_changes, solution.bias)


def rough_margins(table: Table, sample_weights: Floats, prior: Prior) -> Floats:
    """How far the other lessons bear each label out: quickly, with no correction of single tokens."""
    dense = _dense_problem(table, log_odds(table, sample_weights), prior)
    coefficients = solve_primal(dense.features, 1 - dense.first_margins, sample_weights)
    return dense.first_margins + dense.features @ coefficients


def _labels(table: Table) -> Floats:
    return np.where(table.is_spam, 1, -1).astype(np.float32)


def _dense_problem(table: Table, odds: LogOdds, prior: Prior) -> _DenseProblem:
    by_group = group_scores(table, odds)
    labels = _labels(table)
    first_scores = prior.bayes_share * by_group.sum(axis=1) + prior.scores
    bias_column = np.full_like(labels, prior.bias_scale)
    features = np.column_stack((parameters.SHARE_SCALE * by_group, bias_column))
    return _DenseProblem(labels * first_scores, labels[:, np.newaxis] * features)


def _solve(table: Table, sample_weights: Floats, dense: _DenseProblem, prior: Prior) -> _Solution:
    """Fit the dense features alone, and then all features on a working set of the lessons near the margin.

    The others are unlikely to be support vectors. Those that turn out to be join the set in the next round.
    """
    is_used = sample_weights > 0
    labels = _labels(table)
    shortfalls = 1 - dense.first_margins
    token_scales = table.by_column(parameters.TOKEN_SCALE * _GROUP_WEIGHTS)

    def fit_dense(remaining: Floats) -> Floats:
        return solve_primal(dense.features[is_used], remaining[is_used], sample_weights[is_used])

    coefficients = fit_dense(shortfalls)
    margins = dense.first_margins + dense.features @ coefficients
    token_changes = np.zeros_like(token_scales)
    duals = np.zeros_like(labels)
    is_working = np.zeros_like(is_used)
    for _ in range(_ROUNDS):
        is_neglected = is_used & ~is_working & (margins < _SUFFICIENT_MARGIN)
        if not is_neglected.any():
            break
        is_working |= is_used & (margins < _WORKING_MARGIN)
        rows = np.flatnonzero(is_working)
        token_features = _token_features(table, rows, labels, token_scales)
        duals[rows] = solve_dual(
            sparse_features=token_features,
            dense_features=dense.features[rows],
            shortfalls=shortfalls[rows],
            sample_weights=sample_weights[rows],
            first_guess=duals[rows],
        )
        token_changes = token_scales * (token_features.T @ duals[rows])
        del token_features  # before the next round makes another copy
        token_gains = labels * (table.cells @ token_changes)
        # What the dual solver leaves unfinished shifts all scores together, which this takes out.
        coefficients = fit_dense(shortfalls - token_gains)
        margins = dense.first_margins + token_gains + dense.features @ coefficients

    return _Solution(
        share_changes=parameters.SHARE_SCALE * coefficients[:-1],
        bias=prior.bias_scale * float(coefficients[-1]),
        token_changes=token_changes,
    )


def _token_features(table: Table, rows: Numbers, labels: Floats, token_scales: Floats) -> csr_array:
    """A copy of these rows, scaled, and multiplied by their labels."""
    features = table.cells[rows]
    scale_columns(features, token_scales)
    row_lengths = np.diff(features.indptr)
    features.data *= np.repeat(labels[rows].astype(np.int8), row_lengths)
    return features
