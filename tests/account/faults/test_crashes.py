"""Whenever a pass is cut short, the next one leaves each message in one place and rightly labelled."""

import itertools
import re

import pytest

from tests.support.disasters import fill_disk, sigkill, strike
from tests.support.kinds import mailing, receipt
from tests.support.letters import BLOCKED
from tests.support.owner import DELETED, SEEN
from tests.support.providers import Server
from tests.support.proxy import WRITES, Proxy, hang_up

WITHOUT = {"move": [], "copy and expunge": ["MOVE"], "copy alone": ["MOVE", "UIDPLUS"]}
each_way_to_move = pytest.mark.parametrize("without", WITHOUT.values(), ids=WITHOUT)


class BusyDay:
    """The next pass has all kinds of work: a miss, a rescue, new mail, and another client's deletion."""

    def __init__(self, owner):
        self.owner, letters = owner, owner.letters
        missed, rescued = owner.put(letters.ham()), owner.put(letters.blocked())
        owner.run_once()
        owner.move(missed, "INBOX", "Junk")
        owner.move(rescued, "Junk", "INBOX")
        self.deleted = owner.put(letters.ham(), flags=[DELETED])
        self.inbox = [rescued, owner.put(letters.ham())]
        self.junk = [missed, owner.put(letters.blocked()), owner.put(letters.blocked())]

    def assert_recovers(self, step):
        owner = self.owner
        owner.run_once()
        assert (owner.messages("INBOX"), sorted(owner.messages("Junk"))) == (self.inbox, sorted(self.junk)), (
            step
        )
        assert self.deleted in [message.raw for message in owner.stored("INBOX")], step
        tally = {"corrections": {"spam": 1, "ham": 1}, "lessons": {"spam": 1, "ham": 1}, "moved": 3}
        assert owner.tally() == tally, step
        writes = owner.proxy.sent(WRITES)
        owner.run_once()
        assert (owner.proxy.sent(WRITES), owner.tally()) == (writes, tally), step


@pytest.fixture
def trials(new_owner, dovecot):
    """trials(*rules) gives (0, owner), (1, owner) and so on, each cleared away before the next."""

    def each(*rules):
        for number in itertools.count():
            with new_owner(dovecot, block=[BLOCKED]) as owner, Proxy(dovecot, *rules) as owner.proxy:
                owner.configure(account={"port": owner.proxy.port})
                yield number, owner

    return each


@each_way_to_move
def test_a_kill_at_every_command_and_commit(trials, without):
    struck = []
    for number, owner in trials(Server(without)):
        day = BusyDay(owner)
        if not (step := strike(owner, sigkill, number=number).step):
            break
        struck.append(step)
        day.assert_recovers(f"{step}, step {number}")
    assert {"before commit", "after commit", f"after UID {'COPY' if without else 'MOVE'}"} <= set(struck)


@each_way_to_move
def test_a_kill_while_mail_goes_to_later_or_is_filed(trials, without):
    for number, owner in trials(Server(without)):
        owner.imap.create_folder("Receipts")
        owner.configure(account={"folders": {"later": "Later", "filing": ["Receipts"]}})
        filed = owner.put(receipt(owner.letters), "Receipts")
        news, bill = owner.put(mailing(owner.letters)), owner.put(receipt(owner.letters))
        if not (step := strike(owner, sigkill, f"(before|after) ({WRITES})", number).step):
            break
        owner.run_once()
        found = [owner.messages(folder) for folder in ("INBOX", "Later", "Receipts")]
        assert (found, owner.lessons()) == ([[], [news], [filed, bill]], (0, 0)), step
        assert sorted(one["moved_to"] for one in owner.history()) == ["Later", "Receipts"], step
    assert number > 3


