"""How an account is doing, from its state alone."""

import time
from collections.abc import Mapping
from typing import Any

from mailfilter.account.health import find_problem, is_cautious
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import BY_NAME, Category
from mailfilter.domain.durations import DAY
from mailfilter.store.database import StateError
from mailfilter.store.memos import Health, LastFit, ModelInForce
from mailfilter.store.state import Store, open_store


def status_of(settings: Settings, account: Account, *, is_running: bool) -> dict[str, Any]:
    """The keys are those of `status --json`. If the state cannot be read, only the first six are there."""
    try:
        with open_store(settings.account_dir(account), "read") as store:
            if problem := find_problem(store, settings, is_running=is_running):
                store.db.check()
            activity = _activity(store, time.time()) | {"model": _model(store, settings)}
            activity |= {"watch_only": account.watch_only}
    except StateError as error:
        problem, activity = str(error), {"last_pass": None}
    names = {"name": account.name, "user": account.user, "host": account.host}
    return names | {"healthy": not problem, "problem": problem} | activity


def _activity(store: Store, now: float) -> dict[str, Any]:
    return {
        "last_pass": store.memos.get(Health).at,
        "week": store.tallies.tally(now - 7 * DAY, float("inf"))._asdict(),
        "counted": store.tallies.outcomes(),
        "moved": store.tallies.count_junked(),
        "moved_last_day": store.tallies.count_junked(now - DAY),
        "unsure_last_day": store.tallies.count_unsure(now - DAY),
        "corrections": store.lessons.corrections(),
        "lessons": store.lessons.counts(),
        "unreadable": len(store.folders.unreadable()),
        "backlog": store.folders.backlog_count(),
        "held_back": store.messages.count_held_back(now - 30 * DAY),
    }


def _model(store: Store, settings: Settings) -> dict[str, object]:
    pending = store.lessons.revision()[0] - store.memos.get(LastFit).revision
    report: dict[str, Any] = {"budget": settings.budget, "cautious": is_cautious(store), "pending": pending}
    report |= {"calibrated": False, "starter_weight": float(settings.starter != "none"), "refused": False}
    if levels := store.memos.get(ModelInForce).levels:
        report |= {key: levels[key] for key in ("calibrated", "starter_weight", "ham_count", "spam_count")}
        for key in ("threshold", "unsure_threshold"):
            by_category = dict(zip(BY_NAME, levels[f"{key}s"], strict=True))
            report |= {key: by_category["letter"], f"{key}s": by_category}
        report |= {"cautious_threshold": levels["thresholds"][Category.LETTER]}
        report |= {"expected_ham_junked": None, "expected_spam_missed": None}
    return report


def week_in_a_line(week: Mapping[str, int]) -> str:
    rare = {"returned": "returned {:,} from Junk", "blocked": "blocked {:,}", "rescued": "you rescued {:,}"}
    told = [words.format(week[key]) for key, words in rare.items() if week[key]]
    is_known = week["missed"] or week["rescued"]
    missed = f"missed {week['missed']:,}" if is_known else "misses not known (nothing was corrected)"
    return ", ".join([f"This week: caught {week['caught']:,}", missed, *told])


def held_back_advice(count: int) -> str:
    return (
        f"You moved {count:,} messages at once. That looked like a slip, so it taught nothing. "
        "Move them back. If it was meant, move them again later, a few at a time."
    )
