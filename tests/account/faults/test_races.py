"""Other clients, and new mail, in the middle of a pass."""

import pytest

from tests.support.owner import DELETED, FLAGGED, SEEN
from tests.support.providers import Server
from tests.support.proxy import BODY_FETCH

each_way_to_move = pytest.mark.parametrize("without", [[], ["MOVE"]], ids=["move", "copy"])


@each_way_to_move
@pytest.mark.parametrize("target", ["Junk", "Archive", "Trash"])
def test_the_owner_moves_it_just_before_we_do(at_provider, letters, without, target):
    owner = at_provider(Server(without))
    raced, behind = owner.put(letters.blocked()), owner.put(letters.blocked())
    owner.proxy.before("UID (MOVE|COPY)", lambda: owner.move(raced, "INBOX", target))
    owner.run_once(exit_code=None)
    owner.run_once()
    assert (owner.where(raced), owner.where(behind)) == ([target], ["Junk"])
    # In Junk, the owner's move may pass for ours. It then teaches nothing.
    outcomes = [(1, (1, 0)), (2, (0, 0))] if target == "Junk" else [(1, (0, 0))]
    assert (owner.status()["moved"], owner.corrections()) in outcomes


def test_the_owner_moves_it_just_before_we_fetch_it(owner, proxy, letters):
    raced, behind = owner.put(letters.blocked()), owner.put(letters.blocked())
    proxy.before(BODY_FETCH, lambda: owner.move(raced, "INBOX", "Archive"), folder="INBOX")
    owner.run_once()
    owner.run_once()
    assert (owner.where(raced), owner.where(behind)) == (["Archive"], ["Junk"])
    assert (owner.status()["unreadable"], owner.corrections()) == (0, (0, 0))


def test_it_is_fetched_whole_but_already_marked_deleted(owner, proxy, letters):
    raced = owner.put(letters.blocked())
    proxy.before(BODY_FETCH, lambda: owner.flag(raced, DELETED), folder="INBOX")
    owner.run_once()
    assert owner.stored("Junk") == []


def test_the_owner_rescues_it_before_we_hear_that_it_moved(owner, proxy, letters):
    message = owner.put(letters.blocked())
    proxy.after("UID MOVE", lambda: owner.move(message, "Junk", "INBOX"))
    owner.run_once()
    owner.run_once()
    assert (owner.where(message), owner.corrections()) == (["INBOX"], (0, 1))


@pytest.mark.parametrize("opening", ["INBOX", "Junk"])
@pytest.mark.parametrize(("source", "target"), [("INBOX", "Junk"), ("Junk", "INBOX")])
def test_a_move_between_our_looks_at_two_folders(owner, proxy, letters, opening, source, target):
    message = owner.keep() if source == "INBOX" else owner.junk()
    for folder in ("INBOX", "Junk"):
        owner.put(letters.ham(), folder)  # so that both are opened
    proxy.before("EXAMINE|SELECT", lambda: owner.move(message, source, target), folder=opening)
    for _ in range(3):
        owner.run_once()
    assert owner.where(message) == [target]
    assert owner.corrections() == ((1, 0) if target == "Junk" else (0, 1))


def test_news_of_another_message_is_not_taken_for_ours(owner, proxy, letters):
    """An unsolicited FETCH carries a sequence number, which here equals the UID of another message."""
    owner.delete(owner.keep(), "INBOX")
    spam, other = owner.put(letters.blocked()), owner.put(letters.ham())

    def interject(command, forward):
        *lines, done = forward(command)
        return [*lines, f"* 2 FETCH (FLAGS ({SEEN} {DELETED} {FLAGGED}))\r\n".encode(), done]

    proxy.on("UID|EXAMINE|SELECT|NOOP", interject, folder="INBOX", times=None)
    owner.run_once()
    assert (owner.where(spam), owner.where(other)) == (["Junk"], ["INBOX"])


def test_a_quiet_pass_fetches_no_message_again(owner, proxy):
    """A range such as 99:* gives the last message even when its UID is lower."""
    owner.keep()
    owner.junk()
    owner.run_once()
    proxy.commands.clear()
    owner.run_once()
    assert proxy.sent("UID FETCH .*BODY") == []
