"""A gesture means what a person would mean by it, by whatever means and into whatever folder."""

import pytest

from tests.support.letters import OWNER, message_id
from tests.support.owner import SEEN
from tests.support.providers import Gmail

PEST, COLLEAGUE = "Pest <pest@far.example>", "Colleague <colleague@office.example>"
REGULARS = [f"Friend {number} <friend@home{number}.example>" for number in range(8)]
FOLDERS = {"folders": {"block": "Block", "unsure": "Unsure"}}


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot)
    owner.configure(account=FOLDERS)
    owner.run_once()
    return owner


def blocked(owner):
    listing = owner.cli("block").output
    return [name for name in ("pest@", "colleague@", "owner@", "friend@") if name in listing]


def reply(letters, sender, parent):
    return letters.ham("work", sender=sender, headers={"In-Reply-To": message_id(parent)})


def test_a_gmail_thread_in_block_blocks_only_the_pest(at_provider, letters):
    owner = at_provider(Gmail())
    owner.configure(account=FOLDERS)
    first = owner.put(letters.ham("work", sender=PEST, age_days=1), flags=[SEEN], age_days=1)
    mine = letters.write(OWNER, to=PEST, headers={"Received": None, "In-Reply-To": message_id(first)})
    owner.put(mine, "[Gmail]/Sent Mail", [SEEN])
    last = owner.put(reply(letters, COLLEAGUE, mine), flags=[SEEN])
    owner.run_once()
    owner.move_all("INBOX", "Block")
    owner.put(mine, "Block", [SEEN])
    later = [owner.put(letters.ham("work", sender=one)) for one in (PEST, COLLEAGUE, OWNER)]
    owner.run_once()
    assert (blocked(owner), owner.messages("[Gmail]/Spam")) == (["pest@"], later[:1])
    assert last in owner.messages("Block")


@pytest.mark.parametrize("target", ["Block", "Junk"])
def test_a_trusted_person_who_began_the_thread_only_rides_along(owner, letters, target):
    owner.configure(settle_hours=0)
    for _ in range(3):
        owner.put(letters.ham("work", sender=COLLEAGUE), "Archive", [SEEN])
    first = owner.put(letters.ham("work", sender=COLLEAGUE), flags=[SEEN])
    owner.put(reply(letters, PEST, first), flags=[SEEN])
    owner.run_once()
    owner.move_all("INBOX", target)
    owner.run_once()
    corrected = [event["sender"] for event in owner.history("--only", "corrections")]
    assert (blocked(owner), corrected) == (
        (["pest@"], []) if target == "Block" else ([], ["pest@far.example"])
    )
    owner.move(first, target, "INBOX")
    owner.run_once()
    assert owner.corrections()[1] == 0


@pytest.mark.parametrize("means", ["Block", "Junk", "keyword"])
@pytest.mark.parametrize("age_days", [9, 0], ids=["lessons", "no lessons yet"])
def test_select_all_is_held_back(owner, letters, means, age_days):
    for sender in REGULARS * 3:
        owner.put(letters.ham("personal", sender=sender, age_days=age_days), flags=[SEEN], age_days=age_days)
    owner.run_once()
    lessons = owner.lessons()
    if means == "keyword":
        owner.imap.select_folder("INBOX")
        owner.imap.add_flags(owner.imap.search("ALL"), ["$Junk"])
    else:
        owner.move_all("INBOX", means)
    assert owner.sorts(*(letters.ham("personal", sender=one) for one in REGULARS)) == ["INBOX"] * 8
    assert (owner.status()["held_back"], owner.lessons(), blocked(owner)) == (24, lessons, [])
    assert "You moved 24 messages at once" in owner.cli("status").output
    assert owner.history("--only", "corrections") == []


@pytest.mark.parametrize(("people", "each", "held"), [(8, 1, 8), (3, 10, 30), (2, 10, 0)])
def test_a_few_correspondents_at_once_are_a_slip_but_two_are_not(owner, letters, people, each, held):
    for sender in REGULARS[:people]:
        owner.send(sender)
        for _ in range(each):
            owner.put(letters.ham("personal", sender=sender), flags=[SEEN])
    owner.run_once()
    owner.move_all("INBOX", "Block")
    owner.run_once()
    assert (owner.status()["held_back"], blocked(owner)) == (held, [] if held else ["friend@"])


def test_the_owner_cannot_block_their_own_notes(owner, letters):
    owner.put(letters.ham("personal", sender=OWNER, is_signed=True), "Block")
    owner.send(COLLEAGUE)
    owner.run_once()
    assert owner.sorts(letters.ham("personal", sender=OWNER, is_signed=True)) == ["INBOX"]


def test_select_all_is_held_back_in_an_inbox_that_was_never_read(owner, letters):
    owner.sorts(*(letters.ham("personal", sender=sender) for sender in REGULARS * 3))
    owner.move_all("INBOX", "Block")
    owner.run_once()
    assert (owner.status()["held_back"], blocked(owner)) == (24, [])


