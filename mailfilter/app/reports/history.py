"""What was decided, and what the owner corrected."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from mailfilter.config import Account, Settings
from mailfilter.store.corrections import Correction
from mailfilter.store.journal import Entry
from mailfilter.store.state import open_store
from mailfilter.text import stored_text


class Event(NamedTuple):
    time: float
    account: Account
    entry: Entry
    correction: Correction | None = None  # None for a decision


def _holds(text: str, sought: str) -> bool:
    """Long numbers and codes are stored blanked out, so they are also sought in that form."""
    if not sought:
        return True
    folded = _folded(text)
    return _folded(sought) in folded or _folded(stored_text(sought)) in folded


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def find_events(
    settings: Settings, accounts: Sequence[Account], since: float, only: str | None, sender: str, subject: str
) -> list[Event]:
    """The latest last. `only` is a verdict or "corrections". `sender` and `subject` may be parts."""
    events: list[Event] = []
    for account in accounts:
        with open_store(settings.account_dir(account), "read") as store:
            decided = store.journal.decided(since, only) if only != "corrections" else []
            corrected = store.corrections.since(since) if only in (None, "corrections") else []
        events += [Event(entry.decided_at or 0, account, entry) for entry in reversed(decided)]
        events += [Event(correction.time, account, correction.entry, correction) for correction in corrected]
    matching = [event for event in events if _matches(event.entry, sender, subject)]
    return sorted(matching, key=lambda event: event.time)


def _matches(entry: Entry, sender: str, subject: str) -> bool:
    return _holds(f"{entry.sender_name} <{entry.sender}>", sender) and _holds(entry.subject, subject)
