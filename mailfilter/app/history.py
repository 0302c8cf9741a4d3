"""What was decided, and what the owner corrected."""

from typing import NamedTuple

from mailfilter.config import Account, Settings
from mailfilter.domain.lesson import Label
from mailfilter.store.journal import Entry
from mailfilter.store.state import open_store


class Event(NamedTuple):
    time: float
    account: Account
    entry: Entry
    taught: Label | None = None  # by a correction; None for a decision

    @property
    def is_in_force(self) -> bool:
        return bool(self.entry.is_correction) and self.entry.learned_at == self.time


def history(
    settings: Settings, account_name: str | None, since: float, only: str | None, limit: int
) -> list[Event]:
    """The latest last. `only` is a verdict or "corrections"."""
    events: list[Event] = []
    for account in settings.select(account_name):
        with open_store(settings.account_dir(account), "read") as store:
            decided = store.journal.decided(since, limit, only) if only != "corrections" else []
            corrected = store.journal.all_corrections(since, limit) if only in (None, "corrections") else []
        events += [Event(entry.decided_at or 0, account, entry) for entry in reversed(decided)]
        events += [Event(at, account, entry, label) for entry, label, at in reversed(corrected)]
    return sorted(events, key=lambda event: event.time)[-limit:]
