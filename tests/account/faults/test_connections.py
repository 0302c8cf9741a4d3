"""The running daemon catches up after any trouble on the line, without spinning."""

import itertools
import signal
import sys
import threading
import time

import pytest

from mailfilter.imap.errors import UnreachableError
from mailfilter.service.worker import pause_after
from tests.support.proxy import BODY_FETCH, hang_up
from tests.support.servers import Dovecot, wait_for

PRELUDE = """
import signal, time
from unittest.mock import patch
from mailfilter.cli.main import main
from mailfilter.imap import wire
from mailfilter.service import worker
"""
SHORT_TIMEOUTS = """
patch.multiple(wire, CONNECT_SECONDS=1, SILENCE_SECONDS=1, ANSWER_SECONDS=1).start()
patch.multiple(worker, FIRST_PAUSE_SECONDS=0.1).start()
"""
# After real sleep, too, the wall clock has jumped and the monotonic one has not.
HOUR_OF_SLEEP = """
signal.signal(signal.SIGCONT, lambda *_, real=time.time: setattr(time, "time", lambda: real() + 3600))
"""


def start_patched(owner, *patches):
    return owner.start_daemon(command=[sys.executable, "-c", "\n".join([PRELUDE, *patches, "main()"])])


def first_retry(seconds):
    return f"patch.multiple(worker, FIRST_PAUSE_SECONDS={seconds}).start()"


def assert_sorts(owner):
    owner.wait_until_in(owner.put(owner.letters.blocked()), "Junk")


@pytest.fixture
def owner(owner):
    owner.configure(poll_seconds=3600)  # so that no poll hides a missed wake-up
    return owner


def test_a_server_restart(proxied):
    with Dovecot() as server:
        owner = proxied(server=server, poll_seconds=3600)
        daemon = owner.start_daemon()
        assert_sorts(owner)
        owner.imap.logout()
        server.stop()
        owner.proxy.hang_up()  # Dovecot would let the open session linger for 15 s
        wait_for(lambda: "connect" in owner.problem())
        assert server.start()
        owner.connect()
        assert_sorts(owner)
        wait_for(lambda: owner.status()["healthy"])
        assert daemon.stop() == 0


def test_a_connection_closed_during_idle(owner, proxy):
    owner.start_daemon()
    wait_for(proxy.is_idling)
    proxy.hang_up()
    assert_sorts(owner)


@pytest.mark.parametrize("command", ["GREETING", "LOGIN|AUTHENTICATE", BODY_FETCH, "UID MOVE"])
def test_a_connection_that_goes_silent(owner, proxy, letters, command):
    proxy.before(command, proxy.go_silent)
    spam = owner.put(letters.blocked())
    start_patched(owner, SHORT_TIMEOUTS)
    owner.wait_until_in(spam, "Junk")
    wait_for(proxy.is_idling)
    assert owner.tally() == {
        "corrections": {"spam": 0, "ham": 0},
        "lessons": {"spam": 0, "ham": 0},
        "moved": 1,
    }


def test_a_laptop_wakes_to_a_dead_connection(owner, proxy, letters):
    daemon = start_patched(owner, SHORT_TIMEOUTS, HOUR_OF_SLEEP)
    wait_for(proxy.is_idling)
    daemon.send_signal(signal.SIGSTOP)
    proxy.go_silent()
    spam = owner.put(letters.blocked())
    daemon.send_signal(signal.SIGCONT)
    owner.wait_until_in(spam, "Junk")


def test_a_connection_that_goes_silent_in_idle(owner, proxy):
    owner.configure(poll_seconds=1)
    start_patched(owner, SHORT_TIMEOUTS)
    wait_for(proxy.is_idling)
    proxy.go_silent()
    assert_sorts(owner)


def test_mail_that_arrives_during_a_pass(owner, proxy, letters):
    late = letters.blocked()
    owner.put(letters.blocked())
    arrival = proxy.after("UID MOVE", lambda: owner.put(late))
    owner.start_daemon()
    wait_for(lambda: arrival.hits and len(proxy.sent("UID MOVE")) == 2)
    owner.wait_until_in(late, "Junk")


def scripted_idle(*packets, action=lambda: None):
    """A rule that plays the server's side of IDLE from a script."""

    def rule(command, _):
        action()
        for packet in packets:
            command.link.client.send(packet)
            time.sleep(0.05)
        assert command.link.client.line().upper() == b"DONE\r\n"
        return command.answer("OK done")

    return rule


