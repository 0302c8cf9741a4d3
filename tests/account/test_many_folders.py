"""New mail never waits behind a survey of the owner's own folders."""

import pytest

from mailfilter.account.observe import own_folders, survey
from tests.support.owner import SEEN
from tests.support.providers import Server

FOLDERS = [f"Project {number}" for number in range(60)]


@pytest.fixture
def make_owner(proxied):
    def make(*without):
        owner = proxied(Server(without))
        for name in FOLDERS:
            owner.imap.create_folder(name)
        owner.put(owner.letters.ham(), FOLDERS[-1], [SEEN])
        owner.run_once()
        return owner

    return make


def test_with_list_status_the_round_trips_do_not_grow_with_the_folders(make_owner, letters):
    owner = make_owner()
    owner.delete(owner.junk(), "Junk")
    owner.proxy.commands.clear()
    owner.junk()
    assert len(owner.proxy.commands) <= 40


@pytest.mark.parametrize(
    "without", [(), ("LIST-STATUS", "CONDSTORE", "QRESYNC")], ids=["list-status", "plain"]
)
def test_spam_moves_first_and_a_rescue_to_any_folder_is_still_found(make_owner, monkeypatch, without):
    monkeypatch.setattr(survey, "HURRIED_SECONDS", 0)
    owner = make_owner(*without)
    owner.move(owner.junk(), "Junk", FOLDERS[-1])
    owner.proxy.commands.clear()
    owner.junk()
    before_move = owner.proxy.sent()[: owner.proxy.sent().index(owner.proxy.sent("UID MOVE")[0])]
    assert [command for command in before_move if "Project" in command] == []
    assert owner.corrections() == (0, 1)


@pytest.fixture
def plain(proxied):
    """300 folders on a server that cannot report on all at once."""
    owner = proxied(Server(("LIST-STATUS", "CONDSTORE", "QRESYNC")), settle_hours=0)
    owner.projects = [f"Project {number}" for number in range(300)]
    for name in owner.projects:
        owner.imap.create_folder(name)
    owner.run_once()
    return owner


def test_without_list_status_a_run_takes_under_150_commands_and_every_folder_has_its_turn(plain, letters):
    for name in plain.projects:
        plain.put(letters.ham(), name)
    for _ in range(300 // own_folders.FOLDERS_A_TURN):
        plain.run_once()
    assert {command.opened for command in plain.proxy.commands} >= set(plain.projects)
    plain.proxy.commands.clear()
    spam = plain.put(letters.blocked())
    plain.run_once()
    assert spam in plain.messages("Junk") and len(plain.proxy.commands) < 150


def test_a_move_to_any_folder_is_found_at_once_in_few_round_trips(plain, letters):
    round_trips = []

    def count_waits(command, forward):
        round_trips.append(not command.link.client.is_ready())  # else the next was sent without waiting
        return forward(command)

    filed = plain.put(letters.ham())
    plain.run_once()
    plain.flag(filed, SEEN)
    plain.move(filed, "INBOX", "Project 99")
    plain.proxy.rules.append(count_waits)
    plain.run_once()
    assert plain.lessons()[1] == 1 and sum(round_trips) < 150


def test_old_mail_junked_from_any_folder_is_a_correction(proxied, letters):
    owner = proxied(Server(("LIST-STATUS", "CONDSTORE", "QRESYNC")))
    for name in [*FOLDERS, *(f"{name}b" for name in FOLDERS)]:
        owner.imap.create_folder(name)
    old = owner.put(letters.spam(age_days=9), "Project 9b", age_days=9)
    owner.run_once()
    owner.move(old, "Project 9b", "Junk")
    owner.run_once()
    assert owner.corrections() == (1, 0)
