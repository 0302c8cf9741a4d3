"""One pass over a mailbox: observe, learn, judge, act. No step calls another, so all the loops are here."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Literal

from mailfilter.account.act import Actor
from mailfilter.account.care import Care
from mailfilter.account.health import record_folder_problems
from mailfilter.account.history.recording import record
from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.waiting import JUDGED_TASKS, judge_waiting
from mailfilter.account.learn.models import Modeller, judge_of, standings_of
from mailfilter.account.learn.tutor import Tutor
from mailfilter.account.observe.arrivals import CLOCK_SLACK_SECONDS
from mailfilter.account.observe.folder_sync import sync_folders
from mailfilter.account.observe.observer import Observation, Observer
from mailfilter.account.observe.survey import Reach
from mailfilter.account.reading import Reader
from mailfilter.config import Account, Settings
from mailfilter.domain.intent import Purpose
from mailfilter.files import sole_pass
from mailfilter.imap.connect import connect
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import Server
from mailfilter.logs import account_log
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.pruning import rewind
from mailfilter.store.state import DATABASE_NAME, open_store

HEADER_BYTES = 25_000_000  # on top of a day's allowance, for indexing alone
SURVEY_SECONDS = 1  # for the owner's own folders, in a pass that is short of time
MOVE_ROUNDS = 4  # a copy and its removal take two, and a batch may have to be sent again


class Sorter:
    """An account on one connection. It hands each part of a pass what that part uses."""

    def __init__(self, server: Server, modeller: Modeller) -> None:
        self.server = server
        self.modeller = modeller
        self.settings = modeller.settings
        self.account = modeller.account
        self.store = modeller.store
        self._log = account_log(self.account.name)
        self.reader = Reader(server, self.store, self.account.user, self._log)
        self.observer = Observer(
            server,
            self.store,
            self._log,
            marks_read=self.account.mark_read,
            settle_hours=self.settings.settle_hours,
        )
        self.tutor = Tutor(self.reader, modeller, self._log)
        self.actor = Actor(server, self.store, self.account, self._log)
        self.folder_map = FolderMap({}, {})
        self._has_backlog = False  # old mail is left to index

    def judge(self) -> Judge:
        """A judge with the model in force, for one batch of mail."""
        return judge_of(self.settings, self.account, self.store, self.modeller.model())

    def _record(self, seen: Observation) -> list[bytes]:
        get_standings = partial(standings_of, self.settings, self.account, self.store)
        return record(self.store, seen, get_standings, self._log)

    def make_pass(self, seconds: float | None = None, *, is_thorough: bool = True) -> bool:
        """Return whether work is left. `seconds` limits the time for old headers, and that for old bodies.

        A thorough pass also looks at the owner's own folders, and tries again what failed before.
        """
        tries = tries_in_pass(is_thorough)
        self._observe(seconds, is_thorough=is_thorough)
        self.tutor.take_lessons(seconds, is_thorough=is_thorough)
        self.tutor.update_model(is_thorough=is_thorough)
        judged = judge_waiting(self.store, self.reader, self.folder_map, self.judge, tries)
        self.actor.plan(judged, self.folder_map, Purpose.SORT)
        self._heed_carer()
        self.move(is_thorough=is_thorough)
        return self._has_more() or bool(self.store.messages.waiting(JUDGED_TASKS, tries=1))

    def _heed_carer(self) -> None:
        """Only once the old mail is known, since that tells whom the owner trusts."""
        carer = self.settings.carer_of(self.account)
        junk = self.folder_map.junk
        if carer and junk and not self._has_backlog:
            care = Care(self.store, self.reader, self.actor, self.judge, junk)
            care.heed(self.settings.account_dir(carer) / DATABASE_NAME)

    def make_whole_pass(self) -> None:
        """Make one thorough pass, and then quick ones until no work is left."""
        is_thorough = True
        while self.make_pass(is_thorough=is_thorough):
            is_thorough = False

    def catch_up(self, seconds: float | None = None, *, is_rationed: bool = True) -> None:
        """Observe and take the lessons, but judge nothing. With no limit, until nothing is left."""
        is_thorough = True
        while is_thorough or (seconds is None and self._has_more()):
            self._observe(seconds, is_thorough=is_thorough, is_rationed=is_rationed)
            self.tutor.take_lessons(seconds, is_thorough=is_thorough)
            is_thorough = False

    def move(self, *, is_thorough: bool = True) -> list[bytes]:
        """Carry out the intents, and return what was moved. Refused moves wait for a thorough pass."""
        if self.server.is_read_only:
            return []
        refused = {} if is_thorough else self.store.intents.refusals()
        moved = []
        for _ in range(MOVE_ROUNDS):
            if not self.actor.send(refused):
                break
            seen = self.observer.look(self.folder_map, Reach())
            moved += self._record(seen)
        self.actor.finish(refused)
        return moved

    def _observe(self, seconds: float | None, *, is_thorough: bool, is_rationed: bool = True) -> None:
        """Look at new mail, then index old mail. With 0 seconds, old mail gets at most one look."""
        started = time.monotonic()
        self._rewind_if_clock_went_back()
        creates = not (self.account.watch_only or self.server.is_read_only)
        self.folder_map = sync_folders(
            self.server, self.store, self.account.folders, self._log, creates=creates
        )
        survey_seconds = None if seconds is None else SURVEY_SECONDS
        reach = Reach(
            tries=tries_in_pass(is_thorough),
            reads_backlog=seconds != 0,
            is_thorough=is_thorough,
            opens_pass=True,
            seconds=survey_seconds,
        )
        while True:
            self._look(reach, is_rationed=is_rationed)
            if not self._has_backlog:
                return
            is_late = seconds is not None and time.monotonic() - started > seconds
            if reach.reads_backlog and is_late:
                return
            if not reach.reads_backlog and self.store.messages.has_new_mail():
                return
            reach = Reach(reads_backlog=True, seconds=survey_seconds)

    def _rewind_if_clock_went_back(self) -> None:
        folders = self.store.folders.all().values()
        if any(folder.looked_at > time.time() + CLOCK_SLACK_SECONDS for folder in folders):
            rewind(self.store.db, time.time())

    def _look(self, reach: Reach, *, is_rationed: bool) -> None:
        """Make and record one look, and note whether old mail is left that may be indexed today."""
        may_index = self.reader.allowance() + HEADER_BYTES > 0 or not is_rationed
        if not may_index:
            reach = replace(reach, reads_backlog=False)
        seen = self.observer.look(self.folder_map, reach)
        self._record(seen)
        if reach.opens_pass:
            record_folder_problems(self.store, self.folder_map, seen.survey.refusals, self._log)
        has_progressed = bool(seen.survey.sights) or any(seen.survey.gone.values())
        is_stuck = reach.reads_backlog and not has_progressed
        self._has_backlog = may_index and not is_stuck and self.store.folders.backlog_count() > 0

    def _has_more(self) -> bool:
        return self._has_backlog or bool(self.observer.surveyor.pending) or self.tutor.has_more


@contextmanager
def visit(settings: Settings, account: Account) -> Iterator[Sorter]:
    """A running daemon waits until the visit is over."""
    folder = settings.account_dir(account)
    with open_store(folder) as store:
        store.db.check()
        with connect(account, folder) as session, sole_pass(folder):
            yield Sorter(session, Modeller(settings, account, store))


@contextmanager
def glance(
    settings: Settings,
    account: Account,
    state: Literal["read", "copy", "empty"],
    on_progress: Callable[[], object] = lambda: None,
) -> Iterator[Sorter]:
    """A visit that changes nothing on the server. A state that is `copy` or `empty` lives in memory."""
    folder = settings.account_dir(account)
    with open_store(folder, state) as store, connect(account, folder, on_progress) as session:
        session.is_read_only = True
        yield Sorter(session, Modeller(settings, account, store))
