"""What was decided, and what the owner corrected."""

import unicodedata
from typing import NamedTuple

from mailfilter.config import Account, Settings
from mailfilter.domain.lesson import Label
from mailfilter.store.journal import Entry
from mailfilter.store.state import open_store
from mailfilter.text import stored_text


class Event(NamedTuple):
    time: float
    account: Account
    entry: Entry
    taught: Label | None = None  # by a correction; None for a decision

    @property
    def is_in_force(self) -> bool:
        return bool(self.entry.is_correction) and self.entry.learned_at == self.time


class Search(NamedTuple):
    sender: str = ""  # a part of the address or of the name
    subject: str = ""

    def finds(self, entry: Entry) -> bool:
        return _holds(f"{entry.sender_name} <{entry.sender}>", self.sender) and _holds(
            entry.subject, self.subject
        )


def _holds(text: str, sought: str) -> bool:
    """Long numbers and codes are stored blanked out, so they are also sought in that form."""
    whole, *parts = (
        unicodedata.normalize("NFKC", one).casefold() for one in (text, sought, stored_text(sought))
    )
    return any(part in whole for part in parts)


def history(
    settings: Settings, account_name: str | None, since: float, only: str | None, limit: int, search: Search
) -> list[Event]:
    """The latest last. `only` is a verdict or "corrections"."""
    events: list[Event] = []
    most = -1 if any(search) else limit  # -1: all
    for account in settings.select(account_name):
        with open_store(settings.account_dir(account), "read") as store:
            decided = store.journal.decided(since, most, only) if only != "corrections" else []
            corrected = store.journal.all_corrections(since, most) if only in (None, "corrections") else []
        events += [Event(entry.decided_at or 0, account, entry) for entry in reversed(decided)]
        events += [Event(at, account, entry, label) for entry, label, at in reversed(corrected)]
    return sorted((event for event in events if search.finds(event.entry)), key=lambda event: event.time)[
        -limit:
    ]
