"""The Junk and Not Junk buttons that tag a message and do not move it."""

import pytest

from tests.support.letters import BLOCKED
from tests.support.owner import SEEN
from tests.support.providers import Server
from tests.support.servers import wait_for


@pytest.fixture(params=[[], ["CONDSTORE", "QRESYNC"]], ids=["condstore", "plain"])
def owner(request, proxied):
    owner = proxied(Server(request.param), settle_hours=0)
    owner.run_once()
    return owner


@pytest.mark.parametrize("keyword", ["Junk", "$Junk"])
@pytest.mark.parametrize("was_read", [False, True])
def test_a_junk_keyword_on_read_mail_is_a_correction(owner, letters, keyword, was_read):
    spam = owner.put(letters.ham(), flags=[SEEN] * was_read)  # one that we miss
    owner.run_once()
    owner.flag(spam, keyword, SEEN)
    owner.run_once()
    assert (owner.corrections(), owner.lessons(), owner.where(spam)) == ((1, 0), (1, 0), ["INBOX"])
    owner.assert_at_rest()


def test_the_button_may_be_quicker_than_we_are(owner, letters):
    owner.put(letters.spam(), flags=[SEEN, "Junk"])
    owner.run_once()
    assert owner.corrections() == (1, 0)


def test_a_keyword_that_a_filter_set_teaches_nothing_and_forbids_a_good_lesson(owner, letters):
    tagged = owner.keep()
    owner.flag(tagged, "Junk")
    owner.run_once()
    owner.flag(tagged, SEEN)
    owner.put(letters.ham(age_days=30), "Archive", [SEEN, "$Junk"], 30)
    owner.run_once()
    assert owner.lessons() == (0, 0)


def test_a_keyword_does_not_appear_by_coming_back_from_trash(owner, letters):
    tagged = owner.keep()
    owner.flag(tagged, "Junk")
    owner.run_once()
    owner.flag(tagged, SEEN)
    for source, target in (("INBOX", "Trash"), ("Trash", "INBOX")):
        owner.move(tagged, source, target)
        owner.run_once()
    assert owner.lessons() == (0, 0)


def test_the_not_junk_button_takes_a_junk_keyword_back(owner, letters):
    message = owner.keep()
    owner.flag(message, "Junk", SEEN)
    owner.run_once()
    owner.unflag(message, "Junk")
    owner.flag(message, "NonJunk")
    owner.run_once()
    assert (owner.corrections(), owner.lessons()) == ((0, 1), (0, 1))


@pytest.mark.parametrize("keyword", ["$NotJunk", "NotJunk", "NonJunk"])
def test_a_not_junk_keyword_in_junk_is_a_rescue(owner, keyword):
    message = owner.junk()
    owner.flag(message, keyword, SEEN, folder="Junk")
    owner.run_once()
    assert (owner.corrections(), owner.where(message)) == ((0, 1), ["INBOX"])
    owner.assert_at_rest()


def test_a_not_junk_keyword_that_came_along_is_no_rescue(owner):
    missed = owner.keep()
    owner.flag(missed, "NonJunk")
    owner.move(missed, "INBOX", "Junk")
    owner.run_once()
    owner.flag(missed, SEEN, folder="Junk")
    owner.run_once()
    assert (owner.corrections(), owner.where(missed)) == ((1, 0), ["Junk"])


def test_a_move_to_the_inbox_outweighs_the_keyword_that_the_host_set(owner, letters):
    message = owner.put(letters.ham(), "Junk", ["$Junk"])
    owner.run_once()
    owner.flag(message, SEEN, folder="Junk")
    owner.move(message, "Junk", "INBOX")
    owner.run_once()
    assert owner.corrections() == (0, 1)
    owner.assert_at_rest()


def test_with_condstore_the_daemon_sees_a_keyword_within_a_poll(proxied):
    owner = proxied(block=[BLOCKED], poll_seconds=0.5)
    owner.run_once()
    message = owner.junk()
    owner.start_daemon()
    wait_for(owner.proxy.is_idling)
    passes = len(owner.proxy.sent("LIST"))
    owner.flag(message, "$NotJunk", folder="Junk")
    owner.wait_until_in(message, "INBOX")
    before_move = owner.proxy.sent("LIST|UID MOVE")[passes + 1 :]
    assert [command[:4] for command in before_move].index("UID ") <= 4
    assert owner.proxy.sent("UID FETCH .*CHANGEDSINCE")
