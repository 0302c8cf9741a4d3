"""The service manager of a user's session: systemd on Linux, launchd on macOS."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from mailfilter.children import program
from mailfilter.errors import MailfilterError
from mailfilter.files import xdg_folder

UNIT = "mailfilter.service"
LABEL = "local.mailfilter"
BOOTSTRAP_TRIES = 30  # a second apart: launchd refuses while the agent that was booted out is still ending


class Systemd:
    name = "systemd"
    start_command = "systemctl --user enable --now mailfilter"
    log_command = "journalctl --user -u mailfilter"

    def __init__(self) -> None:
        configs = xdg_folder("XDG_CONFIG_HOME", ".config")
        self.path = configs / "systemd" / "user" / UNIT
        self.variables_advice = f"Put NAME=password in {configs / 'mailfilter' / 'environment'} (mode 600)."

    def render(self, command: Sequence[str], environment: Mapping[str, str]) -> str:
        if re.search(r"[\"'\\$\x00-\x1f]", command[0]):  # systemd takes these only in an argument
            command = ["/usr/bin/env", *command]
        lines = ["Environment=" + _quote(f"{name}={value}") for name, value in environment.items()]
        words = [_quote(word.replace("$", "$$")) for word in command]
        lines.append("ExecStart=" + " ".join(words))
        template = Path(__file__).with_name(UNIT).read_text()
        unit = re.sub(r"(?m)^Environment=.*\n", "", template)
        return re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), unit)

    def is_reachable(self) -> bool:
        """False with no systemd, and also in containers and after `su`."""
        return _run("systemctl", "--user", "show-environment").returncode == 0

    def stop(self) -> None:
        _run("systemctl", "--user", "stop", UNIT)

    def start(self) -> None:
        for arguments in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
            _require("systemctl", "--user", *arguments, log_command=self.log_command)

    def remove(self) -> None:
        if self.is_reachable():
            _require("systemctl", "--user", "disable", "--now", UNIT, log_command=self.log_command)
        (self.path.parent / "default.target.wants" / UNIT).unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
        _run("systemctl", "--user", "daemon-reload")

    def logout_advice(self) -> str:
        linger = _run("loginctl", "show-user", str(os.getuid()), "--property=Linger", "--value")
        if linger.stdout == "yes\n":
            return ""
        return "systemd stops your services when you log out. To keep filtering, run: loginctl enable-linger"


class Launchd:
    """An agent, as launchd.plist(5) and launchctl(1) describe it."""

    name = "launchd"
    variables_advice = "Use password_file or password_keyring instead."

    def __init__(self) -> None:
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._log = Path.home() / "Library" / "Logs" / "mailfilter.log"
        self._domain = f"gui/{os.getuid()}"
        self.start_command = shlex.join(["launchctl", "bootstrap", self._domain, str(self.path)])
        self.log_command = shlex.join(["tail", str(self._log)])

    def render(self, command: Sequence[str], environment: Mapping[str, str]) -> str:
        agent = {
            "Label": LABEL,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(environment),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},  # so that `mailfilter stop` lasts
            "ThrottleInterval": 30,
            "ExitTimeOut": 15,
            "Umask": 0o077,
            "HardResourceLimits": {"Core": 0},
            "StandardErrorPath": str(self._log),
        }
        return plistlib.dumps(agent).decode()

    def is_reachable(self) -> bool:
        """False over SSH while nobody is logged in at the screen."""
        return _run("launchctl", "print", self._domain).returncode == 0

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{LABEL}")

    def start(self) -> None:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        _require("launchctl", "enable", f"{self._domain}/{LABEL}", log_command=self.log_command)
        _require(*shlex.split(self.start_command), log_command=self.log_command, tries=BOOTSTRAP_TRIES)

    def remove(self) -> None:
        self.stop()
        self.path.unlink(missing_ok=True)

    def logout_advice(self) -> str:
        return "It filters while you are logged in and the Mac is awake."


def user_manager() -> Systemd | Launchd:
    return Launchd() if sys.platform == "darwin" else Systemd()


def _quote(word: str) -> str:
    """One word, as systemd.syntax(7) reads it, with no specifier in it."""
    if re.fullmatch(r"[\w/.:=@+-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'[\\"\x00-\x1f\x7f]', lambda match: f"\\x{ord(match[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        with program(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            output, errors = process.communicate()
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, 127, "", "it is not installed")
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _require(*command: str, log_command: str, tries: int = 1) -> None:
    """Run a command that must succeed, within so many tries."""
    result = _run(*command)
    for _ in range(tries - 1):
        if not result.returncode:
            break
        time.sleep(1)
        result = _run(*command)
    if result.returncode:
        raise MailfilterError(f"{shlex.join(command)} failed: {result.stderr.strip()}\nSee: {log_command}")
