"""What is ambiguous grants nothing."""

import json

import pytest

from mailfilter.account.history.replies import is_brief_reply
from mailfilter.mail.message import read_message
from tests.support.letters import OWNER, message_id
from tests.support.owner import ANSWERED, SEEN

SENDER = "agent@prize.example"
LONG_REPLY = "Thank you for asking. We can deliver both tables on Monday, and I will send the quote tonight."


def rule_for(owner, raw):
    return json.loads(owner.cli("explain", "--json", input=raw).stdout)["rule"]


@pytest.mark.parametrize("source", ["Junk", "Unsure"])
def test_archiving_a_scam_earns_its_sender_nothing(owner, letters, source):
    owner.configure(account={"folders": {"unsure": "Unsure"}})
    owner.run_once()
    first, second = (letters.spam("lottery", sender=SENDER, is_signed=True) for _ in range(2))
    owner.put(first, source)
    owner.run_once()
    owner.move(first, source, "Archive")
    owner.run_once()
    assert rule_for(owner, second) is None
    assert owner.corrections() == (0, source == "Unsure")


@pytest.mark.parametrize(
    ("folder", "comes_back", "rule"),
    [
        ("Snoozed", False, None),
        ("Snoozed", True, None),
        ("Holnap", True, None),
        ("Work", False, "regular sender"),
    ],
)
def test_snoozing_makes_no_regular_sender(owner, letters, folder, comes_back, rule):
    owner.imap.create_folder(folder)
    for _ in range(3):
        owner.put(letters.ham("work", sender=SENDER), flags=[SEEN])
    owner.run_once()
    for source, target in [("INBOX", folder), (folder, "INBOX")][: 1 + comes_back]:
        owner.move_all(source, target)
        owner.run_once()
    assert rule_for(owner, letters.spam("lottery", sender=SENDER, is_signed=True)) == rule


def test_snoozing_from_junk_is_no_rescue(owner, letters):
    owner.imap.create_folder("Snoozed")
    first = owner.put(letters.spam("lottery", sender=SENDER, is_signed=True), "Junk")
    for source, target in (("Junk", "Snoozed"), ("Snoozed", "INBOX")):
        owner.run_once()
        owner.move(first, source, target)
    owner.run_once()
    assert (owner.corrections(), owner.where(first)) == ((0, 0), ["INBOX"])


@pytest.mark.parametrize(("text", "folder"), [("Please stop", "Junk"), (LONG_REPLY, "INBOX")])
@pytest.mark.parametrize("answers", [False, True])
def test_one_short_reply_brings_nothing_back_from_junk(owner, letters, text, folder, answers):
    first = owner.keep(letters.ham("personal", sender=SENDER, is_signed=True))
    owner.flag(first, SEEN, ANSWERED)
    reply = owner.send(SENDER, body=text, headers={"In-Reply-To": message_id(first)})
    headers = {"In-Reply-To": message_id(reply)} if answers else {}
    second = owner.put(letters.ham("personal", sender=SENDER, is_signed=True, headers=headers), "Junk")
    owner.run_once()
    assert owner.where(second) == [folder]

    owner.send(SENDER, body="Tuesday suits me.", headers={"In-Reply-To": message_id(second)})
    third = owner.put(letters.ham("personal", sender=SENDER, is_signed=True), "Junk")
    owner.run_once()
    assert owner.where(third) == ["INBOX"]


QUOTED = "We have twelve new offers for your firm this month, and would love to tell you about every one."


@pytest.mark.parametrize(
    ("text", "is_html", "is_brief"),
    [
        (f"Stop.\n\nOn Monday 3 May 2027 at 10:02, Sam Hill of Far Away Ltd wrote:\n> {QUOTED}", False, True),
        (f"Bitte nicht mehr.\n\nAm 03.05.27 schrieb Sam &lt;a@b.example&gt;:\n{QUOTED}", True, True),
        (f"Not interested.\n-----Original Message-----\nFrom: Sam\n{QUOTED}", False, True),
        (
            "Please do not write again.\n\nOn Mon, 3 May at 10:02 AM Sam Hill <a@b.example>\nwrote:\n> Hi",
            False,
            True,
        ),
        (
            "No.\n\nKind regards\nAnn Lee\nHead of Buying\nLee and Sons Timber Ltd\n4 Mill Lane, Leeds",
            False,
            True,
        ),
        (f"No thanks.\n-- \n{QUOTED}", False, True),
        (f"{LONG_REPLY}\n\n> {QUOTED}", False, False),
        (f"> {QUOTED}\n\n{LONG_REPLY}", False, False),
        (f"Hello,\n\nOn 3 May, Sam wrote:\n> {QUOTED}\n\n{LONG_REPLY}", False, False),
        (
            "お問い合わせありがとうございます。月曜日に両方お届けできます。見積書は今夜お送りします。",
            False,
            False,
        ),
    ],
)
def test_only_the_owners_own_words_count(letters, text, is_html, is_brief):
    raw = letters.write(OWNER, body=text, is_html=is_html, headers={"In-Reply-To": "<1@far.example>"})
    assert is_brief_reply(read_message(raw)) == is_brief


@pytest.mark.parametrize(("age_days", "returned"), [(400, 1), (5, 2)])
@pytest.mark.parametrize("to_trash", [True, False])
def test_returns_end_when_the_owner_reads_and_deletes_them(owner, letters, age_days, returned, to_trash):
    owner.configure(settle_hours=0)
    owner.put(letters.write(OWNER, to=SENDER, headers={"Received": None}), "Sent", [SEEN], age_days)
    owner.run_once()
    count = 0
    for _ in range(4):
        raw = owner.put(letters.ham("personal", sender=SENDER, is_signed=True), "Junk")
        owner.run_once()
        if owner.where(raw) == ["INBOX"]:
            count += 1
            owner.flag(raw, SEEN)
            owner.run_once()
            owner.move(raw, "INBOX", "Trash") if to_trash else owner.delete(raw, "INBOX")
            owner.run_once()
    assert count == returned


def test_not_junk_on_all_of_junk_moves_nothing_and_keeps_the_lessons(taught):
    taught.imap.select_folder("Junk")
    taught.imap.add_flags(taught.imap.search("ALL"), ["$NotJunk"])
    taught.run_once()
    taught.assert_at_rest()
    assert (taught.lessons(), len(taught.messages("Junk")), taught.status()["held_back"]) == (
        (60, 120),
        60,
        60,
    )