@pytest.mark.parametrize(
    "packets",
    [
        [b"+ idling\r\n* 1 EXISTS\r\n"],
        [b"* 1 EXISTS\r\n+ idling\r\n"],
        [b"+ idling\r\n", b"* 1 EXI", b"STS\r\n"],
    ],
    ids=["with the go-ahead", "before the go-ahead", "in two packets"],
)
def test_news_at_the_start_of_idle_is_not_missed(owner, proxy, letters, packets):
    spam = letters.blocked()
    proxy.on("IDLE", scripted_idle(*packets, action=lambda: owner.put(spam)))
    owner.start_daemon()
    wait_for(lambda: proxy.sent("UID MOVE"))
    owner.wait_until_in(spam, "Junk")


def test_a_pass_follows_an_idle_that_reported_nothing(owner, proxy, letters):
    proxy.on("IDLE", scripted_idle(b"+ idling\r\n"), times=None)
    owner.configure(poll_seconds=0.3)
    owner.start_daemon()
    wait_for(lambda: proxy.sent("IDLE"))
    assert_sorts(owner)


def end_idle_early(command, _):
    return [b"+ idling\r\n", *command.answer("OK that is enough")]


def refuse_idle(command, _):
    return command.answer("NO not now")


@pytest.mark.parametrize("rule", [end_idle_early, refuse_idle, hang_up])
def test_idle_that_always_ends_at_once_causes_no_busy_loop(owner, proxy, rule):
    owner.configure(poll_seconds=1)
    proxy.on("IDLE", rule, times=None)
    owner.start_daemon()
    wait_for(lambda: proxy.sent("IDLE"))
    start = time.monotonic()
    assert_sorts(owner)
    assert_sorts(owner)
    assert len(proxy.sent("IDLE")) <= 4 + 2 * (time.monotonic() - start)


def test_retries_back_off(owner, proxy):
    attempts = []
    proxy.on("GREETING", lambda *_: hang_up(attempts.append(time.monotonic())), times=6)
    start_patched(owner, first_retry(0.05))
    assert_sorts(owner)
    pauses = [later - earlier for earlier, later in itertools.pairwise(attempts)]
    assert [pause >= 0.05 * 2**number for number, pause in enumerate(pauses)] == [True] * 5


def test_pauses_are_jittered_and_bounded():
    pauses = {pause_after(UnreachableError("down"), 1000) for _ in range(20)}
    assert len(pauses) > 1
    assert max(pauses) <= 150


def test_a_wrong_password_is_not_tried_again_soon(owner, proxy):
    owner.configure(account={"password": "not-the-password"}, poll_seconds=0.05)
    proxy.commands.clear()
    daemon = start_patched(owner, first_retry(0.01))
    wait_for(lambda: "password" in owner.problem())
    time.sleep(1)
    assert (len(proxy.sent("LOGIN|AUTHENTICATE")), owner.status()["healthy"]) == (1, False)

    owner.configure(account={"password": owner.password})
    daemon.send_signal(signal.SIGHUP)
    assert_sorts(owner)


def refuse_for_now(command, _):
    return command.answer("NO [UNAVAILABLE] Temporary authentication failure.")


@pytest.mark.parametrize("rule", [hang_up, refuse_for_now])
def test_a_login_cut_short_is_no_wrong_password(owner, proxy, rule):
    proxy.on("LOGIN|AUTHENTICATE", rule)
    owner.start_daemon()
    assert_sorts(owner)


@pytest.mark.parametrize("command", ["GREETING", "IDLE", "UID MOVE"])
def test_sigterm_while_the_server_says_nothing(owner, proxy, letters, command):
    spam, is_stuck = owner.put(letters.blocked()), threading.Event()
    proxy.before(command, lambda: (proxy.go_silent(), is_stuck.set()))
    daemon = owner.start_daemon()
    wait_for(is_stuck.is_set)
    assert daemon.stop(5) == 0
    owner.run_once()
    assert (owner.where(spam), owner.corrections()) == (["Junk"], (0, 0))


def test_sigterm_in_idle(owner, proxy):
    daemon = owner.start_daemon()
    wait_for(proxy.is_idling)
    assert daemon.stop(5) == 0
    assert "Traceback" not in daemon.log()


def test_sigterm_while_waiting_to_retry(owner, proxy):
    proxy.on("GREETING", hang_up, times=None)
    daemon = start_patched(owner, first_retry(600))
    wait_for(lambda: "connect" in owner.problem())
    assert daemon.stop(5) == 0
