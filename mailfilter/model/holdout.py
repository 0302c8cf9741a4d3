"""The heavy part of a fit: weights from the lessons, and each one's score when its sender is held out."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import CLUE_VERSION, GROUP_SHIFT, LOCAL_GROUPS, Group
from mailfilter.domain.decision import Calibration, Category
from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.model import parameters as p
from mailfilter.model.belief import beliefs_in, host_marks
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.model.weights import Prior, Weights, learn

_THREADS = 2
_NEGLIGIBLE_COST = 0.05  # the solver is spared such a lesson


def learn_and_hold_out(
    own: Sequence[Lesson], categories: Sequence[Category], starter: Model, levels: Calibration
) -> tuple[Model, Floats, Floats]:
    """Return the model, held-out scores (of `own`, then of the reference), and the belief in `own`."""
    reference = starter.reference
    lessons = [*own, *(Lesson(Features(x.tobytes(), b"", 0), Evidence.FILED, "", 0) for x in reference.mail)]
    categories = [*categories, *map(Category, reference.categories.tolist())]
    table, is_own = tabulate(lessons, categories), np.arange(len(lessons)) < len(own)
    table.erase(host_marks(table, lessons))
    factors = np.ones((len(lessons), len(Group)), np.float32)
    factors[:, LOCAL_GROUPS] = np.array(levels.local_shares)[categories, None]
    table.scale(factors)

    given = np.append((table.cells @ starter.weights_of(table.keys))[is_own] + starter.bias, reference.scores)
    prior = Prior((given * levels.starter_weight).astype(np.float32), levels.starter_weight)
    damping = np.where(np.arange(len(Group)) < Group.WORLD, 1, _share_up_to_date(own)).astype(np.float32)
    table.scale(np.tile(damping, (len(lessons), 1)))  # by group, and after the starter has had its full say
    beliefs = beliefs_in(table, lessons, prior, is_own)
    is_correction = [x.is_correction for x in lessons]
    costs = beliefs * np.where(is_correction, p.SAID_COST, np.where(is_own, 1, p.REFERENCE_COST))
    costs = np.where(costs < _NEGLIGIBLE_COST, 0, costs).astype(np.float32)

    def hold_out(held: Mask) -> Floats:
        return learn(table, costs * ~held, prior).scores(table.cells) * held

    with ThreadPoolExecutor(_THREADS) as pool:  # sparse products release the interpreter's lock
        weights = pool.submit(learn, table, costs, prior)
        scores = prior.scores + np.sum(list(pool.map(hold_out, _folds(table, reference.sources))), axis=0)
    tokens, bias = weights.result()
    learned = _model(table, Weights(tokens * damping[table.keys >> GROUP_SHIFT], bias))
    return _with_starter(learned, starter, levels.starter_weight), scores, beliefs[is_own]


def learn_all(lessons: Sequence[Lesson]) -> Model:
    """The weights alone, with every lesson believed."""
    table = tabulate(lessons)
    return _with_starter(_model(table, learn(table, np.ones(len(lessons), np.float32))), EMPTY, 0)


def _share_up_to_date(lessons: Sequence[Lesson]) -> float:
    """The lesser of the two labels' shares. Clues that old lessons lack would mark the other label."""
    sides = ([x.features.version == CLUE_VERSION for x in lessons if x.is_spam == it] for it in (True, False))
    return min(map(fmean, sides))


def _folds(table: Table, sources: NDArray[np.uint8]) -> Iterator[Mask]:
    """Deal senders out in turn, those of spam first, so that each fold gets its share of both.

    The reference is held out a whole data set at a time, since a stranger's mail is unlike all that was seen.
    """
    has_spam = np.bincount(table.senders, table.is_spam) > 0
    shuffled = np.random.default_rng(0).random(len(has_spam))
    folds = np.argsort(np.lexsort((shuffled, ~has_spam)))[table.senders] % p.FOLDS
    folds[len(folds) - len(sources) :] = sources % p.FOLDS
    return (folds == fold for fold in np.unique(folds))


def _model(table: Table, weights: Weights) -> Model:
    spam, ham = table.stored_counts(np.ones_like(table.is_spam))
    model = Model(table.keys, weights.tokens, spam, ham, weights.bias, EMPTY.calibration)
    return model.keeping((spam | ham) > 0)


def _with_starter(own: Model, starter: Model, share: float) -> Model:
    """Add that share of the starter's weights, and past the limit drop the tokens that matter least."""
    extra = starter.keys[~np.isin(starter.keys, own.keys, assume_unique=True)]
    at = own.keys.searchsorted(extra)
    keys = np.insert(own.keys, at, extra)
    model = replace(
        own,
        keys=keys,
        weights=np.insert(own.weights, at, 0) + np.float32(share) * starter.weights_of(keys),
        spam_counts=np.insert(own.spam_counts, at, 0),
        ham_counts=np.insert(own.ham_counts, at, 0),
        bias=own.bias + share * starter.bias,
    )
    if len(keys) <= p.MOST_TOKENS:
        return model
    worth = np.abs(model.weights) * (1.0 + model.spam_counts + model.ham_counts)
    kept = np.zeros(len(worth), np.bool_)
    kept[np.argsort(worth, kind="stable")[-p.MOST_TOKENS :]] = True
    return model.keeping(kept)
