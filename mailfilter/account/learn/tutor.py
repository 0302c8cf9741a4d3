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
from mailfilter.account.learn.models import Modeller, load_starter, standings_of
from mailfilter.account.learn.slips import find_slips
from mailfilter.account.reading import Reader
from mailfilter.clues.keys import CLUE_VERSION
from mailfilter.domain.record import Record
from mailfilter.model.scoring import Model
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.memos import Upkeep
from mailfilter.store.pruning import prune, surplus_lessons
from mailfilter.text import counted

LESSON_SLICE = 250  # of each class at a time
PRUNE_SECONDS = 6 * 3600


class _Review:
    """What the steps of one review share. The model and standings are loaded only when needed."""

    def __init__(self, modeller: Modeller) -> None:
        self._settings = modeller.settings
        self._store = modeller.store
        self.get_model = cache(modeller.loaded)
        self.get_standings = cache(partial(standings_of, modeller.settings, modeller.account, modeller.store))

    def get_first_day_model(self) -> Model:
        """The starter, if there is one, since a gesture may be undoing what the lessons got wrong."""
        if self._settings.starter == "none":
            return self.get_model()
        return load_starter(self._settings)

    def revise(self, records: Mapping[bytes, Record]) -> None:
        with self._store.transaction():
            for identity, record in records.items():
                save(self._store, identity, record)
        if records:  # the standings rest on them
            self.get_standings.cache_clear()


class Tutor:
    """The learning step of a pass."""

    def __init__(self, reader: Reader, modeller: Modeller, log: Logger) -> None:
        self._account = modeller.account
        self._store = modeller.store
        self._reader = reader
        self._modeller = modeller
        self._log = log
        self._reviewed_revision = (-1, -1)  # of the lessons, when Junk was last reviewed
        self._reviewed_gesture_at = 0.0  # the time of the latest gesture that was checked for slips
        self._logged_at = time.time()
        self.has_more = False  # lessons are left to read

    def take_lessons(self, seconds: float | None, *, is_thorough: bool) -> None:
        """`seconds` limits the time spent on reading their messages, the newest first."""
        store = self._store
        tries = tries_in_pass(is_thorough)
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        is_hurried = seconds == 0 and store.messages.has_new_mail()
        if not is_hurried:
            self.has_more = False
        if store.memos.get(Upkeep).has_stale_meanings:
            rebuild_meanings(store)
        weigh_replies(store, self._reader, tries)
        unreadable: set[bytes] = set()
        while self._read_slice(unreadable, tries, is_hurried) >= LESSON_SLICE:
            if time.monotonic() > deadline:
                self.has_more = True
                break
        self._review(is_thorough)
        if not self.has_more:  # the review may have let lessons count
            self.has_more = self._read_slice(unreadable, tries, is_hurried) >= LESSON_SLICE
        self._log_corrections()

    def _log_corrections(self) -> None:
        since = self._logged_at
        self._logged_at = time.time()
        for entry in reversed(self._store.journal.corrected(since)):
            log_event(
                self._store, entry.identity, f"learned as {entry.label} from {entry.teacher}", self._log
            )

    def update_model(self, *, is_thorough: bool) -> None:
        """Refresh the model. A thorough pass first prunes the lessons, and checks the model's file."""
        now = time.time()
        if check_rescues(self._store):
            self._log.warning("you rescued several of the latest moves, so sorting is cautious for now")
        if is_thorough:
            self._prune_if_due(now)
            self._modeller.is_file_sound()
        self._modeller.refresh()

    def _prune_if_due(self, now: float) -> None:
        store = self._store
        if abs(now - store.memos.get(Upkeep).pruned_at) > PRUNE_SECONDS:
            with store.transaction():
                forget(store, list(surplus_lessons(store.lessons)))
                prune(store.db, min(now, store.messages.latest_arrival()))
                store.memos.update(Upkeep, pruned_at=now)

    def _review(self, is_thorough: bool) -> None:
        """Weigh the new lessons against the others: in the owner's folders, in gestures, and in Junk."""
        store = self._store
        review = _Review(self._modeller)
        for name, waiting in store.messages.to_review().items():
            review.revise(review_folder(store, self._reader, review.get_model(), name, waiting))
        latest_gesture_at = store.messages.latest_gesture()
        if latest_gesture_at != self._reviewed_gesture_at:
            self._review_gestures(review)
            self._reviewed_gesture_at = 0 if self.has_more else latest_gesture_at
        if is_thorough or store.lessons.revision() != self._reviewed_revision:
            review.revise(review_junk(store, review.get_standings()))
            self._reviewed_revision = store.lessons.revision()

    def _review_gestures(self, review: _Review) -> None:
        """Hold back the slips, and then bring back the mail of authors who are newly allowed."""
        slips = find_slips(self._store, review.get_standings(), review.get_first_day_model)
        if slips:
            review.revise(slips)
            self._log.warning("held back %s that you moved at once", counted(len(slips), "message"))
        if self._account.rescue:
            review.revise(review_allowed(self._store, self._reader, review.get_standings(), review.get_model))

    def _read_slice(self, unreadable: set[bytes], tries: int, is_hurried: bool) -> int:
        """Read messages that have no clues, then those with older ones. Return how many were tried.

        Those in `unreadable` are skipped, and those that fail now are added to it.
        """
        store = self._store
        is_urgent = is_hurried or self._reader.allowance() <= 0
        limit = LESSON_SLICE + len(unreadable)
        unread = store.lessons.unread(CLUE_VERSION, tries, limit, is_urgent) - unreadable
        unreadable.update(unread)
        get_model = cache(self._modeller.loaded)
        for batch in self._reader.read(unread, tries, is_past=True):
            with store.transaction():
                for read in batch:
                    category = get_model().category_of(read.features)
                    store.lessons.save_features(read.identity, read.features, category)
                    store.messages.save_author(read.identity, read.envelope.author)
                    unreadable.remove(read.identity)
        return len(unread)
