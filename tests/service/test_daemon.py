"""The daemon as systemd and `run --detach` see it."""

import os
import signal
import socket
import subprocess
import sys
import uuid

import pytest

from mailfilter.files import running_pid
from tests.support.owner import MAILFILTER
from tests.support.servers import wait_for


@pytest.fixture
def detach(owner):
    def run():
        command = [*MAILFILTER, "run", "--detach", "--config", owner.config.name]
        return subprocess.run(command, cwd=owner.folder, capture_output=True, text=True, timeout=60)

    yield run
    if pid := running_pid(owner.state_dir):
        os.kill(pid, signal.SIGKILL)


class NotifySocket:
    def __init__(self, name):
        self.socket, self.name = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM), name
        self.socket.bind(name.replace("@", "\0"))
        self.socket.settimeout(30)

    def expect(self, line):
        while line not in self.socket.recv(4096).decode().split("\n"):
            pass


@pytest.fixture
def systemd():
    listener = NotifySocket(f"@mailfilter-test-{uuid.uuid4().hex}")
    with listener.socket:
        yield listener


def test_readiness_watchdog_reload_and_stopping(owner, systemd):
    daemon = owner.start_daemon(env={"NOTIFY_SOCKET": systemd.name, "WATCHDOG_USEC": "2000000"})
    systemd.expect("READY=1")
    for _ in range(2):
        systemd.expect("WATCHDOG=1")
    daemon.send_signal(signal.SIGHUP)
    systemd.expect("RELOADING=1")
    systemd.expect("READY=1")
    assert daemon.stop() == 0
    systemd.expect("STOPPING=1")


def test_the_watchdog_is_silent_while_an_account_is_stuck(owner, systemd):
    os.mkfifo(pipe := owner.folder / "password")  # reading it hangs until we write
    owner.configure(account={"password": None, "password_file": str(pipe)})
    impatient = (
        "import mailfilter.service.daemon as d, mailfilter.cli.main as m; d.STALL_SECONDS = 1; m.main()"
    )
    environment = {"NOTIFY_SOCKET": systemd.name, "WATCHDOG_USEC": "400000"}
    owner.start_daemon(env=environment, command=[sys.executable, "-c", impatient])
    systemd.expect("READY=1")
    systemd.socket.settimeout(1)
    with pytest.raises(TimeoutError):
        for _ in range(50):
            systemd.expect("WATCHDOG=1")
    systemd.socket.settimeout(30)
    pipe.write_text(owner.password)
    systemd.expect("WATCHDOG=1")


def test_a_wrong_config_exits_with_the_status_that_systemd_does_not_restart(owner):
    owner.configure(budget="lots")
    assert owner.start_daemon().wait(30) == 78


def test_reload_takes_a_good_config_and_keeps_it_through_a_bad_one(owner, letters, systemd):
    owner.configure(poll_seconds=0.2)
    daemon = owner.start_daemon(env={"NOTIFY_SOCKET": systemd.name})
    systemd.expect("READY=1")
    owner.configure(block=["pest.example"])
    owner.cli("service", "reload")
    systemd.expect("READY=1")
    owner.wait_until_in(owner.put(letters.ham(sender="one@pest.example")), "Junk")

    owner.config.write_text(owner.config.read_text() + "blok: [\n")
    daemon.send_signal(signal.SIGHUP)
    systemd.expect("READY=1")
    assert f"{owner.config}, line" in daemon.log()
    owner.wait_until_in(owner.put(letters.ham(sender="two@pest.example")), "Junk")
    assert "Stopped" in owner.cli("stop").output
    assert daemon.wait(5) == 0


def test_detach_sorts_mail_until_it_is_stopped(owner, letters, detach):
    owner.configure(block=["pest.example"])
    assert detach().returncode == 0
    second = detach()
    assert second.returncode != 0 and str(running_pid(owner.state_dir)) in second.stderr
    owner.wait_until_in(owner.put(letters.ham(sender="one@pest.example")), "Junk")
    assert "Stopped" in owner.cli("stop").output
    assert "not running" in owner.cli("stop").output
    assert [path for path in owner.state_dir.rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    ("keys", "reason"),
    [({"prot": 1}, "`prot`"), ({"password": "wrong"}, "password"), ({"ca_file": None}, "certificate")],
)
def test_a_failed_start_exits_non_zero_with_its_reason(owner, detach, keys, reason):
    owner.configure(account=keys)
    result = detach()
    assert result.returncode != 0 and reason in result.stderr
    wait_for(lambda: not running_pid(owner.state_dir))


def test_a_stale_pid_blocks_nothing_and_is_never_signalled(owner, detach):
    assert detach().returncode == 0
    pid = running_pid(owner.state_dir)
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not running_pid(owner.state_dir))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        for file in [*owner.state_dir.glob("*.pid"), *owner.state_dir.glob("*.lock")]:
            file.write_text(f"{bystander.pid}\n")
        assert "not running" in owner.cli("stop").output
        assert detach().returncode == 0
        assert bystander.poll() is None
