"""Signal the daemon that holds a state folder. Its lock names it, so a stale pid is never signalled."""

import os
import signal
import time
from pathlib import Path

from mailfilter.errors import MailfilterError
from mailfilter.locks import running_pid

STOP_SECONDS = 15


def reload_daemon(state_dir: Path) -> int | None:
    return _send(state_dir, signal.SIGHUP)


def stop_daemon(state_dir: Path) -> int | None:
    pid = _send(state_dir, signal.SIGTERM)
    deadline = time.monotonic() + STOP_SECONDS
    while pid and running_pid(state_dir) == pid:
        if time.monotonic() > deadline:
            raise MailfilterError(
                f"mailfilter has not ended after {STOP_SECONDS} s. `kill -9 {pid}` ends it safely."
            )
        time.sleep(0.05)
    return pid


def _send(state_dir: Path, number: signal.Signals) -> int | None:
    if not (pid := running_pid(state_dir)):
        return None
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return None
    except PermissionError:
        raise MailfilterError(
            f"mailfilter (pid {pid}) runs as another user. Run this as that user."
        ) from None
    return pid
