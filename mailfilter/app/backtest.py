"""Try the filter on an account's existing mail. The field names are keys of `backtest --json`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from mailfilter.account.backtest import Trial, replay
from mailfilter.account.learn.models import load_starter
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


def backtest(settings: Settings, account: Account, on_progress: Callable[[], object]) -> Backtest:
    load_starter(settings)  # a bad one is reported before the long work
    with glance(replace(settings, settle_hours=0), account, "empty", on_progress) as sorter:
        sorter.catch_up()
        trials = list(replay(settings, account, sorter.store))
        lessons = sum(sorter.store.lessons.counts().values())
    ham, spam = ([trial for trial in trials if trial.entry.label == label] for label in ("ham", "spam"))
    doubted = sorted((trial for trial in ham if trial.verdict != "ham"), key=lambda trial: -trial.score)
    missed = sorted((trial for trial in spam if trial.verdict != "spam"), key=lambda trial: trial.score)
    junked = sum(trial.verdict == "spam" for trial in ham)
    calibrated = bool(trials) and trials[-1].was_calibrated
    return Backtest(
        account.name, lessons, calibrated, len(ham), junked, len(spam), len(missed), doubted + missed
    )
