"""Things that owners and their hosts do which could be read as the opposite of what they mean."""

import pytest

from tests.support.letters import message_id
from tests.support.owner import SEEN
from tests.support.servers import Dovecot


@pytest.mark.parametrize("folder", ["Phishing", "Old Spam", "Archive/Unwanted"])
def test_spam_that_is_filed_away_from_junk_is_not_rescued(taught, letters, folder):
    taught.imap.create_folder(folder)
    for _ in range(6 * (folder == "Old Spam")):
        taught.put(letters.spam(age_days=90), folder, [SEEN], 90)
    for count in (1, 2, 17):
        taught.move_all("Junk", folder, count)
        taught.run_once()
        assert (taught.corrections(), taught.lessons()) == ((0, 0), (60, 120))
    assert taught.sorts(letters.spam("lottery")) == ["Junk"]


def test_a_clients_own_trash_shows_itself_by_the_spam_in_it(taught, letters):
    taught.imap.create_folder("Skraldespand")
    taught.move_all("INBOX", "Skraldespand", 30)
    taught.run_once()
    for _ in range(4):
        taught.move_all("Junk", "Skraldespand", 3)
        taught.run_once()
        assert (taught.corrections(), taught.lessons()[0]) == ((0, 0), 60)
    assert taught.sorts(letters.spam("lottery")) == ["Junk"]


def test_a_folder_of_good_mail_that_we_never_read_takes_a_rescue(newcomer, letters):
    newcomer.imap.create_folder("Family")
    for _ in range(5):
        newcomer.put(letters.ham(age_days=400), "Family", [SEEN], 400)
    newcomer.move(newcomer.junk(), "Junk", "Family")
    newcomer.run_once()
    assert newcomer.corrections() == (0, 1)


def test_from_a_folder_of_spam_to_the_inbox_is_a_rescue(owner):
    owner.imap.create_folder("Phishing")
    message = owner.junk()
    for source, target in (("Junk", "Phishing"), ("Phishing", "INBOX")):
        owner.move(message, source, target)
        owner.run_once()
    assert owner.corrections() == (0, 1)


SHARED = """
namespace team {
  type = public
  prefix = Team/
  separator = /
  %s
}
"""


def test_other_peoples_folders_teach_nothing(new_owner, dovecot, letters):
    location = "mail_path = ~/Team" if dovecot.is_2_4 else "location = maildir:~/Team"
    with Dovecot(extra=SHARED % location) as server:
        owner = new_owner(server, settle_hours=0)
        for name in ("Team/colleague/Junk", "Team/Sales"):
            owner.imap.create_folder(name)
        owner.run_once()
        for name in ("Team/colleague/Junk", "Team/Sales"):
            owner.put(letters.spam(), name, [SEEN])
        owner.run_once()
        assert owner.lessons() == (0, 0)


@pytest.mark.parametrize("folder", ["Calendar", "Kalendarz"])
def test_a_calendars_items_teach_nothing(owner, letters, folder):
    owner.configure(settle_hours=0)
    owner.imap.create_folder(folder)
    owner.run_once()
    owner.put(letters.write(subject="Dentist", headers={"Received": None}), folder, [SEEN])
    owner.run_once()
    assert owner.lessons() == (0, 0)


@pytest.mark.parametrize("steps", [[115], [10] * 11, [40]], ids=["at once", "slowly", "a page"])
def test_junking_the_whole_inbox_is_held_back(taught, letters, steps):
    for count in steps:
        taught.move_all("INBOX", "Junk", count)
        taught.run_once()
    assert (taught.corrections(), taught.lessons()) == ((0, 0), (60, 120))
    assert taught.status()["held_back"] == sum(steps)
    assert "held back" in taught.cli("status").output.lower()
    assert taught.sorts(*(letters.ham() for _ in range(20)), letters.spam("lottery")) == ["INBOX"] * 20 + [
        "Junk"
    ]

    taught.move_all("Junk", "Trash", 1)
    taught.move_all("Junk", "INBOX", sum(steps))
    taught.run_once()
    assert (taught.corrections(), taught.lessons(), taught.status()["held_back"]) == ((0, 0), (60, 120), 0)


def test_archiving_all_of_junk_is_held_back(taught, letters):
    taught.move_all("Junk", "Archive")
    assert taught.sorts(letters.spam("lottery")) == ["Junk"]
    assert (taught.corrections(), taught.lessons()) == ((0, 0), (60, 120))
    taught.move_all("Archive", "Junk", 50)
    taught.move_all("Archive", "INBOX", 1)
    taught.run_once()
    assert taught.corrections() == (0, 1)


def test_archiving_a_page_of_junk_is_held_back(taught, letters):
    taught.move_all("Junk", "Archive", 12)
    assert taught.sorts(letters.spam("lottery")) == ["Junk"]
    assert (taught.corrections(), taught.status()["held_back"]) == ((0, 0), 12)


def test_doubtful_mail_that_is_filed_in_a_folder_of_its_own_is_no_good_lesson(taught, letters):
    taught.imap.create_folder("Phishing")
    for _ in range(3):
        taught.put(letters.spam("phish", sender="desk@secure.example", is_signed=True), flags=[SEEN])
    taught.run_once()
    taught.move_all("INBOX", "Phishing", 3)
    taught.run_once()
    assert taught.lessons() == (60, 120)


def test_junking_much_unread_spam_or_one_whole_newsletter_is_no_slip(taught, letters):
    for _ in range(45):
        taught.put(letters.ham("newsletter", sender="news@club.example"), flags=[SEEN], age_days=9)
    for _ in range(30):
        taught.put(letters.spam(age_days=9), age_days=9)
    taught.run_once()
    taught.move_all("INBOX", "Junk", 75)
    taught.run_once()
    assert taught.corrections() == (75, 0)


def test_trusted_mail_that_the_host_junked_is_no_spam_lesson(newcomer, letters):
    newcomer.configure(allow=["friend.example"], settle_hours=0, account={"rescue": False})
    sent = newcomer.send("someone@far.example")
    newcomer.put(letters.ham(sender="a@friend.example"), "Junk")
    newcomer.put(letters.ham(headers={"In-Reply-To": message_id(sent)}), "Junk")
    newcomer.put(letters.spam(), "Junk")
    newcomer.run_once()
    assert newcomer.lessons() == (1, 0)


def test_a_first_message_that_the_host_junked_gives_way_to_later_good_ones(taught, letters):
    def from_shop():
        return letters.ham("receipt", sender="orders@newshop.example")

    taught.put(from_shop(), "Junk", age_days=9)
    taught.run_once()
    assert taught.sorts(from_shop()) == ["INBOX"]
    for _ in range(2):
        taught.put(from_shop(), flags=[SEEN], age_days=5)
    taught.run_once()
    assert taught.lessons() == (60, 122)