@pytest.mark.parametrize(("is_picked_out", "held"), [(True, 0), (False, 32)])
def test_a_few_strangers_flood_teaches_when_it_is_picked_out_of_other_mail(
    owner, letters, is_picked_out, held
):
    for number, sender in enumerate(REGULARS[:4] * 8):
        owner.put(letters.ham("personal", sender=sender), age_days=2 - number / 100)
    if is_picked_out:
        owner.put(letters.ham("work"), age_days=1.9)
    owner.run_once()
    owner.imap.select_folder("INBOX")
    owner.imap.move(owner.imap.search("ALL")[:32], "Junk")
    owner.run_once()
    assert (owner.status()["held_back"], owner.corrections()) == (held, (32 - held, 0))


def test_moving_all_of_a_fresh_junk_to_the_inbox_is_held_back(owner, letters):
    owner.sorts(*(letters.spam() for _ in range(30)))
    caught = len(owner.messages("Junk"))
    owner.move_all("Junk", "INBOX")
    owner.run_once()
    assert (owner.corrections(), owner.status()["held_back"]) == ((0, 0), caught)


@pytest.mark.parametrize("flags", [[], [SEEN]], ids=["unread", "opened"])
def test_junking_fifty_spams_at_once_teaches(owner, letters, flags):
    for _ in range(50):
        owner.put(letters.spam(age_days=9), flags=flags, age_days=9)
    owner.run_once()
    owner.move_all("INBOX", "Junk")
    owner.run_once()
    assert (owner.corrections(), owner.status()["held_back"]) == ((50, 0), 0)


def test_junking_opened_spam_from_the_same_few_senders_teaches(owner, letters):
    for number in [*range(8)] * 3:
        owner.put(letters.spam(sender=f"sales@far{number}.example"), flags=[SEEN], age_days=9)
    owner.run_once()
    owner.move_all("INBOX", "Junk")
    owner.run_once()
    assert owner.corrections() == (24, 0)


def test_rescuing_much_good_mail_from_the_host_teaches(owner, letters):
    for _ in range(25):
        owner.put(letters.ham(age_days=9), "Junk", age_days=9)
    owner.run_once()
    owner.move_all("Junk", "INBOX")
    owner.run_once()
    assert owner.corrections() == (0, 25)


def test_blocking_a_dozen_newsletters_in_a_row_is_no_slip(owner, letters):
    def issue(number):
        headers = {"List-Unsubscribe": f"<https://shop{number}.example/u>"}
        return letters.ham("newsletter", sender=f"news@shop{number}.example", headers=headers)

    for number in [*range(12)] * 2:
        owner.put(issue(number), flags=[SEEN], age_days=9)
    owner.run_once()
    owner.move_all("INBOX", "Block", 12)
    owner.run_once()
    assert (owner.status()["held_back"], owner.cli("block").output.count("block folder")) == (0, 12)


def doubtful(owner, letters, count):
    for _ in range(count):
        owner.put(letters.ham("receipt"), "Unsure")
    owner.run_once()


@pytest.mark.parametrize(
    ("target", "corrections"),
    [("Archive", (0, 10)), ("INBOX", (0, 10)), ("Junk", (10, 0)), ("Trash", (0, 0))],
)
def test_emptying_unsure_teaches(owner, letters, target, corrections):
    doubtful(owner, letters, 10)
    owner.move_all("Unsure", target)
    owner.run_once()
    assert (owner.corrections(), owner.status()["held_back"]) == (corrections, 0)


@pytest.mark.parametrize(("source", "rescued"), [("Unsure", 5), ("Junk", 0)])
def test_filing_suspects_never_erases_a_folders_lessons(owner, letters, source, rescued):
    owner.imap.create_folder("Receipts")
    for _ in range(30):
        owner.put(letters.ham("receipt", age_days=9), "Receipts", [SEEN], 9)
    for _ in range(5):
        owner.put(letters.ham("receipt"), source)
    owner.run_once()
    owner.move_all(source, "Receipts")
    owner.run_once()
    assert (owner.corrections(), owner.lessons()) == ((0, rescued), (0, 30 + rescued))


def test_a_rescue_into_an_empty_folder_counts_once_good_mail_joins_it(owner, letters):
    owner.imap.create_folder("Family")
    good = owner.put(letters.ham("personal"), "Junk")
    owner.run_once()
    owner.move(good, "Junk", "Family")
    owner.run_once()
    assert owner.corrections() == (0, 0)
    owner.move(owner.keep(letters.ham("personal")), "INBOX", "Family")
    owner.run_once()
    assert owner.corrections() == (0, 1)


def test_mail_left_in_junk_teaches_once_its_sender_is_no_longer_allowed(owner, letters):
    owner.configure(allow=["far.example"], settle_hours=0, account={"rescue": False})
    owner.put(letters.spam(sender=PEST, is_signed=True), "Junk")
    owner.run_once()
    assert owner.lessons() == (0, 0)
    owner.configure(allow=None)
    owner.run_once()
    assert owner.lessons() == (1, 0)


def test_read_mail_that_teaches_nothing_is_not_checked_in_every_pass(proxied, letters):
    owner = proxied(settle_hours=0)
    owner.imap.create_folder("Projects")
    owner.run_once()
    owner.put(letters.write(headers={"Received": None}), "Projects", [SEEN])
    owner.put(letters.ham(age_days=9), "Projects", [SEEN, "$Junk"], 9)
    owner.run_once()
    owner.run_once()
    owner.proxy.commands.clear()
    owner.run_once()
    assert (owner.lessons(), owner.proxy.sent("(EXAMINE|SELECT) .?Projects")) == ((0, 0), [])
