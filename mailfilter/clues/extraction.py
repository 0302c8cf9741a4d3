"""Turn batches of raw mail into features, with a second process on another core when there are many.

Not multiprocessing: forking a daemon's threads is unsafe, and spawning leaves a tracker process behind.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize
from mailfilter.domain.lesson import Features
from mailfilter.mail.batches import each_apart
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import read_many

BULK_MESSAGES = 800  # fewer do not repay starting a process
_OWN_SHARE = 0.3  # of a batch: this process also fetches and judges

Outcome = tuple[Envelope, Features] | str  # or the name of an error, whose text could quote mail
Begin = Callable[[list[bytes]], Callable[[], list[Outcome]]]

_one_helper = threading.Lock()  # for all accounts together


def read_batch(raws: list[bytes]) -> list[Outcome]:
    return [type(one).__name__ if isinstance(one, Exception) else one for one in each_apart(_read, raws)]


def _read(raws: list[bytes]) -> list[tuple[Envelope, Features]]:
    return [(message.envelope, extract(tokenize(message))) for message in read_many(raws)]


@contextmanager
def extractor(message_count: int) -> Iterator[Begin]:
    """Yield a function that begins on a batch and returns how to finish it. Finish one before the next."""
    if message_count < BULK_MESSAGES or os.cpu_count() == 1 or not _one_helper.acquire(blocking=False):
        yield _without_helper
        return
    helper = None
    try:
        with suppress(OSError):  # short of memory or of processes
            helper = _Helper()
        yield helper.begin if helper else _without_helper
    finally:
        if helper:
            helper.end()
        _one_helper.release()


def _without_helper(raws: list[bytes]) -> Callable[[], list[Outcome]]:
    return lambda: read_batch(raws)


class _Helper:
    """If it dies, its batches are read here."""

    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self._to, self._from = self._process.stdin, self._process.stdout
        self._is_starting = True

    def begin(self, raws: list[bytes]) -> Callable[[], list[Outcome]]:
        if self._is_starting:  # it needs about as long to load as we do for one batch
            self._is_starting = False
            return _without_helper(raws)
        cut = int(len(raws) * _OWN_SHARE)
        with suppress(OSError):
            pickle.dump(raws[cut:], self._to)
            self._to.flush()
        return lambda: read_batch(raws[:cut]) + self._finish(raws[cut:])

    def _finish(self, raws: list[bytes]) -> list[Outcome]:
        try:
            outcomes: list[Outcome] = pickle.load(self._from)
        except (EOFError, pickle.UnpicklingError):
            return read_batch(raws)
        return outcomes

    def end(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes and reaps it
            pass


if __name__ == "__main__":
    with suppress(EOFError):  # the daemon is gone
        while True:
            pickle.dump(read_batch(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
