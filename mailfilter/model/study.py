"""The heavy part of a fit: weights from all lessons, and each lesson's score when its sender is held out."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from mailfilter.domain.lesson import Lesson
from mailfilter.model.bayes import group_scores, log_odds
from mailfilter.model.calibration import HeldOut
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.model.tail import MOST_STRAYS, STRANGER_MESSAGES
from mailfilter.model.weights import Weights, learn

_THREADS = 2
_FOLDS = 4
# A small mailbox cannot spare a quarter of its lessons, and can afford more folds.
_SMALL_MAILBOX, _SMALL_FOLDS = 1000, 10
# The threshold hangs on which senders are held out together, so several deals are averaged where time allows.
_MOST_DEALS, _LESSONS_DEALT = 3, 9000
_LOWEST_STRAY = 0.05  # as a quantile of spam
_STRAYS_FOR_EACH_OBVIOUS = 1.8
_MOST_TOKENS = 600_000  # 12 bytes each


def study(lessons: Sequence[Lesson], starter: Model, weight: float) -> tuple[Model, HeldOut]:
    """The model holds the starter's weights as well, times `weight`, and has no calibration yet."""
    table = tabulate(lessons)
    prior, unscaled = replace(starter, weights=starter.weights * weight), starter.weights_of(table.keys)
    trusted = ~_strays(table, table.cells @ unscaled + starter.bias > starter.calibration.threshold)
    known = unscaled * weight if len(starter.keys) else None

    def hold_out(held: Mask) -> Floats:
        rest = trusted & ~held
        if table.is_spam[rest].all() or not table.is_spam[rest].any():
            return np.where(held, np.float32("nan"), np.float32(0))
        return learn(table, rest, known).scores(table.cells) * held

    folds = list(_folds(table))
    with ThreadPoolExecutor(_THREADS) as pool:  # sparse products release the interpreter's lock
        model = pool.submit(lambda: _merged(_model(table, learn(table, trusted, known)), prior))
        scores = np.sum(list(pool.map(hold_out, folds)), axis=0) / np.sum(folds, axis=0, dtype=np.float32)
    return model.result(), HeldOut(scores, table.is_spam, table.is_correction, table.senders)


def weigh(lessons: Sequence[Lesson]) -> Model:
    table = tabulate(lessons)
    return _merged(_model(table, learn(table, np.ones(len(lessons), np.bool_))), EMPTY)


def _strays(table: Table, is_blatant: Mask) -> Mask:
    """Spam that was read and left in the inbox: settled, from a stranger, and as spammy as other spam.

    Half of all strays lie above the median of spam, which tells their number. Taking more would rob the fit
    of the good mail that looks most like spam, and that is the mail it most needs. A kind of spam that
    Junk lacks shows only to the starter.
    """
    everything = np.ones_like(table.is_spam)
    scores = group_scores(table, log_odds(table, everything)).sum(axis=1)
    lowest, median = np.quantile(scores[table.is_spam], (_LOWEST_STRAY, 0.5))
    # Or a sender that fills Junk, where each of its strays is one of many.
    in_junk = np.bincount(table.senders, table.is_spam)[table.senders]
    is_stranger = table.sent_by_same(everything) <= np.maximum(STRANGER_MESSAGES, MOST_STRAYS * in_junk)
    may_stray = ~table.is_spam & ~table.is_correction & is_stranger
    suspects = np.flatnonzero(may_stray & (scores > max(0, lowest)))
    count = int(_STRAYS_FOR_EACH_OBVIOUS * (scores[suspects] > median).sum())
    strays = may_stray & is_blatant
    strays[suspects[np.argsort(-scores[suspects], kind="stable")[:count]]] = True
    return strays if 2 * strays.sum() < (~table.is_spam).sum() else ~everything


def _folds(table: Table) -> Iterator[Mask]:
    """Deal senders out in turn, those of spam first, so that each fold gets its share of both."""
    has_spam, size = np.bincount(table.senders, table.is_spam) > 0, len(table.senders)
    count, deals = (
        (_SMALL_FOLDS, 1) if size < _SMALL_MAILBOX else (_FOLDS, min(_MOST_DEALS, _LESSONS_DEALT // size))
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
    return Model(table.keys, weights.tokens, spam, ham, weights.bias, EMPTY.calibration)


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
    if len(model.keys) <= _MOST_TOKENS:
        return model
    worth = np.abs(model.weights) * (1.0 + model.spam_counts + model.ham_counts)
    kept = np.zeros(len(worth), np.bool_)
    kept[np.argsort(worth, kind="stable")[-_MOST_TOKENS:]] = True
    return model.keeping(kept)
