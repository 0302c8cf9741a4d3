"""`alert_command` under `run --once` and the daemon, on a real server."""

import os
import select
import signal
import time

import pytest

from mailfilter.app.notes import alerts
from tests.support.letters import BLOCKED
from tests.support.servers import free_ports, wait_for


@pytest.fixture
def told(owner, monkeypatch):
    """Gives the first line of each alert so far."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(owner.folder / "cache"))
    owner.configure(alert_command="cat >> told", block=[BLOCKED], poll_seconds=0.2)
    (owner.folder / "told").touch()
    return lambda: (owner.folder / "told").read_text().splitlines()[::2]


def test_a_refused_login_is_told_once_and_so_is_its_end(owner, told):
    owner.run_once()
    owner.configure(account={"password": "wrong-horse"})
    for _ in range(2):
        owner.run_once(exit_code=1)
    text = (owner.folder / "told").read_text()
    assert owner.user in text and "app password" in text and "wrong-horse" not in text
    owner.configure(account={"password": owner.password})
    for _ in range(2):
        owner.run_once()
    assert ["stopped" in line for line in told()] == [True, False]


def test_a_server_that_is_down_is_told_after_half_an_hour(owner, told, monkeypatch):
    owner.configure(account={"port": free_ports(1)[0]})
    clock = time.time
    for minutes, count in ((0, 0), (25, 0), (31, 1), (60, 1)):
        monkeypatch.setattr(alerts.time, "time", lambda ahead=60 * minutes: clock() + ahead)
        owner.run_once(exit_code=1)
        assert len(told()) == count


def test_a_missing_folder_is_told_while_sorting_goes_on(owner, told):
    owner.configure(account={"folders": {"watch": ["Gone"]}})
    owner.imap.create_folder("Gone")
    owner.run_once()
    owner.imap.delete_folder("Gone")
    owner.junk()
    assert told() == [f"mailfilter is sorting {owner.user}, but has a problem."]


@pytest.mark.parametrize("daemon", [False, True])
@pytest.mark.parametrize("broken", ["lock", "database"])
def test_a_state_that_cannot_be_used_is_told(owner, told, broken, daemon):
    owner.run_once()
    if broken == "lock":
        (owner.state_dir / "daemon.lock").unlink()
        (owner.state_dir / "daemon.lock").mkdir()
    else:
        owner.state_file("state.db").write_bytes(b"not a database" * 100)
    for _ in range(2):
        assert (owner.start_daemon().wait(60) if daemon else owner.run_once(exit_code=1).exit_code) == 1
    assert wait_for(told) == [f"mailfilter has stopped sorting {owner.user}."]


def test_the_daemon_remembers_over_a_restart_and_sorts_while_the_command_hangs(owner, told, letters):
    owner.configure(account={"password": "wrong-horse"})
    daemon = owner.start_daemon()
    wait_for(told)
    assert daemon.stop() == 0
    hangs = "cat >> told; while test -s told; do sleep 0.1; done; touch ended"
    owner.configure(account={"password": owner.password}, alert_command=hangs)
    owner.start_daemon()
    wait_for(lambda: len(told()) == 2)
    owner.wait_until_in(owner.put(letters.blocked()), "Junk")
    assert "recovered" in told()[1] and not (owner.folder / "ended").exists()
    (owner.folder / "told").write_text("")
    wait_for((owner.folder / "ended").exists)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("key", ["alert_command", "password_command"])
def test_a_command_that_hangs_ends_with_the_daemon_and_so_do_its_children(owner, told, key, ending):
    os.mkfifo(pipe := owner.folder / "pipe")
    hanging = "(echo started; sleep 100 & sleep 100) > pipe"
    if key == "alert_command":
        owner.configure(alert_command=hanging, account={"password": None, "password_command": "exit 127"})
    else:
        owner.configure(account={"password": None, "password_command": hanging})
    daemon = owner.start_daemon()
    with pipe.open("rb", buffering=0) as output:
        assert output.readline() == b"started\n"
        daemon.send_signal(ending)
        daemon.wait(10)
        assert select.select([output], [], [], 10)[0], "a process still holds the pipe open"


def test_a_detached_start_that_fails_lets_its_alert_finish(owner, told):
    owner.configure(
        alert_command="sleep 3; cat >> told", account={"password": None, "password_command": "exit 127"}
    )
    assert owner.start_daemon("--detach").wait(30) != 0
    assert told() == [f"mailfilter has stopped sorting {owner.user}."]