def test_a_kill_after_every_commit_and_move_of_the_first_run(trials):
    for number, owner in trials():
        letters = owner.letters
        old = owner.put(letters.blocked(age_days=9), age_days=9)
        read = owner.put(letters.ham(age_days=9), flags=[SEEN], age_days=9)
        junk = [owner.put(letters.spam(age_days=9), "Junk", age_days=9), owner.put(letters.blocked())]
        if not (step := strike(owner, sigkill, "after (commit|UID MOVE)", number).step):
            break
        owner.run_once()
        assert (owner.messages("INBOX"), owner.messages("Junk")) == ([old, read], junk), step
        assert (owner.corrections(), owner.lessons()) == ((0, 0), (1, 1)), step
    assert number > 2


@each_way_to_move
def test_the_answer_to_each_write_is_lost(trials, without):
    for number, owner in trials(Server(without)):
        day, writes = BusyDay(owner), itertools.count()

        def lose_answer(command, forward, number=number, writes=writes):
            reply = forward(command)
            return hang_up() if command.matches(WRITES) and next(writes) == number else reply

        owner.proxy.rules.append(lose_answer)
        owner.run_once(exit_code=None)
        if next(writes) <= number:
            break
        day.assert_recovers(f"write {number}")
    assert number >= (2 if without else 1)


def test_a_disk_that_fills_up_at_every_commit(trials):
    failures = []
    for number, owner in trials():
        day = BusyDay(owner)
        outcome = strike(owner, fill_disk, "before commit", number)
        if not outcome.step:
            break
        if outcome.exit_code:  # a commit with nothing to write succeeds
            failures.append(outcome.output)
        day.assert_recovers(f"commit {number}")
    assert len(failures) >= 2
    assert [output for output in failures if not re.search("Error: .*(disk space|too large)", output)] == []


@pytest.mark.parametrize(
    ("without", "step"), [([], "after UID MOVE"), (["MOVE"], "after UID EXPUNGE")], ids=["move", "copy"]
)
def test_a_rescue_before_we_recorded_our_move(proxied, letters, without, step):
    owner = proxied(Server(without))
    message = owner.put(letters.blocked())
    assert strike(owner, sigkill, step).step
    owner.move(message, "Junk", "INBOX")
    owner.run_once()
    assert (owner.where(message), owner.corrections()) == (["INBOX"], (0, 1))
    owner.assert_at_rest()


def test_a_rescue_between_our_copy_and_our_delete(proxied, letters):
    owner = proxied(Server(["MOVE"]))
    message = owner.put(letters.blocked())
    assert strike(owner, sigkill, "after UID COPY").step
    owner.move(message, "Junk", "INBOX")
    owner.run_once()
    assert set(owner.where(message)) == {"INBOX"}
    owner.assert_at_rest()


def test_messages_with_the_same_headers_each_survive(trials):
    for number, owner in trials(Server(["MOVE"])):
        first = owner.put(owner.letters.blocked(body="one"))
        twins = [first, owner.put(first), owner.put(first.replace(b"\none", b"\ntwo"))]
        if not (step := strike(owner, sigkill, "(before|after) UID (COPY|STORE|EXPUNGE)", number).step):
            break
        owner.run_once()
        assert (owner.messages("INBOX"), sorted(owner.messages("Junk"))) == ([], twins), step
    assert number > 2


def test_junk_is_emptied_between_our_copy_and_our_delete(proxied, letters):
    owner = proxied(Server(["MOVE"]))
    message = owner.put(letters.blocked())
    assert strike(owner, sigkill, "after UID COPY").step
    owner.delete(message, "Junk")
    owner.run_once()
    assert len(owner.where(message)) == 1


def test_an_intent_does_not_outlive_its_uidvalidity(proxied, letters):
    owner = proxied()
    gone, spam, good = (owner.put(raw) for raw in (letters.ham(), letters.blocked(), letters.ham()))
    assert strike(owner, sigkill, "before UID MOVE").step
    owner.delete(gone, "INBOX")
    owner.renumber("INBOX")  # the good message now has the UID that the spam had
    owner.run_once()
    assert (owner.where(good), len(owner.where(spam)), owner.corrections()) == (["INBOX"], 1, (0, 0))
