"""What one pass would do, found by making it on a copy of the state and a read-only connection."""

import time
from collections.abc import Iterator

from mailfilter.account.passes import Sorter, glance
from mailfilter.config import Account, Settings
from mailfilter.store.journal import Entry
from mailfilter.text import counted


def forecast_pass(settings: Settings, account: Account) -> Iterator[str]:
    """Yield a line for each folder, correction and move, and then the totals."""
    started = time.time()
    with glance(settings, account, "copy") as sorter:
        store = sorter.store
        old_lessons = set(store.lessons.select())
        sorter.make_whole_pass()
        decided = store.journal.decided(started)
        moves = _moves(sorter, decided)
        new_lessons = set(store.lessons.select()) - old_lessons
        new_lessons.update(store.lessons.select(since=started))
        scored_count = len(decided) + len(store.journal.not_returned(started))

        if not account.watch_only:
            for name in [*sorter.folder_map.missing.values(), *sorter.folder_map.missing_parents]:
                yield f"would create {name}"
        for entry in store.journal.corrected(started):
            yield f"would learn as {entry.label}: {entry.sender}: {entry.subject}"
        for entry, target in moves:
            where = f"{target} (return from Junk)" if entry.in_junk else target
            yield f"would move to {where}: {entry.sender}: {entry.subject}"
        lessons = counted(len(new_lessons), "lesson")
        scored = counted(scored_count, "new message")
        totals = f"take {lessons}, score {scored} and move {len(moves):,}"
        yield f"{account.name}: would {totals}. Nothing was changed."


def _moves(sorter: Sorter, newest_first: list[Entry]) -> list[tuple[Entry, str]]:
    """Each message with the folder that it would go to, by a new decision or by a waiting intent."""
    store = sorter.store
    targets = {entry.identity: sorter.actor.forecast.get(entry.identity) for entry in reversed(newest_first)}
    for identity in store.intents.identities():
        targets[identity] = store.intents.of(identity)[0].target
    return [(store.journal.find(identity)[0], target) for identity, target in targets.items() if target]
