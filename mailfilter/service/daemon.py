"""The main thread: one worker for each account, signals, and systemd's watchdog."""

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
from mailfilter.service.memory import share_one_heap
from mailfilter.service.once import in_charge
from mailfilter.service.worker import Worker
from mailfilter.store.database import StateError
from mailfilter.store.state import open_store

STOP_SECONDS = 2  # after that a worker is simply left behind, which loses nothing
STALL_SECONDS = 180  # longer than any time-out that a worker can be waiting on
LOGIN_SECONDS = 10

log = logging.getLogger("mailfilter")


def serve(
    settings: Settings, log_file: Path | None = None, on_ready: Callable[[], None] | None = None
) -> None:
    """Run until SIGTERM. With `on_ready`, someone waits to hear of a failed start, so log in first."""
    signals: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.put(received))
    start_logging(settings.log_level, log_file)
    share_one_heap()
    with in_charge(settings):
        workers = _start(_workers_for(settings))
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


def _workers_for(settings: Settings) -> list[Worker]:
    """An account whose state is damaged gets none. If that is true of all, it raises."""
    workers = []
    errors = []
    for account in settings.accounts:
        try:
            with open_store(settings.account_dir(account)) as store:
                store.db.check()
            workers.append(Worker(settings, account))
        except StateError as error:
            errors.append(error)
            Alerts(settings, account).report(error, wait=True)
    if not workers:
        raise errors[0]
    for problem in errors:
        log.error("%s", problem)
    return workers


def _start(workers: list[Worker]) -> list[Worker]:
    household = {worker.account.name: worker for worker in workers}
    for worker in workers:
        worker.household = household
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
    while time.monotonic() < deadline and signals.empty():
        if all(worker.has_tried.is_set() for worker in workers):
            break
        time.sleep(0.05)
    failures = [worker.failure for worker in workers if worker.failure and needs_the_owner(worker.failure)]
    if len(failures) == len(workers):
        for worker in workers:
            worker.alerts.finish()
        raise failures[0]


def _next_signal(signals: SimpleQueue[int], workers: list[Worker]) -> int:
    """Wait for a signal. Meanwhile feed systemd's watchdog, for as long as every worker makes progress."""
    watchdog_seconds = systemd.watchdog_seconds()
    wake_seconds = min(1, watchdog_seconds / 4) if watchdog_seconds else 1
    while True:
        if watchdog_seconds and all(_is_making_progress(worker) for worker in workers):
            systemd.notify("WATCHDOG=1")
        with suppress(Empty):  # a signal that lands on another thread is handled when this one wakes
            return signals.get(timeout=wake_seconds)


def _is_making_progress(worker: Worker) -> bool:
    return worker.is_alive() and time.monotonic() - worker.progressed_at < STALL_SECONDS


def _reload(settings: Settings, workers: list[Worker]) -> tuple[Settings, list[Worker]]:
    """The settings and workers to go on with, which are the old ones if the new config has a fault."""
    try:
        fresh = load_settings(settings.path)
        if fresh.state_dir != settings.state_dir:
            raise MailfilterError("A new state_dir needs a restart.")
        load_starter(fresh)
        fresh_workers = _workers_for(fresh)
    except (MailfilterError, OSError) as error:
        log.error("kept the old config: %s", describe(error))
        return settings, workers
    _stop(workers)
    log.setLevel(fresh.log_level.upper())
    log.info("reloaded %s", fresh.path)
    return fresh, _start(fresh_workers)
