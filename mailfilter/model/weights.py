"""Learn a weight for each token: a share of its Naive Bayes log-odds, adjusted where those mislead."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.model import parameters as p
from mailfilter.model.table import Floats, Table

# These trade the solver's time against how near it comes to the one best answer.
_NEAR_MARGIN = 1.3  # lessons further from the line are kept from it
_ROUNDS, _STEPS, _NEWTON_STEPS = 2, 25, 15
_TOLERANCE = 0.05


class Odds(NamedTuple):
    """Log-odds by token. A lesson sees them with its own sender's vote taken off.

    Otherwise its rare words would give its label away, and a fit would learn nothing about strangers.
    """

    for_new_mail: Floats
    for_spam: Floats
    for_ham: Floats


def log_odds(table: Table, weights: Floats) -> Odds:
    """Naive Bayes, from how many senders used each token. `weights` says how much each lesson counts."""
    # A daily newsletter is little more evidence than a single letter.
    damping = np.maximum(table.sent_by_same(weights > 0), 1) ** -p.SENDER_DAMPING
    votes = (damping * np.minimum(weights, 1)).astype(np.float32)
    sides, groups = (votes * table.is_spam, votes * ~table.is_spam), table.keys >> GROUP_SHIFT
    spam, ham = map(table.counts, sides)
    # A lesson that lacks a whole group, as a bare text lacks headers, has no vote on it.
    spam_total, ham_total = (np.maximum(side @ table.has_group, 1)[groups] for side in sides)
    floor = p.SMOOTHING / np.sqrt(spam_total * ham_total)

    def log_share(count: Floats, total: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(count, 0) / total + floor))

    in_spam, in_ham = log_share(spam, spam_total), log_share(ham, ham_total)
    for_spam, for_ham = log_share(spam - 1, spam_total) - in_ham, in_spam - log_share(ham - 1, ham_total)
    return Odds(in_spam - in_ham, for_spam, for_ham)


def group_scores(table: Table, odds: Odds) -> Floats:
    """What each group of tokens says about each lesson."""

    for_spam, for_ham = ((table.cells_by_group @ one).reshape(-1, len(Group)) for one in odds[1:])
    return np.asarray(np.where(table.is_spam[:, None], for_spam, for_ham) * p.GROUP_WEIGHTS, np.float32)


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
        return 0 if self.has_starter else p.BAYES_SHARE

    @property
    def bias_reach(self) -> float:
        """A starter has set the bias, and a learned one would count against every stranger alike."""
        return 0 if self.has_starter else p.BIAS_REACH


_NO_PRIOR = Prior(np.zeros(1, np.float32), has_starter=False)


def learn(table: Table, costs: Floats, prior: Prior = _NO_PRIOR) -> Weights:
    """Learn what must be added to each lesson's prior score. `costs` are the lessons' sample weights.

    The aim is every spam above 1 and all good mail below -1, with the least departure from Naive Bayes.
    """
    rows = costs > 0
    groups = table.keys >> GROUP_SHIFT
    group_weights = np.array(p.GROUP_WEIGHTS, np.float32)[groups]
    has_one_label = table.is_spam[rows].all() or not table.is_spam[rows].any()
    if has_one_label and not prior.has_starter:
        return Weights(np.zeros_like(group_weights), 0.0)
    odds = log_odds(table, costs)
    first_margins, overall = _start(table, odds, prior)
    gaps = 1 - first_margins
    signs = _signs(table)
    reach = p.TOKEN_REACH * group_weights

    duals = np.zeros(len(rows), np.float32)
    is_near = np.zeros_like(rows)
    token_moves = np.zeros_like(reach)
    overall_moves = _solve_few(overall[rows], gaps[rows], costs[rows])
    margins = first_margins + overall @ overall_moves
    for _ in range(_ROUNDS):
        # Lessons that are clear of the margin are no support vectors, so the solver is spared them.
        if not (rows & ~is_near & (margins < 1 - 2 * _TOLERANCE)).any():
            break
        is_near |= rows & (margins < _NEAR_MARGIN)
        near = np.flatnonzero(is_near)
        signed = table.cells[near]
        signed.data *= reach[signed.indices] * np.repeat(signs[near], np.diff(signed.indptr))
        duals[near] = _solve(signed, overall[near], gaps[near], costs[near], duals[near])
        token_moves = reach * (signed.T @ duals[near])
        gains = signs * (table.cells @ token_moves)
        # What the solver leaves unfinished shifts all scores together, which this takes out.
        overall_moves = _solve_few(overall[rows], (gaps - gains)[rows], costs[rows])
        margins = first_margins + gains + overall @ overall_moves

    shares = prior.bayes_share + p.SHARE_REACH * overall_moves[:-1]
    by_bayes = shares[groups] * group_weights * odds.for_new_mail
    return Weights(by_bayes + token_moves, prior.bias_reach * float(overall_moves[-1]))


def rough_margins(table: Table, costs: Floats, prior: Prior) -> Floats:
    """How far the other lessons bear each label out: quickly, with no correction of single tokens."""
    margins, overall = _start(table, log_odds(table, costs), prior)
    return margins + overall @ _solve_few(overall, 1 - margins, costs)


def _signs(table: Table) -> Floats:
    return np.where(table.is_spam, 1, -1).astype(np.float32)


def _start(table: Table, odds: Odds, prior: Prior) -> tuple[Floats, Floats]:
    """Each lesson's margin by Naive Bayes, and what a move of each group's share or of the bias adds."""
    by_group = group_scores(table, odds)
    signs = _signs(table)
    scores = prior.bayes_share * by_group.sum(axis=1) + prior.scores
    overall = np.column_stack((p.SHARE_REACH * by_group, np.full_like(signs, prior.bias_reach)))
    return signs * scores, signs[:, None] * overall


def _solve_few(signed: Floats, gaps: Floats, costs: Floats) -> Floats:
    """The same SVM over a few dense columns, by Newton's method: ridge regression on the short lessons."""
    moves: NDArray[np.floating] = np.zeros(signed.shape[1])
    was_short = np.empty(0, np.bool_)
    for _ in range(_NEWTON_STEPS):
        is_short = signed @ moves < gaps
        if np.array_equal(is_short, was_short):
            break
        short, was_short = signed[is_short], is_short
        weighted = short.T * (2 * costs[is_short])
        moves = np.linalg.solve(weighted @ short + np.eye(len(moves)), weighted @ gaps[is_short])
    return moves.astype(np.float32)


def _solve(
    signed: csr_array, overall: Floats, gaps: Floats, costs: Floats, guess: Floats
) -> NDArray[np.float64]:
    """The dual variables of a linear SVM with squared hinge loss, one for each lesson.

    scikit-learn's LinearSVC cannot start from given scores. With them as one more column, it missed twice
    the spam on present-day mail, and 20,000 lessons took 1.7 times as long and twice the memory.
    """
    transposed = signed.T

    def loss_and_slope(duals: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        single = duals.astype(np.float32)
        gains = signed @ (transposed @ single) + overall @ (single @ overall) + duals / (2 * costs)
        return float(duals @ (gains / 2 - gaps)), gains - gaps

    options = {"maxfun": _STEPS, "maxcor": 5, "gtol": _TOLERANCE / 10}
    found = minimize(loss_and_slope, guess, jac=True, method="L-BFGS-B", bounds=Bounds(0), options=options)
    return np.asarray(found.x)
