"""Put the daemon in the background where there is no systemd, and learn whether it started."""

import contextlib
import os
import select
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import daemon

from mailfilter.errors import MailfilterError
from mailfilter.files import make_private_folder
from mailfilter.logs import describe

START_SECONDS = 120
READY = "ready"

Serve = Callable[[Callable[[], None]], None]


def detach(log_file: Path, serve: Serve) -> int:
    """Run `serve(ready)` as a daemon and return its pid once it calls `ready`.

    python-daemon closes every open file, so `serve` must open its own: lock, database and sockets.
    """
    make_private_folder(log_file.parent)
    log = os.open(log_file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    reading, writing = os.pipe()
    sys.stdout.flush()
    sys.stderr.flush()
    # python-daemon ends the process that calls it, so a child calls it and we stay to hear the outcome.
    child = os.fork()
    if child == 0:
        _become_daemon(log, writing, serve)
    os.close(log)
    os.close(writing)
    os.waitpid(child, 0)
    return _await_daemon(reading, log_file)


def _await_daemon(descriptor: int, log_file: Path) -> int:
    """Return its pid. The daemon writes that to the pipe as a line, and then READY or its error."""
    with os.fdopen(descriptor, "rb", buffering=0) as pipe:
        pid = pipe.readline().strip()
        readable, _, _ = select.select([pipe], [], [], START_SECONDS)
        if not readable:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGTERM)
            raise MailfilterError(f"The daemon was not ready after {START_SECONDS} s. See {log_file}.")
        outcome = pipe.read(65536).decode(errors="replace")
    if outcome != READY:
        raise MailfilterError(outcome or f"The daemon ended as it started. See {log_file}.")
    return int(pid)


def _become_daemon(log: int, pipe: int, serve: Serve) -> NoReturn:
    launcher = os.fdopen(pipe, "wb", buffering=0)

    def report(outcome: str) -> None:
        with contextlib.suppress(BrokenPipeError), launcher:  # the launcher may have been interrupted
            launcher.write(outcome.encode(errors="replace"))

    try:
        output = os.fdopen(log, "a")
        context = daemon.DaemonContext(
            detach_process=True, umask=0o077, stdout=output, stderr=output, files_preserve=[pipe]
        )
        context.open()
        launcher.write(b"%d\n" % os.getpid())
        serve(lambda: report(READY))
        os._exit(0)
    except Exception as error:
        if not launcher.closed:
            report(describe(error))
        print(describe(error), file=sys.stderr, flush=True)
    finally:
        os._exit(1)  # never return into the launcher's code
