"""Try the filter on an account's existing mail. The field names are keys of `backtest --json`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from mailfilter.account.backtest import Trial, kept_spam, replay, trial_of
from mailfilter.account.learn.models import load_starter
from mailfilter.account.sweep import find_movable
from mailfilter.account.visits import glance
from mailfilter.config import Account, Settings


@dataclass(frozen=True, slots=True)
class Backtest:
    name: str
    lessons: int
    calibrated: bool
    ham: int
    ham_junked: int
    spam: int
    spam_missed: int
    doubtful: list[Trial]  # judged otherwise than the owner filed them, the starkest first


def backtest(
    settings: Settings, account: Account, on_progress: Callable[[], object], *, with_unread: bool
) -> Backtest:
    load_starter(settings)  # a bad one is reported before the long work
    with glance(replace(settings, settle_hours=0), account, "empty", on_progress) as sorter:
        sorter.catch_up()
        store = sorter.store
        trials = list(replay(settings, account, store))
        lessons = sum(store.lessons.counts().values())
        likely = list(kept_spam(settings, account, store, {trial.entry.identity for trial in trials}))
        if with_unread:
            # Or spam that was opened would vouch for its like. This store is a scratch one.
            store.lessons.forget(trial.entry.identity for trial in likely)
            likely += [trial_of(store, *found) for found in find_movable(sorter, 0).items()]
    ham, spam = ([trial for trial in trials if trial.entry.label == label] for label in ("ham", "spam"))
    kept = {trial.entry.identity: trial for trial in likely + ham if trial.verdict != "ham"}
    doubted = sorted(kept.values(), key=lambda trial: -trial.score)
    missed = sorted((trial for trial in spam if trial.verdict != "spam"), key=lambda trial: trial.score)
    junked = sum(trial.verdict == "spam" for trial in ham)
    calibrated = bool(trials) and trials[-1].was_calibrated
    return Backtest(
        account.name, lessons, calibrated, len(ham), junked, len(spam), len(missed), doubted + missed
    )
