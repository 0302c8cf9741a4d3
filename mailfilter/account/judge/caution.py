"""Turn cautious when the owner has to rescue too much."""

import time

from mailfilter.store.memos import Caution, LastFit
from mailfilter.store.state import Store

WINDOW = 20
RESCUES = 5


def check_rescues(store: Store) -> bool:
    """Return whether sorting has just turned cautious. Each rescue sets this off once at most."""
    counted_until = store.memos.get(Caution).since
    rescued = sum(
        entry.is_correction and entry.label == "ham" and (entry.learned_at or 0) > counted_until
        for entry in store.journal.last_junked(WINDOW)
    )
    if rescued >= RESCUES:
        store.memos.put(Caution(time.time(), store.lessons.revision()[0]))
    return rescued >= RESCUES


def is_cautious(store: Store) -> bool:
    """Until the model has learned something more than the rescues themselves."""
    return store.memos.get(LastFit).revision <= store.memos.get(Caution).revision
