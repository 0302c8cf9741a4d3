"""Fit in a short-lived child, so that the daemon stays small and goes on sorting."""

import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress

from mailfilter.config import Account, Settings
from mailfilter.logs import describe, start_logging
from mailfilter.model.scoring import Model
from mailfilter.sorting.fitting import changes_since_fit
from mailfilter.sorting.mailbox import account_log
from mailfilter.sorting.models import Modeller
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
    def __init__(self, settings: Settings, account: Account) -> None:
        super().__init__(daemon=True)
        self._job = pickle.dumps((settings, account))
        self._process: subprocess.Popen[bytes] | None = None
        self.problem: str | None = None
        self.ended_at = 0.0

    def run(self) -> None:
        with _one_at_a_time:
            try:
                command = [sys.executable, "-P", "-m", __name__]
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                said, _ = self._process.communicate(self._job, FIT_SECONDS)
                if self._process.returncode:
                    self.problem = said.decode() or f"It ended with status {self._process.returncode}."
            except (OSError, subprocess.TimeoutExpired) as error:
                self.kill()
                self.problem = describe(error) if isinstance(error, OSError) else "It took too long."
        self.ended_at = time.monotonic()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)


class BackgroundModeller(Modeller):
    def __init__(self, settings: Settings, account: Account, store: Store) -> None:
        super().__init__(settings, account, store)
        self.child: ChildFit | None = None
        self._failed_at: float | None = None

    @property
    def has_news(self) -> bool:
        return self.child is not None and not self.child.is_alive()

    def refresh(self) -> None:
        if self.child and self.child.is_alive():
            return
        self._hear_child()
        changes, is_urgent = changes_since_fit(self.store, self.recipe)
        if not changes or (self._failed_at and time.monotonic() - self._failed_at < RETRY_SECONDS):
            return
        lessons = sum(self.store.lessons.counts().values())
        if not lessons:
            self.refit()  # there is nothing to fit
        elif is_urgent or changes >= SETTLED_SHARE * lessons or self._age() > SETTLED_SECONDS:
            self.child = ChildFit(self.settings, self.account)
            self.child.start()

    def model(self) -> Model:
        if not self.is_file_sound():
            self.refresh()
        if self.child:
            if not (self.store.db.note("fit") and self.store.db.note("calibration")):
                self.child.join(FIRST_WAIT_SECONDS)
            elif sum(self.store.lessons.counts().values()) < FEW_LESSONS:
                self.child.join(SHORT_WAIT_SECONDS)
        return self.loaded()

    def _age(self) -> float:
        return abs(time.time() - float(self.store.db.note("fit")["at"]))

    def _hear_child(self) -> None:
        child, self.child = self.child, None
        self._failed_at = self._failed_at if child is None else child.ended_at if child.problem else None
        if child and child.problem:
            problem = f"A new model could not be made, so the old one is in use. {child.problem}"
            account_log(self.account).error("%s", problem)
            self.store.db.set_note("fit_problem", problem)
            self.store.db.commit()


def _fit_as_child() -> None:
    settings, account = pickle.load(sys.stdin.buffer)
    start_logging(settings.log_level)
    try:
        with open_store(settings.account_dir(account)) as store:
            modeller = Modeller(settings, account, store)
            modeller.refresh()
            while changes_since_fit(store, modeller.recipe)[1]:  # a correction came meanwhile
                modeller.refit()
    except Exception as error:
        print(describe(error), end="")
        sys.exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _fit_as_child()
