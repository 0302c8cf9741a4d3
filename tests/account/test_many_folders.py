"""New mail never waits behind a survey of the owner's own folders."""

import pytest

from mailfilter.account.observe import survey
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
