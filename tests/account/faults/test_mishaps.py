"""Folders that refuse, a clock that leaps, and a state that cannot be written."""

import resource
import time
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from mailfilter.domain.decision import Decision
from tests.support.letters import DAY
from tests.support.owner import SEEN
from tests.support.providers import rewritten
from tests.support.proxy import hang_up
from tests.support.servers import wait_for


@contextmanager
def days_ahead(days):
    real = time.time
    with patch("time.time", lambda: real() + days * DAY):
        yield


@pytest.mark.parametrize("refused", ["(STATUS|EXAMINE|SELECT) .?Unsure", "CREATE"])
def test_an_unsure_folder_that_refuses_stops_no_sorting(proxied, letters, refused):
    owner = proxied()
    owner.file_history(ham=100, spam=50)
    owner.configure(account={"folders": {"unsure": "Unsure"}})
    owner.proxy.refuse(refused, "NO Permission denied", times=None)
    with patch("mailfilter.account.judge.judge.Judge.apply_rules", decided_as("unsure")):
        doubtful = owner.keep()
    owner.junk()
    assert (owner.where(doubtful), "Unsure" in owner.problem()) == (["INBOX"], True)


def decided_as(verdict):
    return lambda *_: Decision(verdict, 0.1, 1.0, None, 0.0, (), 0)


@pytest.mark.parametrize("heir", ["Drafts", "Letters"])
@pytest.mark.parametrize("held", [0, 1])
def test_a_shared_uidvalidity_makes_no_rename(owner, letters, heir, held):
    owner.configure(account={"folders": {"train_spam": "Teach"}})
    owner.imap.create_folder("Teach")
    owner.proxy.rules.append(one_uidvalidity)
    for _ in range(held):
        owner.put(letters.spam(), "Teach")
    owner.run_once()
    owner.imap.select_folder("INBOX")
    owner.imap.delete_folder("Teach")
    owner.imap.create_folder(heir)
    for _ in range(3):
        owner.put(letters.ham(), heir)
    owner.run_once()
    assert (owner.corrections(), "Teach" in owner.folders()) == ((held, 0), True)


def one_uidvalidity(command, forward):
    return rewritten(forward(command), rb"UIDVALIDITY \d+", b"UIDVALIDITY 1")


def test_check_follows_a_rename_as_the_daemon_does(owner):
    owner.imap.create_folder("Lists")
    owner.configure(account={"folders": {"watch": ["Lists"]}})
    owner.run_once()
    owner.imap.rename_folder("Lists", "Groups")
    owner.run_once()
    assert "FAIL" not in owner.cli("check").output


def test_mark_read_survives_a_connection_lost_after_the_move(owner, proxy, letters):
    owner.configure(account={"mark_read": True})
    owner.put(letters.blocked())
    proxy.after("UID MOVE", hang_up)
    owner.run_once(exit_code=1)
    owner.run_once()
    assert [message.flags for message in owner.stored("Junk")] == [{SEEN}]


def test_one_pass_with_the_clock_far_ahead_loses_no_history_and_strands_no_mail(owner, letters):
    owner.junk()
    waiting = owner.put(letters.blocked())
    with days_ahead(100):
        owner.run_once()
    owner.junk()
    assert (owner.where(waiting), len(owner.history())) == (["Junk"], 3)
    assert owner.status()["moved_last_day"] == 3
    time.sleep(0.01)
    assert owner.history("--since", "0s") == []


def test_an_undo_is_never_forgotten_and_is_not_counted_as_a_move(owner, letters):
    message = owner.junk()
    owner.cli("undo", "--since", "1h")
    assert owner.status()["moved"] == 0
    with days_ahead(200):
        owner.put(letters.ham(), flags=[SEEN], age_days=-200)
        with patch("mailfilter.store.messages.Messages.latest_arrival", lambda _: time.time()):
            owner.run_once()
        owner.cli("sweep", "--yes")
    assert owner.where(message) == ["INBOX"]


def test_status_tells_when_the_daemon_cannot_write_its_state(owner, proxy, letters):
    daemon = owner.start_daemon()
    wait_for(proxy.is_idling)
    roomy = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    owner.put(letters.blocked())
    wait_for(lambda: "Cannot write" in owner.problem())
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, roomy)
    wait_for(lambda: owner.status()["healthy"])


def test_the_state_keeps_no_code_from_a_subject(owner, letters):
    owner.keep(letters.ham(subject="G-481516 is your code for card 4111 1111 1111 1111, valid in 2027"))
    assert (
        owner.history()[0]["subject"] == "#-###### is your code for card #### #### #### ####, valid in 2027"
    )
    assert b"481516" not in owner.state_file("state.db").read_bytes()
