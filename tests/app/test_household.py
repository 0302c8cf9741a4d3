import json
import sqlite3
from contextlib import closing

import pytest

from mailfilter.model.fit import fit
from mailfilter.store.lessons import junked_in
from mailfilter.store.state import open_store
from tests.support.owner import SEEN

PITCH = (
    "Our partners have released a private fund of nine million that waits for a trusted heir abroad. "
    "Send your full name, your bank and a small clearing fee today, and the courier will bring the papers "
    "to your door before the vault closes for good on Friday evening."
)


@pytest.fixture
def gran(owner, new_owner, dovecot):
    """Her account comes first in the owner's config."""
    gran = new_owner(dovecot)
    owner.account["name"], gran.account["name"] = "me", "gran"
    owner.configure(accounts=[gran.account, owner.account])
    owner.run_once()
    return gran


def pitch(letters, sender):
    return letters.write(sender, "Your fund", PITCH)


def junk(owner, raw):
    """No pass has seen the move yet."""
    owner.move(owner.keep(raw), "INBOX", "Junk")
    return raw


def place_of(raw, member, owner):
    member.put(raw)
    owner.run_once()
    return member.where(raw)[0]


def test_a_correction_counts_at_once_until_the_key_is_off(owner, gran, letters):
    owner.configure(household=True)
    junk(owner, pitch(letters, "a@one.example"))
    assert place_of(pitch(letters, "b@two.example"), gran, owner) == "Junk"
    [event] = owner.history("--account", "gran")
    explained = owner.cli("explain", event["id"], "--account", "gran").stdout
    assert ("Someone in your household" in explained, "one.example" in explained) == (True, False)
    reports = json.loads(owner.cli("status", "--json").stdout)["accounts"]
    assert [(one["corrections"]["spam"], one["lessons"]["spam"]) for one in reports] == [(0, 0), (1, 1)]
    owner.configure(household=None)
    assert place_of(pitch(letters, "c@three.example"), gran, owner) == "INBOX"


def test_shared_spam_alone_is_not_fitted_since_the_daemon_would_do_it_itself(
    owner, gran, letters, monkeypatch
):
    fitted = []

    def recording_fit(lessons, *others):
        fitted.extend(lessons)
        return fit(lessons, *others)

    monkeypatch.setattr("mailfilter.account.learn.models.fit", recording_fit)
    owner.configure(household=True)
    junk(owner, pitch(letters, "a@one.example"))
    assert place_of(pitch(letters, "b@two.example"), gran, owner) == "Junk"
    assert {lesson.is_shared for lesson in fitted} == {False}


@pytest.mark.parametrize("way", ["rescue", "forget"])
def test_a_correction_is_taken_back_everywhere(owner, gran, letters, way):
    owner.configure(household=True)
    spam = junk(owner, pitch(letters, "a@one.example"))
    assert place_of(pitch(letters, "b@two.example"), gran, owner) == "Junk"
    if way == "rescue":
        owner.move(spam, "Junk", "INBOX")
    else:
        owner.cli("forget", "--sender", "a@one.example", "--account", "me")
    assert place_of(pitch(letters, "c@three.example"), gran, owner) == "INBOX"


def test_a_member_keeps_the_firm_that_she_reads(owner, gran, letters):
    owner.configure(household=True)
    gran.put(letters.write("orders@shop.example", "Your order", "It is on its way."), flags=[SEEN])
    junk(owner, pitch(letters, "news@shop.example"))
    assert place_of(pitch(letters, "news@shop.example"), gran, owner) == "INBOX"


def test_a_member_keeps_the_firm_that_she_reads_and_deletes(owner, gran, letters):
    owner.configure(household=True)
    issue = gran.put(letters.write("news@shop.example", "May", "Our garden is open."), flags=[SEEN])
    owner.run_once()
    gran.move(issue, "INBOX", "Trash")
    junk(owner, pitch(letters, "news@shop.example"))
    assert place_of(pitch(letters, "news@shop.example"), gran, owner) == "INBOX"


