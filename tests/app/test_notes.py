"""The digest and the other notes, as they arrive in an inbox on Dovecot."""

import email
import email.policy
import re

import pytest

from tests.support.owner import SEEN
from tests.support.servers import free_ports, wait_for

FRIEND = "ann@friends.example"


def notes(owner):
    raws = [raw for raw in owner.messages("INBOX") if raw.startswith(b"From: mailfilter <")]
    return [email.message_from_bytes(raw, policy=email.policy.default) for raw in raws]


def text_of(note):
    return note.get_body(["plain"]).get_content().replace("\r\n", "\n")


def sections(note):
    """The subjects or senders under each heading, which is given in capitals."""
    _, *parts = re.split(r"(?m)^== (.*): \d+ ==$", text_of(note))
    return {
        title.upper(): re.findall("(?m)^- (.*)", text)
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    }


@pytest.fixture
def weekly(owner):
    owner.configure({"digest": "weekly"})
    owner.run_once()
    return owner


def test_the_digest_tells_the_week_once_and_is_never_learned(taught, letters):
    taught.configure({"digest": "weekly"}, allow=[FRIEND])
    taught.put(letters.ham("personal", sender=FRIEND, subject="From Ann", is_signed=True), "Junk")
    taught.put(letters.ham("personal", sender="new@else.example", subject="Looks good"), "Junk")
    taught.put(letters.ham("personal", subject="Infected", headers={"X-Virus-Status": "Infected"}), "Junk")
    taught.put(letters.spam(subject="Rightly there"), "Junk")
    taught.run_once("--dry-run")
    assert notes(taught) == []
    taught.configure({"digest": "off"})
    taught.run_once()
    taught.configure({"digest": "weekly"})
    taught.put(letters.blocked(subject="See WWW.bad.example"))
    taught.put(letters.spam("lottery", subject="You won"))
    taught.run_once()
    [digest] = notes(taught)
    assert digest["Subject"] == "1 message in “Junk” may be good."
    assert text_of(digest).startswith(digest["Subject"])
    assert "Spam caught: 1\nReturned from “Junk”: 1\nFrom blocked senders: 1\n" in text_of(digest)
    found = sections(digest)
    assert len(found.pop("FROM BLOCKED SENDERS")) == 1 and "See WWW·bad·example" in text_of(digest)
    assert found == {
        "WORTH A LOOK IN “JUNK”": ["Looks good"],
        "JUNKED, THE LEAST SURE FIRST": ["You won"],
        "RETURNED FROM “JUNK”": ["From Ann"],
    }
    assert "mailfilter allow lifts it" in text_of(digest) and not re.search(
        "earlier spam|: 0", text_of(digest)
    )

    raw = taught.messages("INBOX")[-1]
    taught.configure(settle_hours=0)
    taught.run_once()
    lessons = taught.lessons()
    taught.flag(raw, SEEN)
    taught.run_once()
    taught.move(raw, "INBOX", "Junk")
    taught.run_once()
    assert (taught.lessons(), notes(taught)) == (lessons, [])


def test_a_weekly_digest_comes_with_nothing_to_tell_and_compares_the_weeks(weekly, let_pass):
    let_pass(days=6)
    weekly.run_once()
    assert notes(weekly) == []
    let_pass(days=1.1)
    weekly.run_once()
    [quiet] = notes(weekly)
    assert ": 0" not in text_of(quiet) and "all is well" not in text_of(quiet)
    assert quiet["Subject"] == "Nothing needs your attention."
    assert "knows that it missed a spam only when" in text_of(quiet)


def test_each_week_is_set_against_the_last(weekly, let_pass):
    weekly.junk()
    weekly.junk()
    let_pass(days=0.01)
    weekly.junk()
    for count in (2, 3):
        let_pass(days=7.1)
        weekly.run_once()
        weekly.run_once()
        assert len(notes(weekly)) == count
    figures = [re.findall("(?m)^From blocked senders: (.*)", text_of(note)) for note in notes(weekly)]
    assert figures == [["1"], ["2 (last week: 1)"], []]


def test_a_daily_digest_comes_only_with_something_to_tell(owner, let_pass):
    owner.configure({"digest": "daily"})
    owner.junk()
    let_pass(days=1.1)
    owner.run_once()
    owner.junk()
    assert len(notes(owner)) == 1
    let_pass(days=1.1)
    owner.run_once()
    assert len(notes(owner)) == 2


def test_a_clock_that_was_once_far_ahead_does_not_end_the_digests(weekly, let_pass):
    for days in (100, -100, 7.1):
        let_pass(days=days)
        weekly.run_once()
    assert len(notes(weekly)) == 2


def test_doubtful_mail_is_listed_while_it_lies_in_the_inbox(owner, letters, doubt_everything):
    doubt_everything()
    gone, *_ = [owner.put(letters.spam(subject=f"Offer {number}")) for number in range(8)]
    owner.run_once()
    owner.move(gone, "INBOX", "Trash")
    owner.configure({"digest": "weekly"})
    owner.run_once()
    [digest] = notes(owner)
    [listed] = sections(digest).values()
    assert len(listed) == 5 and "Offer 0" not in listed and "And 2 more" in text_of(digest)


