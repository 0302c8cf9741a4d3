"""Whatever decides a message's place can be listed, and names the owner's act behind it."""

import json
import shlex
import time

import pytest

from tests.support.kinds import SHOP, code, mailing, receipt
from tests.support.letters import BLOCKED
from tests.support.owner import SEEN

FOLDERS = {"later": "Later", "filing": ["Receipts"], "allow": "Allow", "block": "Block"}


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot, starter="shipped", block=[BLOCKED])
    owner.imap.create_folder("Receipts")
    owner.configure(account={"folders": FOLDERS})
    owner.run_once()
    return owner


def put_in(owner, folder, raw, source="INBOX"):
    owner.put(raw, source)
    owner.run_once()
    owner.move(raw, owner.where(raw)[0], folder)
    owner.run_once()


def listed(owner):
    return {one["sender"]: one["rules"] for one in json.loads(owner.cli("senders", "--json").stdout)}


def test_each_rule_and_place_is_listed_and_its_command_takes_it_back(owner, letters):
    put_in(owner, "Receipts", receipt(letters))
    put_in(owner, "INBOX", mailing(letters))
    put_in(owner, "Allow", letters.ham("work", sender="ann@client.example"))
    put_in(owner, "Block", letters.ham("work", sender="pest@far.example"))
    put_in(owner, "INBOX", letters.ham("work", sender="bob@near.example"), "Junk")
    put_in(owner, "Later", letters.ham("personal", sender="parked@near.example"))
    owner.send("cy@home.example")
    owner.cli("allow", "club.example")
    owner.run_once()
    assert {
        sender: [(one["rule"], one["folder"]) for one in rules] for sender, rules in listed(owner).items()
    } == {
        "orders@bookshop.example": [(None, "Receipts")],
        "news@gardenclub.example": [(None, "INBOX")],
        "ann@client.example": [("allowed", None)],
        "pest@far.example": [("blocked", None)],
        "bob@near.example": [("rescued sender", None)],
        "cy@home.example": [("correspondent", None)],
        "club.example": [("allowed", None)],
        BLOCKED: [("blocked", None)],
    }
    assert len(owner.cli("senders").output.splitlines()) == 8
    for [rule] in listed(owner).values():
        if rule["take_back"].startswith("mailfilter "):
            owner.cli(*shlex.split(rule["take_back"])[1:])
    assert listed(owner).keys() == {"orders@bookshop.example", "news@gardenclub.example", BLOCKED}


@pytest.mark.parametrize(
    ("command", "folder", "rule"), [("allow", "Block", "blocked"), ("block", "Allow", "allowed")]
)
def test_an_overruled_entry_is_not_listed(owner, letters, command, folder, rule):
    owner.cli(command, "ann@client.example")
    put_in(owner, folder, letters.ham("work", sender="ann@client.example"))
    assert {one["rule"] for one in listed(owner)["ann@client.example"]} & {"allowed", "blocked"} == {rule}
    assert "ann@" not in owner.cli(command).output


def test_explain_and_history_name_the_move_behind_a_filing(owner, letters):
    put_in(owner, "Receipts", receipt(letters))
    [placing] = owner.history("--only", "corrections")
    assert (placing["kind"], placing["folder"], placing["in_force"]) == ("placing", "Receipts", True)
    assert "you put it in Receipts" in owner.cli("history", "--only", "corrections").output
    owner.sorts(receipt(letters))
    assert (
        f"You put “{placing['subject']}” in Receipts on"
        in owner.cli("explain", owner.history()[-1]["id"]).output
    )


@pytest.mark.parametrize("folder", ["Later", "Receipts"])
def test_history_lists_a_placing_after_a_rescue(owner, letters, folder):
    raw = receipt(letters)
    put_in(owner, "INBOX", raw, "Junk")
    owner.move(raw, "INBOX", folder)
    owner.run_once()
    assert [one.get("folder") for one in owner.history("--only", "corrections")] == [None, folder]


def test_history_lists_a_move_that_both_rescues_and_places_once(owner, letters):
    put_in(owner, "Later", receipt(letters), "Junk")
    assert len(owner.history("--only", "corrections")) == 1


def test_an_overruled_move_to_later_hides_no_place_of_other_notices(owner, letters):
    put_in(owner, "Receipts", receipt(letters))
    put_in(owner, "Later", code(letters))
    time.sleep(1)  # dates are whole seconds
    owner.send(SHOP)
    owner.run_once()
    filed = owner.put(receipt(letters))
    owner.run_once()
    assert owner.where(filed) == ["Receipts"]
    assert [one["folder"] for rules in listed(owner).values() for one in rules if one["folder"]] == [
        "Receipts"
    ]


def test_explain_names_the_rescue_behind_trust(owner, letters):
    put_in(owner, "INBOX", letters.ham("work", sender="bob@near.example", subject="Plans"), "Junk")
    later = letters.ham("work", sender="bob@near.example")
    assert "You rescued “Plans” on" in owner.cli("explain", input=later).output


def notes(owner):
    return [raw for raw in owner.messages("INBOX") if raw.startswith(b"From: mailfilter <")]


def test_a_slip_gets_one_note_at_once(owner, letters):
    owner.configure(account={"digest": "weekly"})
    for number in range(12):
        owner.send(f"friend@home{number}.example")
        owner.put(letters.ham("personal", sender=f"friend@home{number}.example"), flags=[SEEN])
    owner.run_once()
    owner.imap.select_folder("INBOX")
    for uids in (range(1, 9), range(9, 13)):
        owner.imap.move(list(uids), "Junk")
        owner.run_once()
    [note] = [raw for raw in notes(owner) if b"Was that a slip" in raw.replace(b"\r\n", b"")]
    assert b"You moved 8 messages to Junk at once" in note


def test_a_name_adds_no_header_to_the_impostor_note_and_explain_mentions_it(owner, letters):
    name = "=?utf-8?q?Ann_Lee_=3D=3Futf-8=3Fq=3Fx=3D0AX-Added:_1=3F=3D?="
    owner.configure(account={"digest": "weekly"})
    owner.send("ann@far.example")
    owner.keep(letters.ham("personal", sender=f"{name} <ann@far.example>"))
    owner.keep(letters.ham("personal", sender="Ann Lee <ann.lee@near.example>"))
    [note] = [raw for raw in notes(owner) if b"really from" in raw]
    assert b"\nX-Added" not in note.partition(b"\r\n\r\n")[0]
    assert "impostor" in owner.cli("explain", owner.history()[-1]["id"]).output
