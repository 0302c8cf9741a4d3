"""What one pass would do, found by making it on a copy of the state and a read-only connection."""

import time
from collections.abc import Iterator

from mailfilter.account.passes import glance
from mailfilter.config import Account, Settings
from mailfilter.text import counted


def forecast_pass(settings: Settings, account: Account) -> Iterator[str]:
    started = time.time()
    with glance(settings, account, "copy") as sorter:
        store, journal = sorter.store, sorter.store.journal
        known = set(store.lessons.select())
        sorter.make_whole_pass()
        decided = journal.decided(started)[::-1]
        targets = {entry.identity: sorter.actor.forecast.get(entry.identity) for entry in decided}
        targets |= {one: store.intents.of(one)[0].target for one in store.intents.identities()}
        moves = [(journal.find(identity)[0], target) for identity, target in targets.items() if target]
        lessons = (set(store.lessons.select()) - known).union(store.lessons.select(since=started))
        scored = counted(len(decided) + len(journal.not_returned(started)), "new message")
        to_create = (*sorter.folder_map.missing.values(), *sorter.folder_map.missing_parents)
        for name in () if account.watch_only else to_create:
            yield f"would create {name}"
        for one in journal.corrected(started):
            yield f"would learn as {one.label}: {one.sender}: {one.subject}"
        for one, target in moves:
            where = f"{target} (return from Junk)" if one.in_junk else target
            yield f"would move to {where}: {one.sender}: {one.subject}"
        counts = f"take {counted(len(lessons), 'lesson')}, score {scored} and move {len(moves):,}"
        yield f"{account.name}: would {counts}. Nothing was changed."
