"""The heavy part of a fit: weights from the lessons, and each one's score when its sender is held out."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import CLUE_VERSION, GROUP_SHIFT, Group, unit_shares, unpack
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters as p
from mailfilter.model.belief import beliefs_in, is_abuse_of_service
from mailfilter.model.marks import host_marks
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.strangers import strangers_like
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.model.weights import Prior, Weights, learn

_THREADS = 2
_NEGLIGIBLE_COST = 0.05  # the solver is spared such a lesson


class Learned(NamedTuple):
    model: Model
    by_starter: Floats  # the score of each of the owner's lessons
    own: Floats  # what the lessons add to it, when its sender is held out
    reference: Floats  # and what they add to each message of the reference
    beliefs: Floats  # in the label of each of the owner's lessons


def learn_and_hold_out(
    own: Sequence[Lesson], categories: Sequence[Category], starter: Model, line: float
) -> Learned:
    """The lessons correct the starter's scores, so as to put spam above `line` and good mail below it."""
    reference = starter.reference
    by_starter = _scores_by(starter, own)
    lenders = [
        (lesson, category)
        for lesson, category, score in zip(own, categories, by_starter, strict=True)
        if not lesson.is_spam or score < line
    ]
    lessons = [*own, *strangers_like(reference, lenders if reference.mail else [])]
    is_own = np.arange(len(lessons)) < len(own)
    table = tabulate(lessons)
    table.erase(host_marks(table, lessons, is_own))
    damping = _damping_by_group(own)
    table.scale(damping)

    # The reference lies on the margin, so it resists whatever the lessons would add to its scores.
    offsets = np.append(by_starter - line, np.full(len(reference.mail), -1))
    prior = Prior(offsets.astype(np.float32), has_starter=bool(len(starter.keys)))
    beliefs = beliefs_in(table, lessons, prior, is_own)
    beliefs[: len(own)] *= ~np.array(list(map(is_abuse_of_service, own, categories)))
    is_correction = [lesson.is_correction for lesson in lessons]
    costs = beliefs * np.where(is_correction, p.SAID_COST, np.where(is_own, 1, p.REFERENCE_COST))
    costs = np.where(costs < _NEGLIGIBLE_COST, 0, costs).astype(np.float32)

    def hold_out(held: Mask) -> Floats:
        return learn(table, costs * ~held, prior).scores(table.cells) * held

    with ThreadPoolExecutor(_THREADS) as pool:  # sparse products release the interpreter's lock
        fitting = pool.submit(learn, table, costs, prior)
        corrections = np.sum(list(pool.map(hold_out, _folds(table, reference.sources))), axis=0)
    tokens, bias = fitting.result()
    learned = _model(table, Weights(tokens * damping[table.keys >> GROUP_SHIFT], bias), is_own)
    return Learned(
        model=_within_limit(_with_starter(learned, starter)),
        by_starter=by_starter,
        own=corrections[is_own],
        reference=corrections[~is_own],
        beliefs=(beliefs * (costs > 0))[is_own],
    )


def learn_all(lessons: Sequence[Lesson]) -> Model:
    """The weights alone, with every lesson believed."""
    table = tabulate(lessons)
    weights = learn(table, np.ones(len(lessons), np.float32))
    return _within_limit(_model(table, weights, np.ones_like(table.is_spam)))


def _scores_by(starter: Model, lessons: Sequence[Lesson]) -> Floats:
    mail = (unpack(lesson.features.tokens) for lesson in lessons)
    return np.array(
        [starter.weights_of(keys) @ unit_shares(keys) + starter.bias for keys in mail], np.float32
    )


def _damping_by_group(lessons: Sequence[Lesson]) -> Floats:
    """Lessons of an older release lack the world's clues, which would then seem to mark the other label."""
    sides = ([x.features.version == CLUE_VERSION for x in lessons if x.is_spam == it] for it in (True, False))
    share_up_to_date = min(fmean(side) for side in sides if side)
    return np.where(np.arange(len(Group)) < Group.WORLD, 1, share_up_to_date).astype(np.float32)


def _folds(table: Table, sources: NDArray[np.uint8]) -> Iterator[Mask]:
    """Deal senders out in turn, those of spam first, so that each fold gets its share of both.

    The reference is held out a whole data set at a time, since a stranger's mail is unlike all that was seen.
    """
    has_spam = np.bincount(table.senders, table.is_spam) > 0
    shuffled = np.random.default_rng(0).random(len(has_spam))
    folds = np.argsort(np.lexsort((shuffled, ~has_spam)))[table.senders] % p.FOLDS
    folds[len(folds) - len(sources) :] = sources % p.FOLDS
    return (folds == fold for fold in np.unique(folds))


def _model(table: Table, weights: Weights, counted: Mask) -> Model:
    spam, ham = table.stored_counts(counted)
    model = Model(table.keys, weights.tokens, weights.tokens, spam, ham, weights.bias, EMPTY.calibration)
    return model.keeping(table.counts(np.ones_like(counted)) > 0)


def _with_starter(own: Model, starter: Model) -> Model:
    extra = starter.keys[~np.isin(starter.keys, own.keys, assume_unique=True)]
    places = own.keys.searchsorted(extra)
    keys = np.insert(own.keys, places, extra)
    learned = np.insert(own.learned, places, 0)
    return replace(
        own,
        keys=keys,
        weights=learned + starter.weights_of(keys),
        learned=learned,
        spam_counts=np.insert(own.spam_counts, places, 0),
        ham_counts=np.insert(own.ham_counts, places, 0),
        bias=own.bias + starter.bias,
    )


def _within_limit(model: Model) -> Model:
    """Past the limit, drop the tokens that matter least."""
    if len(model.keys) <= p.MOST_TOKENS:
        return model
    worth = np.abs(model.weights) * (1.0 + model.spam_counts + model.ham_counts)
    kept = np.zeros(len(worth), np.bool_)
    kept[np.argsort(worth, kind="stable")[-p.MOST_TOKENS :]] = True
    return model.keeping(kept)
