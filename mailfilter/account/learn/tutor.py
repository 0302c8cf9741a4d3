"""Turn observations into lessons, read the lessons' messages, and keep the model up with them."""

import time
from collections.abc import Callable, Iterable
from functools import cache
from logging import Logger

from mailfilter.account.judge.caution import check_rescues
from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.holds import hold_trusted, review_folders
from mailfilter.account.learn.models import Modeller
from mailfilter.account.learn.recording import record
from mailfilter.account.log import log_correction
from mailfilter.account.observe.observer import Observation
from mailfilter.account.reading import Reader
from mailfilter.clues.groups import CLUE_VERSION
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.store.facts import Upkeep
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.lessons import LABELS
from mailfilter.store.pruning import prune
from mailfilter.store.state import Store

LESSON_SLICE = 250  # of each class at a time
PRUNE_SECONDS = 6 * 3600


class Tutor:
    def __init__(
        self,
        store: Store,
        reader: Reader,
        modeller: Modeller,
        judge_with: Callable[[Model], Judge],
        log: Logger,
    ) -> None:
        self._store, self._reader, self._modeller, self._log = store, reader, modeller, log
        self._judge_with = judge_with
        self._reviewed_revision = -1
        self.has_more = False  # lessons are left to read

    def learn(self, observations: Iterable[Observation], seconds: float | None, *, is_thorough: bool) -> None:
        self.take_lessons(observations, seconds, is_thorough=is_thorough)
        if check_rescues(self._store):
            self._log.warning("you rescued several of the latest moves, so sorting is cautious for now")
        if is_thorough:
            self._tidy()
            self._modeller.is_file_sound()
        self._modeller.refresh()

    def take_lessons(
        self, observations: Iterable[Observation], seconds: float | None, *, is_thorough: bool
    ) -> None:
        """`seconds` limits the time spent on reading their messages, the newest first."""
        store = self._store
        for seen in observations:
            record(store, seen, self._log)
        get_judge = cache(lambda: self._judge_with(self._modeller.loaded()))
        for identity in review_folders(store, self._reader, get_judge):
            log_correction(store, identity, self._log)
        started, tried = time.monotonic(), set[bytes]()
        is_hurried = seconds == 0 and store.messages.has_new_mail()
        self.has_more &= is_hurried
        while self._read_slice(tried, tries_in_pass(is_thorough), is_hurried) >= LESSON_SLICE:
            if seconds is not None and time.monotonic() - started > seconds:
                self.has_more = True
                break
        if is_thorough or store.lessons.revision()[0] != self._reviewed_revision:
            hold_trusted(store, self._judge_with(EMPTY))
            self._reviewed_revision = store.lessons.revision()[0]

    def _read_slice(self, tried: set[bytes], tries: int, is_hurried: bool) -> int:
        """Read lessons that have no clues, then those with older ones. Return how many."""
        store, is_urgent = self._store, is_hurried or self._reader.allowance() <= 0
        unread = {
            identity
            for label in LABELS
            for identity in store.lessons.unread(
                label, CLUE_VERSION, tries, LESSON_SLICE + len(tried), is_urgent=is_urgent
            )
        }.union(store.lessons.unread_blockers()) - tried
        get_model = cache(self._modeller.loaded)
        tried |= unread
        for batch in self._reader.read(unread, tries, is_past=True):
            with store.transaction():
                for read in batch:
                    store.lessons.save_features(
                        read.identity, read.features, get_model().category_of(read.features)
                    )
                    store.messages.save_author(read.identity, read.envelope.author)
                    tried.remove(read.identity)
        return len(unread)

    def _tidy(self) -> None:
        store, now = self._store, time.time()
        if abs(now - store.facts.get(Upkeep).pruned_at) > PRUNE_SECONDS:
            with store.transaction():
                prune(store.db, min(now, store.messages.latest_arrival()))
                store.facts.update(Upkeep, pruned_at=now)
