"""Where a user's files go, and how they are locked and written: privately, and never by half."""

import fcntl
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

from mailfilter.errors import MailfilterError

LOCK_NAME = "daemon.lock"


def make_private_folder(path: Path) -> None:
    """A folder that is shared or already in use, such as a home or /tmp, keeps its mode."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = path.stat()
    is_ours = status.st_uid == os.geteuid() and not status.st_mode & stat.S_ISVTX
    is_open_to_others = status.st_mode & 0o077
    if is_open_to_others and is_ours and not any(path.iterdir()):
        path.chmod(0o700)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for other processes and threads that hold `path`. The lock dies with its holder."""
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a private file that takes the place of `path` once it is whole and on disk."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def xdg_folder(variable: str, default: str) -> Path:
    """The folder that an XDG variable names, or else `default` in the home. A relative one does not count."""
    chosen = Path(os.environ.get(variable, ""))
    return chosen if chosen.is_absolute() else Path.home() / default


def default_config_path() -> Path:
    return xdg_folder("XDG_CONFIG_HOME", ".config") / "mailfilter" / "config.yaml"


@contextmanager
def sole_daemon(state_dir: Path) -> Iterator[None]:
    """One daemon to a state folder. The lock cannot go stale."""
    make_private_folder(state_dir)
    descriptor = os.open(state_dir / LOCK_NAME, os.O_CREAT | os.O_RDWR, 0o600)
    with os.fdopen(descriptor, "r+b", buffering=0) as file:
        if not _take_daemon_lock(descriptor):
            raise MailfilterError(
                f"mailfilter is already running on {state_dir} (process {running_pid(state_dir)}). "
                "Two would take each other's moves for yours. To end it, run mailfilter stop."
            )
        file.write(b"%-20d\n" % os.getpid())  # in place, which works on a full disk too
        yield


def _take_daemon_lock(descriptor: int) -> bool:
    """Try several times, since `running_pid` holds the lock for an instant."""
    for _ in range(10):
        if _try_lock(descriptor, fcntl.LOCK_EX):
            return True
        time.sleep(0.05)
    return False


def running_pid(state_dir: Path) -> int | None:
    """The process of the daemon that holds this state folder, if one does."""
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


def write_whole(path: Path, content: bytes) -> Path:
    with replacing(path) as file:
        file.write(content)
    return path
