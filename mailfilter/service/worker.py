"""One account's thread: connect, make a pass, wait for news, and start over after any failure."""

import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from mailfilter.account import health
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.alerts import Alerts, needs_the_owner
from mailfilter.app.notes.outbox import collect_notes, waiting_notes
from mailfilter.app.notes.problems import send_failure_note
from mailfilter.app.notes.sending import send_notes
from mailfilter.config import Account, Settings
from mailfilter.errors import CredentialError
from mailfilter.files import sole_pass
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import (
    ImapError,
    LoginRefusedError,
    RefusedError,
    RenumberedError,
    ThrottledError,
    UnreachableError,
)
from mailfilter.imap.session import Session
from mailfilter.imap.wire import TICK_SECONDS, idle
from mailfilter.logs import account_log, describe
from mailfilter.service.memory import return_free_memory
from mailfilter.service.refit import BackgroundModeller
from mailfilter.store.memos import ModelInForce
from mailfilter.store.state import Store, open_store

THOROUGH_POLLS = 10  # every so many polls, a pass is thorough
LONGEST_IDLE_SECONDS = 240  # home routers drop a silent connection after five minutes
FIRST_READING_SECONDS = 5  # for old headers, and again for old bodies, before the first model
READING_SECONDS = 0  # in each later pass: one slice of each
STEADY_SECONDS = 30  # a connection that lasted this long was no failure
SLEEP_SECONDS = 10  # the wall clock jumping by this means that the machine slept
SHORTEST_ROUND_SECONDS = 0.2
LONGEST_HUSH_SECONDS = 10  # the hush grows while a server wakes us for nothing
FIRST_PAUSE_SECONDS = 1


class _Stopped(BaseException):
    """Ends a pass at once, which is as safe as any other interruption."""


