"""Servers with less to offer. The proxy fails a test that uses a capability which it hid."""

from datetime import datetime, timedelta, timezone

import pytest

from tests.support.owner import DELETED
from tests.support.providers import NEEDS, Server, rewritten
from tests.support.proxy import WRITES
from tests.support.servers import Dovecot, wait_for

COPY_AND_EXPUNGE = ["UID COPY", "UID STORE", "UID EXPUNGE"]


def verbs(proxy):
    return [" ".join(text.split()[:2]).upper() for text in proxy.sent(WRITES)]


@pytest.mark.parametrize(
    ("without", "adding", "expected"),
    [
        ([], [], ["UID MOVE"]),
        (["MOVE"], [], COPY_AND_EXPUNGE),
        (["UIDPLUS"], [], ["UID MOVE"]),
        (["MOVE", "UIDPLUS"], [], ["UID COPY", "UID STORE"]),
        (["CONDSTORE", "QRESYNC"], [], ["UID MOVE"]),
        (["SPECIAL-USE"], [], ["UID MOVE"]),
        ([*NEEDS, "LITERAL+", "SASL-IR"], [], ["UID COPY", "UID STORE"]),
        (["MOVE", "UIDPLUS", "IDLE"], ["IMAP4rev2"], ["UID MOVE"]),
    ],
    ids=["all", "no MOVE", "no UIDPLUS", "neither", "no CONDSTORE", "no SPECIAL-USE", "nothing", "rev2"],
)
def test_sorting_and_learning_with_what_is_offered(at_provider, letters, without, adding, expected):
    owner = at_provider(Server(without, adding))
    deleted = owner.put(letters.ham(), flags=[DELETED])
    missed, rescued = owner.keep(), owner.junk()
    assert verbs(owner.proxy) == expected
    assert owner.stored("Junk")[0].flags == set()
    assert owner.corrections() == (0, 0)

    owner.move(missed, "INBOX", "Junk", "copy")
    owner.move(rescued, "Junk", "INBOX", "copy")
    owner.run_once()
    assert (owner.corrections(), owner.messages("INBOX")) == ((1, 1), [rescued])
    assert deleted in [message.raw for message in owner.stored("INBOX")]
    assert verbs(owner.proxy) == expected


def test_undeleting_what_we_could_only_mark_is_not_fought(at_provider):
    owner = at_provider(Server(["MOVE", "UIDPLUS"]))
    message = owner.junk()
    [original] = owner.stored("INBOX")
    owner.imap.select_folder("INBOX")
    owner.imap.remove_flags([original.uid], [DELETED])
    owner.run_once()
    assert owner.where(message) == ["INBOX", "Junk"]


def test_without_idle_the_daemon_polls(at_provider, letters):
    owner = at_provider(Server(["IDLE"]), poll_seconds=0.2)
    daemon = owner.start_daemon()
    for _ in range(2):
        owner.wait_until_in(owner.put(letters.blocked()), "Junk")
    assert daemon.stop() == 0


@pytest.mark.parametrize("without", [[], ["MOVE"]], ids=["move", "copy"])
def test_a_dry_run_sends_no_write_even_with_no_junk_folder(proxied, bare_dovecot, letters, without):
    owner = proxied(Server(without), server=bare_dovecot)
    owner.put(letters.blocked(subject="Would be moved"))
    assert "Would be moved" in owner.run_once("--dry-run").output
    assert owner.proxy.sent(f"{WRITES}|SELECT") == []


@pytest.mark.parametrize("without", [[], ["MOVE"]], ids=["move", "copy"])
def test_a_refused_move_leaves_the_original_and_is_tried_again(at_provider, letters, without):
    owner = at_provider(Server(without))
    spam = owner.put(letters.blocked())
    before = owner.snapshot()
    refusal = owner.proxy.refuse("UID (MOVE|COPY)", "NO [UNAVAILABLE] Try again later", times=None)
    owner.run_once(exit_code=None)
    assert owner.snapshot() == before
    assert (owner.status()["moved"], owner.status()["healthy"]) == (0, False)

    owner.proxy.rules.remove(refusal)
    owner.run_once()
    assert (owner.where(spam), owner.corrections(), owner.status()["healthy"]) == (["Junk"], (0, 0), True)


@pytest.mark.parametrize("command", ["UID STORE", "UID EXPUNGE"])
def test_a_refused_delete_never_makes_a_second_copy(at_provider, letters, command):
    owner = at_provider(Server(["MOVE"]))
    spam = owner.put(letters.blocked())
    owner.proxy.refuse(command, "NO [UNAVAILABLE] Try again later")
    owner.run_once(exit_code=None)
    owner.run_once()
    assert (owner.where(spam), owner.corrections()) == (["Junk"], (0, 0))


def test_a_full_quota_leaves_the_original_until_there_is_room(proxied, letters):
    with Dovecot(quota="100K") as server:
        owner = proxied(Server(["MOVE"]), server=server, poll_seconds=1)
        ballast = owner.put(letters.ham(body="ballast\n" * 6500), "Archive")
        spam = owner.put(letters.blocked(body="bulky\n" * 5000))
        daemon = owner.start_daemon()
        wait_for(lambda: "quota" in owner.problem().lower())
        assert [(message.raw, message.flags) for message in owner.stored("INBOX")] == [(spam, set())]
        assert daemon.stop() == 0

        owner.delete(ballast, "Archive")
        owner.run_once()
        assert (owner.where(spam), owner.corrections()) == (["Junk"], (0, 0))


def test_a_date_of_arrival_is_read_with_its_time_zone(proxied, letters):
    def far_west(found):
        moment = datetime.strptime(found[0].decode().strip(), "%d-%b-%Y %H:%M:%S %z")
        return f"{moment.astimezone(timezone(timedelta(hours=-12))):%d-%b-%Y %H:%M:%S %z}".encode()

    owner = proxied(lambda command, forward: rewritten(forward(command), rb'(?<=DATE ")[^"]+', far_west))
    just_recent = owner.put(letters.blocked(age_days=2.8), age_days=2.8)
    owner.run_once()
    assert owner.where(just_recent) == ["Junk"]
