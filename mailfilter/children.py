"""Call functions and run programs in child processes that can be killed, and that end with their parent.

Not multiprocessing.Process: it forks a daemon's threads, which is unsafe, or leaves a tracker process behind.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any, NoReturn, Self

from mailfilter.errors import MailfilterError
from mailfilter.logs import describe

# Leads a program's process group, and kills it when its input ends: at our death, even by SIGKILL.
_GUARD = "read _; kill -s KILL 0"


class ChildError(MailfilterError):
    """The child failed, died or overran. The text quotes no mail."""


class Child:
    """Each `finish` gives the result of the oldest unfinished `begin`. Leaving `with` ends the process."""

    def __init__(self, *, may_fork: bool = False) -> None:
        """A fork starts at once, with all that is loaded. It must not use its parent's database or server."""
        self._ending = threading.Lock()
        try:
            self._line, theirs = Pipe()
            with theirs:
                is_safe = may_fork and sys.platform == "linux" and threading.active_count() == 1
                self._pid = _fork(self._line, theirs) if is_safe else _spawn(theirs)
        except OSError as error:
            raise ChildError(f"A worker process could not be started: {error.strerror}.") from None

    def begin(self, function: Callable[..., object], *arguments: object) -> None:
        """The function must be importable, and its arguments and result picklable."""
        with suppress(OSError):  # `finish` tells of a death
            self._line.send((function, arguments))

    def finish(self, seconds: float | None = None) -> Any:
        try:
            if not self._line.poll(seconds):
                self.kill()
                raise ChildError("A worker process took too long.")
            problem, result = self._line.recv()
        except (OSError, EOFError):
            raise ChildError("A worker process was killed, most likely for lack of memory.") from None
        if problem:
            raise ChildError(problem)
        return result

    def kill(self) -> None:
        """From any thread, and as often as wanted."""
        with self._ending, suppress(OSError):
            pid = self._pid
            if pid:
                self._pid = 0
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._line.close()


@contextmanager
def program(command: str | Sequence[str], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """Popen, with a string run by the shell. An error in the block, or our death, kills all it started."""
    options = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL) | options
    options["shell"] = isinstance(command, str)
    with subprocess.Popen(_GUARD, shell=True, stdin=subprocess.PIPE, process_group=0) as guard:
        with subprocess.Popen(command, process_group=guard.pid, **options) as process:
            try:
                yield process
            except BaseException:
                with suppress(OSError):
                    os.killpg(guard.pid, signal.SIGKILL)
                raise
        guard.kill()  # what a finished program left behind on purpose, such as a password agent, stays


def _spawn(theirs: Connection) -> int:
    command = [sys.executable, "-P", "-m", __name__]
    as_input = (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)
    # In a group of its own, it leaves Ctrl-C to the parent.
    return os.posix_spawn(command[0], command, os.environ, file_actions=[as_input], setpgroup=0)


def _fork(ours: Connection, theirs: Connection) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setpgid(0, 0)
        ours.close()
        _serve(theirs)
    finally:
        os._exit(1)


def _serve(line: Connection) -> NoReturn:
    """The child's life: carry out each call that comes down the line, and send back its result."""
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(line.recv_bytes())
        finally:  # the parent is gone, even in the middle of a call
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    gc.freeze()
    gc.set_threshold(50_000)  # a batch of mail makes many objects and few cycles
    while True:
        try:
            function, arguments = pickle.loads(calls.get())
            line.send((None, function(*arguments)))
        except Exception as error:
            problem = "There is not enough memory." if type(error) is MemoryError else describe(error)
            with suppress(OSError):
                line.send((problem, None))


if __name__ == "__main__":
    _serve(Connection(0))
