"""Install the daemon as a service of this user's session, and remove it."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from mailfilter.app.control import stop_daemon
from mailfilter.app.managers import user_manager
from mailfilter.config import Settings
from mailfilter.files import replacing


@dataclass(frozen=True, slots=True)
class Installation:
    path: Path
    earlier: Path | None  # where a different file of that name went
    is_started: bool
    stopped_pid: int | None  # of a daemon that ran outside the service manager
    advice: list[str]


def own_command() -> list[str]:
    """How to start this very installation, whatever the PATH and the working folder."""
    script = Path(sys.argv[0]).absolute()
    if script.name == "mailfilter" and script.is_file() and os.access(script, os.X_OK):
        return [str(script)]
    return [sys.executable, "-P", "-m", "mailfilter"]


def definition(settings: Settings) -> str:
    """The unit or the agent. It must find the same files and programs as this shell does."""
    runs_programs = settings.alert_command or any(account.password_command for account in settings.accounts)
    carried = ["XDG_STATE_HOME", "XDG_CACHE_HOME"] + ["PATH"] * bool(runs_programs)
    environment = {name: os.environ[name] for name in carried if os.environ.get(name)}
    return user_manager().render([*own_command(), "run", "--config", str(settings.path)], environment)


def install(settings: Settings, *, start: bool) -> Installation:
    manager, text = user_manager(), definition(settings).encode()
    path, earlier, stopped_pid = manager.path, None, None
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file() and path.read_bytes() != text:
        earlier = path.replace(path.with_name(f"{path.name}.old"))
    with replacing(path) as file:
        file.write(text)
    if is_started := start and manager.is_reachable():
        manager.stop()
        stopped_pid = stop_daemon(settings.state_dir)
        manager.start()
    advice = [manager.logout_advice()]
    if any(account.password_env for account in settings.accounts):
        advice.append(f"The service cannot see your shell's variables. {manager.variables_advice}")
    return Installation(path, earlier, is_started, stopped_pid, list(filter(None, advice)))


def uninstall() -> Path | None:
    """The file that was removed, if there was one."""
    manager = user_manager()
    if not manager.path.exists():
        return None
    manager.remove()
    return manager.path