def test_unsure_is_counted_whole_but_old_mail_there_is_no_news(owner, letters, doubt_everything, let_pass):
    doubt_everything()
    owner.configure({"folders": {"unsure": "Unsure"}})
    gone, *_ = [owner.put(letters.spam()) for _ in range(16)]
    owner.run_once()
    owner.delete(gone, "Unsure")
    let_pass(days=2)
    owner.configure({"digest": "daily"})
    owner.run_once()
    assert notes(owner) == []
    owner.put(letters.spam())
    owner.run_once()
    [digest] = notes(owner)
    assert "Waiting in “Unsure”: 16 " in text_of(digest) and "And 11 more" in text_of(digest)


def test_blocked_senders_and_unopened_mailings_are_named(owner, letters):
    owner.configure({"folders": {"block": "Block"}})
    owner.run_once()
    for shop, flags in [("unread", [])] * 3 + [("read", []), ("read", []), ("read", [SEEN]), ("rare", [])]:
        headers = {"List-Unsubscribe": f"<https://{shop}.example/u>"}
        raw = letters.ham("newsletter", sender=f"news@{shop}.example", headers=headers, age_days=9)
        owner.put(raw, "INBOX", flags, 9)
    owner.move(owner.keep(letters.ham("work", sender="pest@firm.example")), "INBOX", "Block")
    owner.run_once()
    for _ in range(2):
        owner.put(letters.ham("work", sender="pest@firm.example"))
    owner.configure({"digest": "weekly"})
    owner.run_once()
    unopened, blocked = (
        text_of(*notes(owner)).split("rarely open: 1 ")[1].split("== From blocked senders: 2 ")
    )
    assert "pest at firm·example" in blocked and "message from “Block” to the inbox" in blocked
    assert "news at unread·example" in unopened and "Opened: 0 of 3" in unopened


@pytest.mark.parametrize("days", [10, 40])
def test_all_is_not_well_while_a_gesture_is_held_back(taught, let_pass, days):
    taught.move_all("INBOX", "Junk")
    taught.run_once()
    assert taught.status()["held_back"]
    let_pass(days=days - 8)
    taught.configure({"digest": "weekly"})
    taught.run_once()
    let_pass(days=8)
    taught.run_once()
    text = text_of(notes(taught)[-1])
    assert "all is well" not in text and ("Move them back" in text) == (days < 30)


def test_mailings_in_later_are_counted_apart_from_spam(owner, letters):
    owner.configure({"digest": "weekly", "folders": {"later": "Later"}}, starter="shipped")
    owner.run_once()
    text = "Read this week's stories and discover our new offers. Unsubscribe from this newsletter."
    bulk = {"List-Unsubscribe": "<https://shop.example/u>"}
    raw = owner.put(letters.write("Shop <news@shop.example>", "This week", text, headers=bulk))
    owner.run_once()
    assert owner.where(raw) == ["Later"]
    [note] = notes(owner)
    assert sections(note) == {"NEW IN “LATER”": ["Shop (news at shop·example): 1"]}
    assert "Moved to “Later”: 1" in text_of(note) and "Spam caught" not in text_of(note)


def test_watching_only_lists_what_would_have_been_junked(owner, letters):
    owner.configure({"digest": "daily", "watch_only": True})
    owner.put(letters.blocked(subject="Offer"))
    owner.run_once()
    assert list(map(sections, notes(owner))) == [{"SPAM LEFT IN THE INBOX": ["Offer"]}]


@pytest.mark.parametrize("digest", ["weekly", "off"])
def test_a_problem_gets_one_note_each_time_that_it_begins(owner, digest):
    owner.configure({"digest": digest, "folders": {"watch": ["Shopping"]}})
    for _ in range(2):
        owner.run_once()
        owner.run_once()
        owner.imap.create_folder("Shopping")
        owner.run_once()
        owner.imap.delete_folder("Shopping")
    assert ["Shopping" in text_of(note) for note in notes(owner)] == [True, True] * (digest != "off")


def test_a_damaged_state_gets_one_note(weekly):
    weekly.state_file("state.db").write_text("not a database" * 100)
    for _ in range(2):
        weekly.run_once(exit_code=1)
    [note] = notes(weekly)
    assert "stopped" in note["Subject"] and "backup" in text_of(note)


@pytest.mark.parametrize(
    ("days", "expected"), [(0.9, []), (1.25, ["mailfilter is sorting again, after 30 hours"])]
)
def test_an_outage_of_over_a_day_gets_one_note_when_it_ends(weekly, let_pass, days, expected):
    weekly.configure({"port": free_ports(1)[0]})
    weekly.run_once(exit_code=1)
    let_pass(days=days)
    weekly.configure({"port": weekly.server.port})
    weekly.run_once()
    weekly.run_once()
    assert [note["Subject"] for note in notes(weekly)] == expected


def test_the_daemon_sends_the_digest_and_its_absence_is_an_outage(weekly, letters, let_pass):
    daemon = weekly.start_daemon()
    weekly.put(letters.blocked())
    wait_for(lambda: notes(weekly), 30, "the digest")
    assert daemon.stop() == 0
    let_pass(days=3)
    weekly.run_once()
    _, outage = notes(weekly)
    assert "not sorted for 3 days" in text_of(outage)
