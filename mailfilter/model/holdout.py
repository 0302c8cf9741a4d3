"""The heavy part of a fit: weights from the lessons, and their scores by cross-validation."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import CLUE_VERSION, Group, unit_shares, unpack
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters
from mailfilter.model.belief import beliefs_in, is_abuse_of_service
from mailfilter.model.marks import host_marks
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.strangers import strangers_like
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.model.weights import Prior, Weights, learn

_THREADS = 2
_NEGLIGIBLE_WEIGHT = 0.05  # the solver is spared a lesson with a lower sample weight


class Learned(NamedTuple):
    """A correction is what the lessons add to the starter's score. These are of held-out messages."""

    model: Model
    starter_scores: Floats  # of each of the owner's lessons
    own_corrections: Floats  # of the same
    beliefs: Floats  # in their labels
    reference_corrections: Floats  # of each message of the reference


def learn_and_hold_out(
    own: Sequence[Lesson], categories: Sequence[Category], starter: Model, boundary: float
) -> Learned:
    """The lessons correct the starter's scores, so as to put spam above `boundary` and good mail below it."""
    starter_scores = np.array([_raw_score(starter, lesson) for lesson in own], np.float32)
    lenders = _seemingly_good(own, categories, is_below_boundary=starter_scores < boundary)
    lessons = [*own, *strangers_like(starter.reference, lenders)]
    is_own = np.arange(len(lessons)) < len(own)

    table = tabulate(lessons)
    table.erase(host_marks(table, lessons, is_own))
    damping = _damping_by_group(own)
    table.scale(damping)

    prior = _prior(starter, starter_scores - boundary)
    beliefs = beliefs_in(table, lessons, prior, is_own)
    for row, lesson in enumerate(own):
        if is_abuse_of_service(lesson, categories[row]):
            beliefs[row] = 0
    sample_weights = _sample_weights(lessons, beliefs, is_own)

    folds = _folds(table, starter.reference.sources)
    weights, corrections = _fit_and_cross_validate(table, sample_weights, prior, folds)
    # New mail is scored undamped, so the damping moves from the cells into the weights.
    weights = weights._replace(tokens=weights.tokens * table.by_column(damping))
    model = _with_starter(_model(table, weights, counted=is_own), starter)
    return Learned(
        model=_within_limit(model),
        starter_scores=starter_scores,
        own_corrections=corrections[is_own],
        beliefs=np.where(sample_weights > 0, beliefs, 0)[is_own],
        reference_corrections=corrections[~is_own],
    )


def learn_all(lessons: Sequence[Lesson]) -> Model:
    """The weights alone, with every lesson believed."""
    table = tabulate(lessons)
    weights = learn(table, sample_weights=np.ones(len(lessons), np.float32))
    return _within_limit(_model(table, weights, counted=np.ones_like(table.is_spam)))


def _raw_score(model: Model, lesson: Lesson) -> float:
    """The weights' sum, with no discount or limit."""
    keys = unpack(lesson.features.tokens)
    return float(model.weights_of(keys) @ unit_shares(keys) + model.bias)


def _seemingly_good(
    lessons: Sequence[Lesson], categories: Sequence[Category], is_below_boundary: Mask
) -> list[tuple[Lesson, Category]]:
    """Good mail, and spam that the starter takes for good, which the owner may have junked carelessly."""
    return [
        (lesson, category)
        for lesson, category, is_below in zip(lessons, categories, is_below_boundary, strict=True)
        if is_below or not lesson.is_spam
    ]


def _damping_by_group(lessons: Sequence[Lesson]) -> Floats:
    """Lessons of an older release lack the world's clues, which would then seem to mark the other label."""
    spam = [lesson for lesson in lessons if lesson.is_spam]
    ham = [lesson for lesson in lessons if not lesson.is_spam]
    damping = np.ones(len(Group), np.float32)
    damping[Group.WORLD :] = min(_share_up_to_date(spam), _share_up_to_date(ham))
    return damping


def _share_up_to_date(lessons: Sequence[Lesson]) -> float:
    if not lessons:
        return 1.0
    return fmean(lesson.features.version == CLUE_VERSION for lesson in lessons)