def test_opening_one_doubtful_message_welcomes_nobody(new_owner, dovecot, letters):
    owner = new_owner(dovecot, starter="shipped")
    owner.configure(account={"watch_only": True})
    mail = pitch(letters, "a@one.example"), letters.ham("work", sender="ann@two.example")
    owner.sorts(*mail)
    for raw in mail:
        owner.flag(raw, SEEN)
    owner.run_once()
    with open_store(owner.state_file("state.db").parent, "read") as store:
        assert store.senders.welcome() == ["ann@two.example"]


def test_a_members_rescue_sticks(owner, gran, letters):
    owner.configure(household=True)
    junk(owner, pitch(letters, "a@one.example"))
    wanted = pitch(letters, "b@two.example")
    assert place_of(wanted, gran, owner) == "Junk"
    gran.move(wanted, "Junk", "INBOX")
    assert place_of(pitch(letters, "b@two.example"), gran, owner) == "INBOX"
    assert gran.where(wanted) == ["INBOX"]


def test_a_carer_shares_in_one_direction(owner, gran, letters):
    gran.account["looked_after_by"] = "me"
    owner.configure()
    hers = pitch(letters, "a@one.example")
    assert place_of(hers, gran, owner) == "INBOX"
    gran.move(hers, "INBOX", "Junk")
    junk(owner, pitch(letters, "b@two.example"))  # which shows that it stayed in the inbox
    owner.cli("forget", "--sender", "a@one.example", "--account", "gran")
    assert place_of(pitch(letters, "c@three.example"), gran, owner) == "Junk"
    assert "household" in [event.get("rule") for event in owner.history("--account", "gran")]


def test_the_model_learns_the_kind_and_unlearns_it(owner, gran, letters, tmp_path):
    gran.file_history(ham=15, spam=0)
    (sample := tmp_path / "sample.eml").write_bytes(letters.spam("loan"))

    def explained():
        owner.run_once()
        return json.loads(owner.cli("explain", sample, "--json", "--account", "gran").stdout)["score"]

    owner.imap.create_folder("Learn")
    owner.settings["accounts"][1]["folders"] = {"train_spam": "Learn"}
    owner.configure(settle_hours=0)
    owner.run_once()
    for _ in range(6):
        owner.put(letters.spam("loan"), "Learn")
    alone = explained()
    owner.configure(household=True)
    assert explained() > alone
    owner.configure(household=None)
    assert explained() == alone


def test_a_mass_slip_is_not_shared(owner, gran, letters):
    owner.configure(household=True, settle_hours=0)
    for number in range(8):
        owner.send(friend := f"friend@home{number}.example")
        owner.put(pitch(letters, friend), flags=[SEEN])
    owner.run_once()
    owner.move_all("INBOX", "Junk")
    assert place_of(pitch(letters, "b@two.example"), gran, owner) == "INBOX"


def test_a_state_that_cannot_be_read_shares_nothing_and_is_left_alone(owner, letters, tmp_path):
    owner.correct(pitch(letters, "a@one.example"))
    path = owner.state_file("state.db")
    assert len(junked_in(path, 9)) == 1
    with closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert junked_in(path, 9) == []
        db.rollback()
        db.execute("PRAGMA user_version = 2")
    for content in (path.read_bytes(), b"damaged" * 500):
        path.write_bytes(content)
        assert (junked_in(path, 9), path.read_bytes()) == ([], content)
    assert (junked_in(tmp_path / "missing", 9), (tmp_path / "missing").exists()) == ([], False)


def test_the_daemon_shares_too(owner, gran, letters):
    owner.configure(household=True)
    junk(owner, pitch(letters, "a@one.example"))
    daemon = owner.start_daemon()
    owner.wait_until_in(owner.put(letters.blocked()), "Junk")
    gran.wait_until_in(gran.put(pitch(letters, "b@two.example")), "Junk")
    assert daemon.stop() == 0