class Worker(threading.Thread):
    def __init__(self, settings: Settings, account: Account) -> None:
        super().__init__(name=account.name, daemon=True)
        self.settings = settings
        self.account = account
        self.stopping = threading.Event()
        self.has_tried = threading.Event()  # to log in
        self.has_word = threading.Event()  # from a carer or a ward, so a pass is due
        self.household: Mapping[str, Worker] = {}  # by the account's name
        self.failure: Exception | None = None
        self.progressed_at = time.monotonic()
        self._folder = settings.account_dir(account)
        self._log = account_log(account.name)
        self.alerts = Alerts(settings, account)
        self._modeller: BackgroundModeller | None = None
        self._is_in_pass = False
        self._working_since: float | None = None  # None until a pass has ended, and after each failure
        self._failures = 0  # of one kind in a row
        self._reported: str | None = None  # the problem last logged, so that it is not repeated
        self._thorough_at = float("-inf")
        self._words: object = None  # what this account, as a carer, had junked by the last pass

    def stop(self) -> None:
        self.stopping.set()
        child = self._modeller.child if self._modeller else None
        if child:
            child.kill()

    def run(self) -> None:
        with suppress(_Stopped):
            while not self.stopping.is_set():
                try:
                    with open_store(self._folder) as store:
                        self._modeller = BackgroundModeller(self.settings, self.account, store)
                        self._keep_connected(self._modeller)
                except Exception as error:  # the state may be in trouble, so it is opened afresh
                    self._recover(error)
        self.alerts.finish()

    def _keep_connected(self, modeller: BackgroundModeller) -> None:
        while not self.stopping.is_set():
            try:
                with connect(self.account, self._folder, self._note_progress) as session:
                    self.has_tried.set()
                    self._serve(session, modeller)
            except (ImapError, CredentialError) as error:
                self._recover(error)

    def _serve(self, session: Session, modeller: BackgroundModeller) -> None:
        """Make passes and wait for news in turn, for as long as the connection lasts."""
        sorter = Sorter(session, modeller)
        hush = SHORTEST_ROUND_SECONDS
        can_idle = session.can("IDLE")
        while not self.stopping.is_set():
            folders_before = modeller.store.folders.summaries()
            if self._pass(sorter):
                self._wait(0.05)  # lets a command take its turn
                continue
            return_free_memory(modeller.store)
            started = time.monotonic()
            can_idle = self._await_news(session, modeller, can_idle)
            # A server that keeps waking us for nothing must not make a busy loop.
            waited = time.monotonic() - started
            is_futile = (
                waited < hush
                and not self.has_word.is_set()
                and folders_before == modeller.store.folders.summaries()
            )
            hush = min(2 * hush, LONGEST_HUSH_SECONDS) if is_futile else SHORTEST_ROUND_SECONDS
            self._wait(min(hush / 2, self.settings.poll_seconds) - waited)

    def _pass(self, sorter: Sorter) -> bool:
        """Return whether work is left."""
        now = time.monotonic()
        is_thorough = now - self._thorough_at >= THOROUGH_POLLS * self.settings.poll_seconds
        has_model = bool(sorter.store.memos.get(ModelInForce).levels)
        seconds = READING_SECONDS if has_model else FIRST_READING_SECONDS
        self.has_word.clear()
        self._is_in_pass = True
        try:
            with sole_pass(self._folder):
                has_backlog = sorter.make_pass(seconds, is_thorough=is_thorough)
        finally:
            self._is_in_pass = False
        self._report_pass(sorter)
        if is_thorough:
            self._thorough_at = now
        if self._working_since is None:
            self._working_since = now
            if self._reported or not self.failure:
                self._log.info("watching the inbox on %s", self.account.host)
            self._reported = None
        return has_backlog

    def _report_pass(self, sorter: Sorter) -> None:
        """Tell the owner, the household and the alert command what came of it."""
        send_notes(sorter, health.record_pass(sorter.store, by_daemon=True))
        collect_notes(sorter.server, self.settings, self.account)
        self._wake_household(sorter.store)
        self.alerts.report(health.lasting_problem(sorter.store))

    def _wake_household(self, store: Store) -> None:
        """A note for the carer, or the carer's answer, does not wait for the other account's next poll."""
        carer = self.settings.carer_of(self.account)
        woken = [carer] if carer and waiting_notes(self.settings, carer) else []
        if wards := self.settings.wards_of(self.account):
            _, last_correction = store.lessons.revision()
            words = (last_correction, store.scam_notes.junked())
            if words != self._words:
                woken += wards
            self._words = words
        for account in woken:
            if worker := self.household.get(account.name):
                worker.has_word.set()

    def _await_news(self, session: Session, modeller: BackgroundModeller, can_idle: bool) -> bool:
        """Return whether IDLE is worth using again."""
        is_due = self._timer(min(self.settings.poll_seconds, LONGEST_IDLE_SECONDS))

        def has_news() -> bool:
            return modeller.has_news or self.has_word.is_set()

        if session.open("INBOX") != modeller.store.folders.summaries()["INBOX"]:
            return can_idle  # it came during the pass
        if can_idle:
            with suppress(RefusedError):
                idle(session.link, lambda: is_due() or has_news())
                return True
        self._wait(self.settings.poll_seconds, until=has_news)
        return False

    def _timer(self, seconds: float) -> Callable[[], bool]:
        """Also over when the daemon stops, or the machine wakes: in sleep, monotonic time stands still."""
        end = time.monotonic() + seconds
        clock_offset = time.time() - time.monotonic()

        def is_over() -> bool:
            now = time.monotonic()
            self.progressed_at = now
            seconds_asleep = time.time() - now - clock_offset
            return now >= end or self.stopping.is_set() or seconds_asleep > SLEEP_SECONDS

        return is_over

    def _wait(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        is_over = self._timer(seconds)
        while not (is_over() or until()):
            self.stopping.wait(min(TICK_SECONDS, seconds))

    def _note_progress(self) -> None:
        self.progressed_at = time.monotonic()
        if self._is_in_pass and self.stopping.is_set():
            raise _Stopped

    def _recover(self, error: Exception) -> None:
        """Report a failure, and pause before the next try."""
        was_working = self._working_since is not None
        self._count_failure(error)
        self._working_since = None
        pause = pause_after(error, self._failures)
        problem = describe(error)
        # Servers end connections all the time. It is a problem only if a new one fails too.
        if was_working and isinstance(error, UnreachableError | RenumberedError):
            pause = min(pause, max(self.settings.poll_seconds, FIRST_PAUSE_SECONDS))
            self._log.debug("%s", problem)
        elif problem != self._reported and not self.stopping.is_set():
            self._reported = problem
            self._log.error("%s Trying again in %.0f s.", problem, pause)
            health.record_problem(self._folder, problem)
        if not self.stopping.is_set():
            self.alerts.report(error)
            if self._failures > 1:  # a single refusal may be a hiccup
                send_failure_note(self.settings, self.account, error)
        self.has_tried.set()
        self._wait(pause)

    def _count_failure(self, error: Exception) -> None:
        """The count starts over with another kind of error, or after a steady spell of work."""
        since = self._working_since
        was_steady = since is not None and time.monotonic() - since > STEADY_SECONDS
        if was_steady or type(error) is not type(self.failure):
            self._failures = 0
        self._failures += 1
        self.failure = error


class _Backoff(NamedTuple):
    """Pauses in seconds, which double from the first up to the longest."""

    first: float
    longest: float


def _backoff_for(error: Exception) -> _Backoff:
    if isinstance(error, LoginRefusedError):  # servers lock an account after five in half an hour
        return _Backoff(first=300, longest=3600)
    if needs_the_owner(error):
        return _Backoff(first=10, longest=300)
    return _Backoff(first=FIRST_PAUSE_SECONDS, longest=120)


def pause_after(error: Exception, failures: int) -> float:
    """`failures` counts those of this kind in a row, from 1."""
    backoff = _backoff_for(error)
    doublings = min(failures - 1, 16)  # more could overflow a float
    pause = min(backoff.first * 2.0**doublings, backoff.longest)
    if isinstance(error, ThrottledError):
        pause = max(pause, error.seconds)
    jitter = random.uniform(1, 1.25)  # so that accounts do not all come back at once
    return pause * jitter