def _prior(starter: Model, own_scores: Floats) -> Prior:
    """The reference is put exactly on the margin, so it resists whatever the lessons would add to it."""
    reference_scores = np.full(len(starter.reference.mail), -1, np.float32)
    return Prior(np.append(own_scores, reference_scores), has_starter=len(starter.keys) > 0)


def _sample_weights(lessons: Sequence[Lesson], beliefs: Floats, is_own: Mask) -> Floats:
    is_correction = np.array([lesson.is_correction for lesson in lessons])
    full_weights = np.ones(len(lessons))
    full_weights[~is_own] = parameters.REFERENCE_WEIGHT
    full_weights[is_correction] = parameters.CORRECTION_WEIGHT
    sample_weights = beliefs * full_weights
    sample_weights[sample_weights < _NEGLIGIBLE_WEIGHT] = 0
    return sample_weights.astype(np.float32)


def _folds(table: Table, reference_sources: NDArray[np.uint8]) -> list[Mask]:
    """The rows that each fold holds out: grouped by sender, and stratified by label.

    The reference is held out a whole data set at a time, since a stranger's mail is unlike all that was seen.
    """
    has_sent_spam = np.bincount(table.senders, weights=table.is_spam) > 0
    shuffle = np.random.default_rng(0).random(len(has_sent_spam))
    spammers_first = np.lexsort((shuffle, ~has_sent_spam))
    turn_of_sender = np.argsort(spammers_first)
    fold_of_row = turn_of_sender[table.senders] % parameters.FOLDS
    first_reference_row = len(fold_of_row) - len(reference_sources)
    fold_of_row[first_reference_row:] = reference_sources % parameters.FOLDS
    return [fold_of_row == fold for fold in np.unique(fold_of_row)]


def _fit_and_cross_validate(
    table: Table, sample_weights: Floats, prior: Prior, folds: Sequence[Mask]
) -> tuple[Weights, Floats]:
    """The weights from all lessons, and each lesson's correction by weights that were fitted without it."""
    corrections = np.zeros_like(sample_weights)

    def score_held_out(is_held_out: Mask) -> None:
        weights = learn(table, np.where(is_held_out, 0, sample_weights), prior)
        corrections[is_held_out] = weights.scores(table.cells)[is_held_out]

    with ThreadPoolExecutor(_THREADS) as pool:  # sparse products release the interpreter's lock
        whole_fit = pool.submit(learn, table, sample_weights, prior)
        fold_fits = [pool.submit(score_held_out, fold) for fold in folds]
    for fold_fit in fold_fits:
        fold_fit.result()  # raises what the thread raised
    return whole_fit.result(), corrections


def _model(table: Table, weights: Weights, counted: Mask) -> Model:
    """Without the erased tokens. Only the `counted` rows enter its counts."""
    spam_counts, ham_counts = table.stored_counts(counted)
    model = Model(
        keys=table.keys,
        weights=weights.tokens,
        learned=weights.tokens,
        spam_counts=spam_counts,
        ham_counts=ham_counts,
        bias=weights.bias,
        calibration=EMPTY.calibration,
    )
    is_present = table.counts(np.ones_like(counted)) > 0
    return model.keeping(is_present)


def _with_starter(own: Model, starter: Model) -> Model:
    """One table that holds the sum of both models' weights."""
    is_known = np.isin(starter.keys, own.keys, assume_unique=True)
    new_keys = starter.keys[~is_known]
    positions = own.keys.searchsorted(new_keys)
    keys = np.insert(own.keys, positions, new_keys)
    learned = np.insert(own.learned, positions, 0)
    return replace(
        own,
        keys=keys,
        weights=learned + starter.weights_of(keys),
        learned=learned,
        spam_counts=np.insert(own.spam_counts, positions, 0),
        ham_counts=np.insert(own.ham_counts, positions, 0),
        bias=own.bias + starter.bias,
    )


def _within_limit(model: Model) -> Model:
    """Past the limit, drop the tokens that matter least."""
    if len(model.keys) <= parameters.MOST_TOKENS:
        return model
    importance = np.abs(model.weights) * (1.0 + model.spam_counts + model.ham_counts)
    most_important = np.argsort(importance, kind="stable")[-parameters.MOST_TOKENS :]
    is_kept = np.zeros(len(importance), np.bool_)
    is_kept[most_important] = True
    return model.keeping(is_kept)
