"""The main thread: one worker for each account, signals, and the watchdog."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from mailfilter.account.learn.models import load_starter
from mailfilter.app.notes.alerts import Alerts, needs_the_owner
from mailfilter.config import Settings, load_settings
from mailfilter.errors import MailfilterError
from mailfilter.logs import describe, start_logging
from mailfilter.service import systemd
from mailfilter.service.start import in_charge
from mailfilter.service.worker import Worker
from mailfilter.store.database import StateError
from mailfilter.store.state import open_store

STOP_SECONDS = 2  # after that a worker is simply left behind, which loses nothing
STALL_SECONDS = 180  # longer than any time-out that a worker can be waiting on
LOGIN_SECONDS = 10

log = logging.getLogger("mailfilter")


def serve(
    settings: Settings, on_ready: Callable[[], None] | None = None, log_file: Path | None = None
) -> None:
    """Run until SIGTERM. With `on_ready`, someone waits to hear of a failed start, so log in first."""
    signals: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.put(received))
    start_logging(settings.log_level, log_file)
    with in_charge(settings):
        workers = _start(settings, _usable(settings))
        try:
            if on_ready:
                _await_logins(workers, signals)
                on_ready()
            systemd.notify("READY=1")
            while _next_signal(signals, workers) == signal.SIGHUP:
                systemd.notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
                settings, workers = _reload(settings, workers)
                systemd.notify("READY=1")
            systemd.notify("STOPPING=1")
        finally:
            _stop(workers)
        log.info("stopped")
        if any(worker.is_alive() for worker in workers):  # the lock must outlast them
            with suppress(OSError):
                sys.stderr.flush()
            os._exit(0)


def _usable(settings: Settings) -> list[bool]:
    """Refuse to have no sound state at all. One damaged account does not stop the others."""
    errors: list[StateError | None] = []
    for account in settings.accounts:
        try:
            with open_store(settings.account_dir(account)) as store:
                store.db.check()
            errors.append(None)
        except StateError as error:
            errors.append(error)
            Alerts(settings, account).report(error, wait=True)
    if errors[0] and all(errors):
        raise errors[0]
    for problem in filter(None, errors):
        log.error("%s", problem)
    return [error is None for error in errors]


def _start(settings: Settings, usable: list[bool]) -> list[Worker]:
    workers = [
        Worker(settings, account)
        for account, is_usable in zip(settings.accounts, usable, strict=True)
        if is_usable
    ]
    for worker in workers:
        worker.start()
    return workers


def _stop(workers: list[Worker]) -> None:
    for worker in workers:
        worker.stop()
    deadline = time.monotonic() + STOP_SECONDS
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))


def _await_logins(workers: list[Worker], signals: SimpleQueue[int]) -> None:
    """A server that is merely down is no failed start: at boot the network may come later."""
    deadline = time.monotonic() + LOGIN_SECONDS
    while time.monotonic() < deadline and signals.empty() and not all(w.has_tried.is_set() for w in workers):
        time.sleep(0.05)
    failures = [worker.failure for worker in workers if worker.failure and needs_the_owner(worker.failure)]
    if len(failures) == len(workers):
        for worker in workers:
            worker.alerts.finish()
        raise failures[0]


def _next_signal(signals: SimpleQueue[int], workers: list[Worker]) -> int:
    watchdog = systemd.watchdog_seconds()
    while True:
        now = time.monotonic()
        if watchdog and all(
            worker.is_alive() and now - worker.progressed_at < STALL_SECONDS for worker in workers
        ):
            systemd.notify("WATCHDOG=1")
        with suppress(Empty):  # a signal that lands on another thread is handled when this one wakes
            return signals.get(timeout=min(1, (watchdog or 4) / 4))


def _reload(settings: Settings, workers: list[Worker]) -> tuple[Settings, list[Worker]]:
    try:
        fresh = load_settings(settings.path)
        if fresh.state_dir != settings.state_dir:
            raise MailfilterError("A new state_dir needs a restart.")
        load_starter(fresh)
        usable = _usable(fresh)
    except (MailfilterError, OSError) as error:
        log.error("kept the old config: %s", describe(error))
        return settings, workers
    _stop(workers)
    log.setLevel(fresh.log_level.upper())
    log.info("reloaded %s", fresh.path)
    return fresh, _start(fresh, usable)
