"""Weigh the world's clues by what they add to the wording.

Data sets differ in age and route, and a free fit would learn that. So reason says which way each clue points
and how far it may, and the data only says how far it does.
"""

from dataclasses import replace
from math import sqrt

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from mailfilter.clues.keys import Keys, keys_of
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import ASSURANCES, MILD_WARNINGS, QUESTION_COUNT, WARNINGS
from mailfilter.model.scoring import Model
from mailfilter.model.table import Floats, Table
from mailfilter.training import parameters as tuned

_SIGNS = [*sorted(WARNINGS), *sorted(ASSURANCES), DISGUISED]
_KEYS = keys_of(_SIGNS)
_DIRECTIONS = np.array([-1.0 if sign in ASSURANCES else 1.0 for sign in _SIGNS])


def having(table: Table, keys: Keys) -> Floats:
    """A row a lesson and a column a key: 1 where the lesson has it."""
    columns = table.keys.searchsorted(keys).clip(0, len(table.keys) - 1)
    found: Floats = table.presence[:, columns].toarray() * (table.keys[columns] == keys)
    return found


def signs_in(table: Table) -> Floats:
    return having(table, _KEYS)


def weigh_signs(signs: Floats, wording: Floats, is_spam: Floats, voices: Floats) -> Floats:
    """What each sign adds to a score: logistic regression on top of held-out scores of the `wording`."""
    rows = voices > 0
    sides = tuned.LOG_ODDS_A_POINT * (2 * is_spam[rows] - 1)
    columns = sides[:, None] * np.column_stack((signs[rows] * _DIRECTIONS, np.ones(len(sides))))
    start, voices = sides * wording[rows], voices[rows] / voices.sum()

    def loss_and_slope(strengths: Floats) -> tuple[float, Floats]:
        margins = start + columns @ strengths
        stray = np.append(strengths[:-1] - tuned.USUAL_SIGN, 0)  # the last is the base rate, and free
        loss = voices @ np.logaddexp(0, -margins) + tuned.PULL_TO_USUAL * stray @ stray
        return float(loss), 2 * tuned.PULL_TO_USUAL * stray - (voices * expit(-margins)) @ columns

    limits = [*map(_limits, _SIGNS), (-np.inf, np.inf)]
    found = minimize(loss_and_slope, np.zeros(len(limits)), jac=True, bounds=Bounds(*np.transpose(limits)))
    return np.asarray(found.x[:-1] * _DIRECTIONS, np.float32)


def _limits(sign: str) -> tuple[float, float]:
    if sign == DISGUISED:
        return tuned.DISGUISE, tuned.DISGUISE
    return 0, tuned.STRONGEST_MILD_SIGN if sign in MILD_WARNINGS else tuned.STRONGEST_SIGN


def with_signs(model: Model, table: Table, added: Floats) -> Model:
    """Also the signs that no data set shows, such as a good sender's name, at their usual strength."""
    signs, order = signs_in(table), np.argsort(np.concatenate((model.keys, _KEYS)))
    spam, ham = (signs[side].sum(axis=0).clip(0, 65535) for side in (table.is_spam, ~table.is_spam))
    return replace(
        model,
        keys=np.append(model.keys, _KEYS)[order],
        weights=np.append(model.weights, added * sqrt(QUESTION_COUNT))[order],
        spam_counts=np.append(model.spam_counts, spam.astype(np.uint16))[order],
        ham_counts=np.append(model.ham_counts, ham.astype(np.uint16))[order],
    )
