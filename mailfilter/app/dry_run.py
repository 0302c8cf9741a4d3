"""What one pass would do, found by making it on a copy of the state and a read-only connection."""

import time
from dataclasses import dataclass

from mailfilter.account.visits import glance
from mailfilter.config import Account, Settings
from mailfilter.store.journal import Entry

EVERYTHING = 10**9


@dataclass(frozen=True, slots=True)
class Forecast:
    new_folders: list[str]
    corrections: list[Entry]
    moves: list[tuple[Entry, str]]  # with the folder that each goes to
    lessons: int
    scored: int


def forecast_pass(settings: Settings, account: Account) -> Forecast:
    started = time.time()
    with glance(settings, account, "copy") as sorter:
        store, journal = sorter.store, sorter.store.journal
        known = set(store.lessons.select())
        sorter.make_whole_pass()
        folder_map = sorter.folder_map
        decided = journal.decided(started, EVERYTHING)[::-1]
        new = {} if account.watch_only else folder_map.missing
        targets = {entry.identity: sorter.actor.forecast.get(entry.identity) for entry in decided}
        targets |= {one: store.intents.of(one)[0].target for one in store.intents.identities()}
        return Forecast(
            list(new.values()),
            journal.corrected(started, EVERYTHING),
            [(journal.find(identity)[0], target) for identity, target in targets.items() if target],
            len((set(store.lessons.select()) - known).union(store.lessons.select(since=started))),
            len(decided) + len(journal.not_returned(started)),
        )
