"""Read the lessons' messages, weigh each lesson against the others, and keep the model up with them."""

import math
import time
from collections.abc import Mapping
from functools import cache, partial
from logging import Logger

from mailfilter.account.health import check_rescues
from mailfilter.account.history.recording import log_event
from mailfilter.account.history.records import forget, rebuild_meanings, save
from mailfilter.account.history.replies import weigh_replies
from mailfilter.account.learn.allowances import review_allowed
from mailfilter.account.learn.doubts import review_folder, review_junk
from mailfilter.account.learn.gestures import find_slips
from mailfilter.account.learn.models import Modeller, load_starter, standings_of
from mailfilter.account.reading import Reader
from mailfilter.clues.keys import CLUE_VERSION
from mailfilter.domain.record import Record
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.memos import Upkeep
from mailfilter.store.pruning import prune, surplus_lessons
from mailfilter.text import counted

LESSON_SLICE = 250  # of each class at a time
PRUNE_SECONDS = 6 * 3600


class Tutor:
    def __init__(self, reader: Reader, modeller: Modeller, log: Logger) -> None:
        self._settings, self._account, self._store = modeller.settings, modeller.account, modeller.store
        self._reader, self._modeller, self._log = reader, modeller, log
        self._reviewed = (-1, -1)  # the lessons' revision
        self._guarded_at, self._logged_at = 0.0, time.time()
        self.has_more = False  # lessons are left to read

    def take_lessons(self, seconds: float | None, *, is_thorough: bool) -> None:
        """`seconds` limits the time spent on reading their messages, the newest first."""
        store, tries, tried = self._store, tries_in_pass(is_thorough), set[bytes]()
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        is_hurried = seconds == 0 and store.messages.has_new_mail()
        self.has_more &= is_hurried
        if store.memos.get(Upkeep).has_stale_meanings:
            rebuild_meanings(store)
        weigh_replies(store, self._reader, tries)
        while self._read_slice(tried, tries, is_hurried) >= LESSON_SLICE:
            if time.monotonic() > deadline:
                self.has_more = True
                break
        self._review(is_thorough)
        if not self.has_more:  # the review may have let lessons count
            self.has_more = self._read_slice(tried, tries, is_hurried) >= LESSON_SLICE
        since, self._logged_at = self._logged_at, time.time()
        for entry in reversed(store.journal.corrected(since)):
            log_event(store, entry.identity, f"learned as {entry.label} from {entry.teacher}", self._log)

    def update_model(self, *, is_thorough: bool) -> None:
        store, now = self._store, time.time()
        if check_rescues(store):
            self._log.warning("you rescued several of the latest moves, so sorting is cautious for now")
        if is_thorough:
            if abs(now - store.memos.get(Upkeep).pruned_at) > PRUNE_SECONDS:
                with store.transaction():
                    forget(store, list(surplus_lessons(store.lessons)))
                    prune(store.db, min(now, store.messages.latest_arrival()))
                    store.memos.update(Upkeep, pruned_at=now)
            self._modeller.is_file_sound()
        self._modeller.refresh()

    def _review(self, is_thorough: bool) -> None:
        settings, store, get_model = self._settings, self._store, cache(self._modeller.loaded)
        get_standings = cache(partial(standings_of, settings, self._account, store))

        def revise(records: Mapping[bytes, Record]) -> None:
            with store.transaction():
                for identity, record in records.items():
                    save(store, identity, record)
            if records:  # the standings rest on them
                get_standings.cache_clear()

        for name, waiting in store.messages.to_review().items():
            revise(review_folder(store, self._reader, get_model(), name, waiting))
        if (latest := store.messages.latest_gesture()) != self._guarded_at:
            # The starter judges, since the gesture may be undoing what the lessons got wrong.
            get_judge = get_model if settings.starter == "none" else lambda: load_starter(settings)
            if slips := find_slips(store, get_standings(), get_judge):
                revise(slips)
                self._log.warning("held back %s that you moved at once", counted(len(slips), "message"))
            if self._account.rescue:
                revise(review_allowed(store, self._reader, get_standings(), get_model))
            self._guarded_at = 0 if self.has_more else latest
        if is_thorough or store.lessons.revision() != self._reviewed:
            revise(review_junk(store, get_standings()))
            self._reviewed = store.lessons.revision()

    def _read_slice(self, tried: set[bytes], tries: int, is_hurried: bool) -> int:
        """Read messages that have no clues, then those with older ones. Return how many."""
        store, is_urgent = self._store, is_hurried or self._reader.allowance() <= 0
        unread = store.lessons.unread(CLUE_VERSION, tries, LESSON_SLICE + len(tried), is_urgent) - tried
        tried |= unread
        get_model = cache(self._modeller.loaded)
        for batch in self._reader.read(unread, tries, is_past=True):
            with store.transaction():
                for read in batch:
                    category = get_model().category_of(read.features)
                    store.lessons.save_features(read.identity, read.features, category)
                    store.messages.save_author(read.identity, read.envelope.author)
                    tried.remove(read.identity)
        return len(unread)
