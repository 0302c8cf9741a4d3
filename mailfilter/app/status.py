"""How an account is doing, from its state alone. The field names are keys of `status --json`."""

import time
from dataclasses import dataclass

from mailfilter.account.health import find_problem
from mailfilter.account.judge.caution import is_cautious
from mailfilter.config import Account, Settings
from mailfilter.domain.calibration import Calibration
from mailfilter.domain.durations import DAY
from mailfilter.domain.lesson import Label
from mailfilter.store.database import StateError
from mailfilter.store.journal import Outcomes, Tally
from mailfilter.store.memos import Health, LastFit, ModelInForce
from mailfilter.store.state import Store, open_store


@dataclass(frozen=True, slots=True)
class Readiness:
    levels: Calibration | None
    budget: float
    cautious: bool
    pending: int


@dataclass(frozen=True, slots=True)
class Activity:
    last_pass: float | None
    week: Tally
    counted: Outcomes
    moved: int
    moved_last_day: int
    unsure_last_day: int
    corrections: dict[Label, int]
    lessons: dict[Label, int]
    unreadable: int
    backlog: int
    held_back: int
    model: Readiness


@dataclass(frozen=True, slots=True)
class Status:
    account: Account
    problem: str | None
    activity: Activity | None  # None if the state cannot be read


def status_of(settings: Settings, account: Account, *, is_running: bool) -> Status:
    try:
        with open_store(settings.account_dir(account), "read") as store:
            if problem := find_problem(store, settings, is_running=is_running):
                store.db.check()
            return Status(account, problem, _activity(store, settings.budget, time.time()))
    except StateError as error:
        return Status(account, str(error), None)


def in_a_line(tally: Tally) -> str:
    rare = {
        "returned {:,} from Junk": tally.returned,
        "blocked {:,}": tally.blocked,
        "you rescued {:,}": tally.rescued,
    }
    told = [words.format(number) for words, number in rare.items() if number]
    is_known = tally.missed or tally.rescued
    missed = f"missed {tally.missed:,}" if is_known else "misses not known (nothing was corrected)"
    return ", ".join([f"caught {tally.caught:,}", missed, *told])


def held_back_advice(count: int, who: str = "You") -> str:
    return (
        f"{who} moved {count:,} messages at once, against their record, so that taught nothing. "
        "Move them back. If it was meant, move them again later, a few at a time."
    )


def _activity(store: Store, budget: float, now: float) -> Activity:
    journal, fit = store.journal, store.memos.get(LastFit)
    pending = store.lessons.revision()[0] - fit.revision
    return Activity(
        last_pass=store.memos.get(Health).at,
        week=journal.tally(now - 7 * DAY, float("inf")),
        counted=journal.outcomes(),
        moved=journal.count_junked(),
        moved_last_day=journal.count_junked(now - DAY),
        unsure_last_day=journal.count_unsure(now - DAY),
        corrections=store.lessons.corrections(),
        lessons=store.lessons.counts(),
        unreadable=len(store.folders.unreadable()),
        backlog=store.folders.backlog_count(),
        held_back=store.messages.count_held_back(now - 30 * DAY),
        model=Readiness(store.memos.get(ModelInForce).calibration, budget, is_cautious(store), pending),
    )
