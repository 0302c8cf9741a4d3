"""Fit in a short-lived child, so that the daemon stays small and goes on sorting."""

import threading
import time

from mailfilter.account.learn.models import Modeller, changes_since_fit
from mailfilter.children import Child, ChildError
from mailfilter.config import Account, Settings
from mailfilter.logs import account_log, start_logging
from mailfilter.model.scoring import Model
from mailfilter.service.memory import share_one_heap
from mailfilter.store.memos import LastFit, ModelInForce
from mailfilter.store.state import Store, open_store

# Settled lessons wait for a fit until there are enough of them, or this long. Corrections never wait.
SETTLED_SHARE = 0.05
SETTLED_SECONDS = 1800
RETRY_SECONDS = 300
FIT_SECONDS = 900
# New mail waits for a fit in progress when there is no model yet, or briefly while every lesson matters.
FIRST_WAIT_SECONDS = 120
SHORT_WAIT_SECONDS = 5
FEW_LESSONS = 2000

_one_at_a_time = threading.Lock()


class ChildFit(threading.Thread):
    """A thread that waits for its turn, and then for one fit in a child process."""

    def __init__(self, settings: Settings, account: Account) -> None:
        super().__init__(daemon=True)
        self._settings = settings
        self._account = account
        self._child: Child | None = None
        self.problem: str | None = None

    def run(self) -> None:
        try:
            with _one_at_a_time, Child() as child:
                self._child = child
                child.begin(_fit_as_child, self._settings, self._account)
                child.finish(FIT_SECONDS)
        except ChildError as error:
            self.problem = str(error)

    def kill(self) -> None:
        if self._child:
            self._child.kill()


class BackgroundModeller(Modeller):
    """The daemon's modeller. The old model stays in use until a child has saved a new one."""

    def __init__(self, settings: Settings, account: Account, store: Store) -> None:
        super().__init__(settings, account, store)
        self.child: ChildFit | None = None
        self._retry_at = 0.0

    @property
    def has_news(self) -> bool:
        """Whether a fit has ended since the last refresh."""
        return self.child is not None and not self.child.is_alive()

    def refresh(self) -> None:
        if self.child and self.child.is_alive():
            return
        self._collect_child()
        changes = changes_since_fit(self.store, self.recipe)
        if not changes.lesson_count or time.monotonic() < self._retry_at:
            return
        lesson_count = self._lesson_count()
        if not lesson_count:
            self.refit()  # there is nothing to fit, so it needs no child
            return
        are_many = changes.lesson_count >= SETTLED_SHARE * lesson_count
        seconds_since_fit = abs(time.time() - self.store.memos.get(LastFit).at)  # a clock may be set back
        if changes.is_urgent or are_many or seconds_since_fit > SETTLED_SECONDS:
            self.child = ChildFit(self.settings, self.account)
            self.child.start()

    def model(self) -> Model:
        if not self.is_file_sound():
            self.refresh()
        if self.child:
            self.child.join(self._seconds_to_wait_for_fit())
        return self.loaded()

    def _seconds_to_wait_for_fit(self) -> float:
        memos = self.store.memos
        has_model = memos.get(LastFit).recipe and memos.get(ModelInForce).levels
        if not has_model:
            return FIRST_WAIT_SECONDS
        return SHORT_WAIT_SECONDS if self._lesson_count() < FEW_LESSONS else 0

    def _lesson_count(self) -> int:
        return sum(self.store.lessons.counts().values())

    def _collect_child(self) -> None:
        """Let go of a fit that has ended, and report it if it failed."""
        child = self.child
        self.child = None
        if child and child.problem:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            problem = f"A new model could not be made, so the old one is in use. {child.problem}"
            account_log(self.account.name).error("%s", problem)
            self.store.memos.update(LastFit, problem=problem)


def _fit_as_child(settings: Settings, account: Account) -> None:
    share_one_heap()  # a fit runs in several threads
    start_logging(settings.log_level)
    with open_store(settings.account_dir(account)) as store:
        modeller = Modeller(settings, account, store)
        modeller.refresh()
        while changes_since_fit(store, modeller.recipe).is_urgent:  # a correction came meanwhile
            modeller.refit()
