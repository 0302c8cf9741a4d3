"""One daemon to a state folder, and one pass at a time to an account. The locks cannot go stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from mailfilter.errors import MailfilterError
from mailfilter.files import locked, make_private_folder

LOCK_NAME = "daemon.lock"


@contextmanager
def sole_daemon(state_dir: Path) -> Iterator[None]:
    make_private_folder(state_dir)
    with os.fdopen(os.open(state_dir / LOCK_NAME, os.O_CREAT | os.O_RDWR, 0o600), "r+b", buffering=0) as file:
        for _ in range(10):  # `running_pid` holds the lock for an instant
            if _try_lock(file.fileno(), fcntl.LOCK_EX):
                break
            time.sleep(0.05)
        else:
            raise MailfilterError(
                f"mailfilter is already running on {state_dir} (process {running_pid(state_dir)}). "
                "Two would take each other's moves for yours. To end it, run mailfilter stop."
            )
        file.write(b"%-20d\n" % os.getpid())  # in place, which works on a full disk too
        yield


def running_pid(state_dir: Path) -> int | None:
    try:
        file = (state_dir / LOCK_NAME).open("rb")
    except FileNotFoundError:
        return None
    with file:
        if _try_lock(file.fileno(), fcntl.LOCK_SH):
            return None
        pid = file.readline().strip()
        return int(pid) if pid.isdigit() else None


def sole_pass(account_dir: Path) -> AbstractContextManager[None]:
    """Lets a command such as `undo` work on an account between two of the daemon's passes."""
    return locked(account_dir / "pass.lock")


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
