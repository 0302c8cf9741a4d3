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
    return not sought or any(_folded(one) in _folded(text) for one in (sought, stored_text(sought)))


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
        events += [Event(one.time, account, one.entry, one) for one in corrected]
    events = [one for one in events if _holds(f"{one.entry.sender_name} <{one.entry.sender}>", sender)]
    return sorted((one for one in events if _holds(one.entry.subject, subject)), key=lambda one: one.time)
