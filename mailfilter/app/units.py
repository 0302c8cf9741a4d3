"""Write the systemd user unit for this installation, and drive systemctl."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from mailfilter.config import Settings
from mailfilter.errors import MailfilterError
from mailfilter.paths import xdg_folder

UNIT = "mailfilter.service"
TEMPLATE = """\
# A user unit. `mailfilter service install` writes it with the right paths.
# Keep your own changes in a drop-in: systemctl --user edit mailfilter

[Unit]
Description=mailfilter spam filter

[Service]
Type=notify
{environment}EnvironmentFile=-%E/mailfilter/environment
ExecStart={command}
ExecReload=/bin/sh -c 'kill -HUP $MAINPID'
WatchdogSec=600
Restart=on-failure
RestartSec=30
# 78 is a mistake in the config, which no restart mends.
RestartPreventExitStatus=78
TimeoutStopSec=15
KillMode=mixed
SyslogIdentifier=mailfilter
UMask=0077
# A core dump would hold passwords and mail.
LimitCORE=0
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


def unit_path() -> Path:
    return xdg_folder("XDG_CONFIG_HOME", ".config") / "systemd" / "user" / UNIT


def own_command() -> list[str]:
    """How to start this very installation, whatever the PATH and the working folder."""
    script = Path(sys.argv[0]).absolute()
    if script.name == "mailfilter" and script.is_file() and os.access(script, os.X_OK):
        return [str(script)]
    return [sys.executable, "-P", "-m", "mailfilter"]


def unit_for(settings: Settings) -> str:
    # The service must find the same state and the same password program as this shell does.
    carried = ["XDG_STATE_HOME"] + ["PATH"] * any(account.password_command for account in settings.accounts)
    environment = {name: os.environ[name] for name in carried if os.environ.get(name)}
    return render([*own_command(), "run", "--config", str(settings.path)], environment)


def render(command: Sequence[str], environment: Mapping[str, str]) -> str:
    if re.search(r"[\"'\\$\x00-\x1f]", command[0]):  # systemd takes these only in an argument
        command = ["/usr/bin/env", *command]
    return TEMPLATE.format(
        command=" ".join(_quote(word.replace("$", "$$")) for word in command),
        environment="".join(
            f"Environment={_quote(f'{key}={value}')}\n" for key, value in environment.items()
        ),
    )


def _quote(word: str) -> str:
    """One word, as systemd.syntax(7) reads it, with no specifier in it."""
    if re.fullmatch(r"[\w/.:=@+-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'[\\"\x00-\x1f\x7f]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


def has_user_manager() -> bool:
    """False with no systemd, and also in containers and after `su`, where systemctl cannot reach it."""
    return bool(shutil.which("systemctl")) and _run("systemctl", "--user", "show-environment").returncode == 0


def is_active() -> bool:
    return _run("systemctl", "--user", "is-active", UNIT).returncode == 0


def systemctl(*arguments: str) -> None:
    if (result := _run("systemctl", "--user", *arguments)).returncode:
        raise MailfilterError(
            f"systemctl --user {' '.join(arguments)} failed: {result.stderr.strip()}\n"
            "To see why: journalctl --user -u mailfilter -e"
        )


def lingers() -> bool:
    """Whether this user's services run while the user is logged out."""
    query = ("loginctl", "show-user", str(os.getuid()), "--property=Linger", "--value")
    return bool(shutil.which("loginctl")) and _run(*query).stdout.strip() == "yes"
