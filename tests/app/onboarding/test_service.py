"""`service` and `completion`, against stand-ins for systemctl and launchctl."""

import os
import plistlib
import re
import shlex
import subprocess
from types import SimpleNamespace

import pytest

from mailfilter.app.background import managers
from tests.support.owner import MAILFILTER


@pytest.fixture
def unit(home):
    return home / ".config/systemd/user/mailfilter.service"


@pytest.fixture
def launchctl_calls(systemctl, monkeypatch):
    monkeypatch.setattr(managers, "sys", SimpleNamespace(platform="darwin"))
    program = systemctl.folder / "launchctl"
    program.write_text('#!/bin/sh\necho "$*" >> "$0.calls"\n')
    program.chmod(0o755)
    return lambda: program.with_suffix(".calls").read_text().splitlines()


def test_on_macos_it_is_a_launchd_agent(owner, cli, home, launchctl_calls):
    file, domain = home / "Library/LaunchAgents/local.mailfilter.plist", f"gui/{os.getuid()}"
    assert "systemd" not in owner.cli("service", "install").output
    assert launchctl_calls()[-1] == f"bootstrap {domain} {file}"
    agent = plistlib.loads(file.read_bytes())
    assert (agent["Label"], agent["RunAtLoad"]) == (file.stem, True)
    subprocess.run([*agent["ProgramArguments"], "--once"], cwd="/", check=True)
    assert list(owner.state_dir.glob("*/state.db"))
    cli("service", "uninstall")
    assert launchctl_calls()[-1] == f"bootout {domain}/local.mailfilter"
    assert not file.exists()


@pytest.mark.parametrize(("refusals", "exit_code"), [(6, 0), (1000, 1)])
def test_launchd_may_refuse_for_a_while(owner, systemctl, launchctl_calls, monkeypatch, refusals, exit_code):
    monkeypatch.setattr(managers, "time", SimpleNamespace(sleep=lambda _: None))
    with (systemctl.folder / "launchctl").open("a") as script:
        script.write(
            f'[ $1 != bootstrap ] || [ $(grep -c ^bootstrap "$0.calls") -gt {refusals} ] || exit 5\n'
        )
    owner.cli("service", "install", exit_code=exit_code)
    tries = sum(call.startswith("bootstrap") for call in launchctl_calls())
    assert tries == min(refusals + 1, managers.BOOTSTRAP_TRIES)


def set_up(cli, owner):
    server = ["--host", owner.account["host"], "--port", owner.server.port, "--ca-file", owner.server.ca_file]
    return cli(
        "setup", "--address", owner.user, *server, "--no-backtest", "--yes", input=f"{owner.password}\n"
    )


def test_on_macos_setup_starts_the_agent(owner, cli, launchctl_calls):
    assert "The service is started" in set_up(cli, owner)
    assert launchctl_calls()[-1].startswith("bootstrap ")


def test_in_a_container_setup_starts_nothing(owner, cli, home, monkeypatch):
    monkeypatch.setenv("MAILFILTER_CONTAINER", "1")
    assert "start the container" in set_up(cli, owner)
    assert not list(home.rglob("daemon.lock"))


def test_install_writes_a_unit_that_runs_this_installation(owner, systemctl, unit):
    systemctl.fail("stop")
    assert "loginctl enable-linger" in owner.cli("service", "install").output
    assert [call.split()[1] for call in systemctl.calls()][-3:] == [
        "daemon-reload",
        "enable",
        "restart",
    ]
    command = shlex.split(re.search("ExecStart=(.*)", unit.read_text())[1])
    subprocess.run([*command, "--once"], cwd="/", env={"PYTHONDONTWRITEBYTECODE": "1"}, check=True)
    assert list(owner.state_dir.glob("*/state.db"))


def test_install_carries_over_where_the_state_is(owner, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "/my state")
    assert 'Environment="XDG_STATE_HOME=/my state"' in owner.cli("service", "install", "--print").output


def test_install_keeps_an_edited_unit_and_reports_a_failed_start(owner, systemctl, unit):
    unit.parent.mkdir(parents=True)
    unit.write_text("mine")
    systemctl.fail("restart")
    assert "restart did not work" in owner.cli("service", "install", exit_code=1).output
    assert unit.with_suffix(".service.old").read_text() == "mine"


def test_install_without_systemd_says_that_nothing_runs(owner):
    assert re.search("(?s)not started.*run --detach", owner.cli("service", "install", exit_code=1).output)


def test_uninstall(owner, cli, systemctl, unit):
    systemctl.fail()
    owner.cli("service", "install")
    cli("service", "uninstall")
    assert not unit.exists()
    assert "--user disable --now mailfilter.service" in systemctl.calls()


def test_completion_in_bash(cli, systemctl):
    program = systemctl.folder / "mailfilter"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(MAILFILTER)} "$@"\n')
    program.chmod(0o755)
    typing = "COMP_WORDS=(mailfilter setup --prov); COMP_CWORD=2; _mailfilter_completion mailfilter"
    script = f"{cli('completion', 'bash')}\n{typing}; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--provider\n"
