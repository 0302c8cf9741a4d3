"""Start, reload and stop the daemon, and install it as a service of this user's session."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from mailfilter.app.background.managers import user_manager
from mailfilter.children import program
from mailfilter.config import Settings
from mailfilter.errors import MailfilterError
from mailfilter.files import running_pid, write_whole

STOP_SECONDS = 15


def run_command(settings: Settings) -> list[str]:
    """How to start this very installation, whatever the PATH and the working folder."""
    script = Path(sys.argv[0]).absolute()
    arguments = ["run", "--config", str(settings.path)]
    if script.name == "mailfilter" and script.is_file() and os.access(script, os.X_OK):
        return [str(script), *arguments]
    return [sys.executable, "-P", "-m", "mailfilter", *arguments]


def start_detached(settings: Settings) -> int:
    """Return the exit status. A fork of this process would keep all that it has loaded in memory for good."""
    with program([*run_command(settings), "--detach"], stdout=None, stderr=None) as launcher:
        return launcher.wait()


def service_definition(settings: Settings) -> str:
    """The unit or the agent. It must find the same files and programs as this shell does."""
    runs_programs = settings.alert_command or any(account.password_command for account in settings.accounts)
    carried = ["XDG_STATE_HOME", "XDG_CACHE_HOME"]
    if runs_programs:
        carried.append("PATH")
    environment = {name: os.environ[name] for name in carried if os.environ.get(name)}
    return user_manager().render(run_command(settings), environment)


def install_service(settings: Settings, *, start: bool) -> Iterator[str]:
    """Yield a sentence for each thing done, and then any advice."""
    manager = user_manager()
    text = service_definition(settings).encode()
    path = manager.path
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file() and path.read_bytes() != text:
        backup = path.with_name(f"{path.name}.old")
        path.replace(backup)
        yield f"Kept the earlier one as {backup}"
    written = write_whole(path, text)
    yield f"Wrote {written}"
    if start:
        manager.stop()
        if pid := stop_daemon(settings.state_dir):
            yield f"Stopped the copy that was running (pid {pid})."
        manager.start()
        yield f"The service is started. Its log: {manager.log_command}"
    else:
        yield f"To start it: {manager.start_command}"
    yield manager.logout_advice()
    if any(account.password_env for account in settings.accounts):
        yield f"The service cannot see your shell's variables. {manager.variables_advice}"


def stop_daemon(state_dir: Path) -> int | None:
    """Wait until it has ended. Return its pid, or None if it was not running."""
    pid = signal_daemon(state_dir, signal.SIGTERM)
    deadline = time.monotonic() + STOP_SECONDS
    while pid and running_pid(state_dir) == pid:
        if time.monotonic() > deadline:
            raise MailfilterError(f"It has not ended after {STOP_SECONDS} s. `kill -9 {pid}` ends it safely.")
        time.sleep(0.05)
    return pid


def signal_daemon(state_dir: Path, number: signal.Signals = signal.SIGHUP) -> int | None:
    """By default it then reloads its config. Its lock names it, so a stale pid is never signalled."""
    pid = running_pid(state_dir)
    if not pid:
        return None
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return None
    except PermissionError:
        raise MailfilterError(f"mailfilter (pid {pid}) runs as another user. Run this as them.") from None
    return pid
