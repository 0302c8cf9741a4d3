"""The heavy part of a fit: weights from the lessons, and each one's score when its sender is held out."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mailfilter.domain.lesson import Lesson
from mailfilter.model import parameters as p
from mailfilter.model.calibration import HeldOut
from mailfilter.model.doubts import doubted_lessons
from mailfilter.model.host_marks import host_marks
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.model.weights import Weights, learn

_THREADS = 2


def learn_and_hold_out(lessons: Sequence[Lesson], starter: Model, prior: Model) -> tuple[Model, HeldOut]:
    """`prior` is the starter as far as it still counts. The model includes it, and has no calibration yet."""
    table = tabulate(lessons)
    table.erase(host_marks(table, lessons))
    known = prior.weights_of(table.keys) if len(prior.keys) else None
    is_blatant = table.cells @ starter.weights_of(table.keys) + starter.bias > starter.calibration.threshold
    trusted = ~doubted_lessons(table, lessons, known, is_blatant)

    def hold_out(held: Mask) -> Floats:
        rest = trusted & ~held
        if table.is_spam[rest].all() or not table.is_spam[rest].any():
            return np.where(held, np.float32("nan"), np.float32(0))
        return learn(table, rest, known).scores(table.cells) * held

    folds = list(_folds(table))
    with ThreadPoolExecutor(_THREADS) as pool:  # sparse products release the interpreter's lock
        model = pool.submit(lambda: _merged(_model(table, learn(table, trusted, known)), prior))
        scores = np.sum(list(pool.map(hold_out, folds)), axis=0) / np.sum(folds, axis=0, dtype=np.float32)
    return model.result(), HeldOut(scores, trusted, table.senders)


def learn_all(lessons: Sequence[Lesson]) -> Model:
    table = tabulate(lessons)
    return _merged(_model(table, learn(table, np.ones(len(lessons), np.bool_))), EMPTY)


def _folds(table: Table) -> Iterator[Mask]:
    """Deal senders out in turn, those of spam first, so that each fold gets its share of both."""
    has_spam, size = np.bincount(table.senders, table.is_spam) > 0, len(table.senders)
    count, deals = (
        (p.SMALL_FOLDS, 1)
        if size < p.SMALL_MAILBOX
        else (p.FOLDS, min(p.MOST_DEALS, p.LESSONS_DEALT // size))
    )
    for deal in range(max(1, deals)):
        shuffled = np.random.default_rng(deal).random(len(has_spam))
        folds = np.argsort(np.lexsort((shuffled, ~has_spam)))[table.senders] % count
        yield from (folds == fold for fold in np.unique(folds))


def _model(table: Table, weights: Weights) -> Model:
    most = np.iinfo(np.uint16).max
    spam, ham = (
        table.counts(rows).clip(0, most).astype(np.uint16) for rows in (table.is_spam, ~table.is_spam)
    )
    model = Model(table.keys, weights.tokens, spam, ham, weights.bias, EMPTY.calibration)
    return model.keeping((spam | ham) > 0)


def _merged(own: Model, prior: Model) -> Model:
    """Add the tokens that only `prior` knows, and past the limit drop those that matter least."""
    extra = prior.keeping(~np.isin(prior.keys, own.keys, assume_unique=True))
    at, none = own.keys.searchsorted(extra.keys), np.zeros(len(extra.keys), np.uint16)
    model = Model(
        np.insert(own.keys, at, extra.keys),
        np.insert(own.weights, at, extra.weights),
        np.insert(own.spam_counts, at, none),
        np.insert(own.ham_counts, at, none),
        own.bias,
        own.calibration,
    )
    if len(model.keys) <= p.MOST_TOKENS:
        return model
    worth = np.abs(model.weights) * (1.0 + model.spam_counts + model.ham_counts)
    kept = np.zeros(len(worth), np.bool_)
    kept[np.argsort(worth, kind="stable")[-p.MOST_TOKENS :]] = True
    return model.keeping(kept)
