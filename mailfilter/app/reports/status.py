"""How an account is doing, from its state alone."""

import time
from collections.abc import Mapping
from typing import Any

from mailfilter.account.health import find_problem, is_cautious
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import BY_NAME
from mailfilter.domain.durations import DAY
from mailfilter.store.database import StateError
from mailfilter.store.memos import Health, LastFit, ModelInForce
from mailfilter.store.state import Store, open_store


def status_of(settings: Settings, account: Account, *, is_running: bool) -> dict[str, Any]:
    """The keys are those of `status --json`. If the state cannot be read, only the first six are there."""
    try:
        with open_store(settings.account_dir(account), "read") as store:
            problem = find_problem(store, settings, is_running=is_running)
            if problem:
                store.db.check()  # a damaged database would be the real cause
            activity = _activity(store, time.time())
            activity["model"] = _model(store, settings)
            activity["watch_only"] = account.watch_only
    except StateError as error:
        problem = str(error)
        activity = {"last_pass": None}
    return {
        "name": account.name,
        "user": account.user,
        "host": account.host,
        "healthy": not problem,
        "problem": problem,
        **activity,
    }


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
    """Scripts may read `refused` and the two `expected_` keys, since the manual promises these constants."""
    report: dict[str, object] = {
        "budget": settings.budget,
        "cautious": is_cautious(store),
        "pending": store.lessons.revision()[0] - store.memos.get(LastFit).revision,
        "calibrated": False,
        "starter_weight": 0.0 if settings.starter == "none" else 1.0,
        "refused": False,
    }
    levels = store.memos.get(ModelInForce).levels
    if not levels:
        return report
    thresholds = dict(zip(BY_NAME, levels["thresholds"], strict=True))
    unsure_thresholds = dict(zip(BY_NAME, levels["unsure_thresholds"], strict=True))
    return report | {
        "calibrated": levels["calibrated"],
        "starter_weight": levels["starter_weight"],
        "ham_count": levels["ham_count"],
        "spam_count": levels["spam_count"],
        "threshold": thresholds["letter"],
        "thresholds": thresholds,
        "unsure_threshold": unsure_thresholds["letter"],
        "unsure_thresholds": unsure_thresholds,
        "cautious_threshold": thresholds["letter"],
        "expected_ham_junked": None,
        "expected_spam_missed": None,
    }


def week_in_a_line(week: Mapping[str, int]) -> str:
    parts = [f"This week: caught {week['caught']:,}"]
    if week["missed"] or week["rescued"]:
        parts.append(f"missed {week['missed']:,}")
    else:
        parts.append("misses not known (nothing was corrected)")
    if week["returned"]:
        parts.append(f"returned {week['returned']:,} from Junk")
    if week["blocked"]:
        parts.append(f"blocked {week['blocked']:,}")
    if week["rescued"]:
        parts.append(f"you rescued {week['rescued']:,}")
    return ", ".join(parts)


def held_back_advice(count: int) -> str:
    return (
        f"You moved {count:,} messages at once. That looked like a slip, so it taught nothing. "
        "Move them back. If it was meant, move them again later, a few at a time."
    )
