"""Each gesture where folders are labels and threads move whole. A label left behind says nothing."""

import pytest

from mailfilter.account.history.scam_notes import follow_note
from mailfilter.domain.places import Place, Role
from mailfilter.store.care import ScamNote
from mailfilter.store.state import open_store
from tests.support.kinds import mailing, receipt
from tests.support.letters import OWNER, message_id
from tests.support.owner import SEEN
from tests.support.providers import Gmail

ANN, BOB = "Ann <ann@far.example>", "Bob <bob@office.example>"
SPAM = Gmail.folders["Junk"]
FOLDERS = {"later": "Later", "unsure": "Unsure", "block": "Block", "allow": "Allow"}
OWN_FOLDERS = {"filing": ["Receipts"], "train_spam": "Bad"}


@pytest.fixture
def gmail():
    return Gmail()


@pytest.fixture
def owner(proxied, bare_dovecot, gmail):
    owner = proxied(gmail, server=bare_dovecot)
    gmail.furnish(owner)
    for name in ("Receipts", "Bad", "Work"):
        owner.imap.create_folder(name)
    owner.configure(account={"folders": FOLDERS | OWN_FOLDERS})
    owner.run_once()
    return owner


def labels(owner, raw):
    return [name for name in owner.where(raw) if name != Gmail.folders["All"]]


def lands(owner, raw):
    owner.put(raw)
    owner.run_once()
    [label] = labels(owner, raw)
    return label


def listed(owner, command):
    """Who is blocked or allowed after the next pass."""
    owner.run_once()
    listing = owner.cli(command).output
    return [name for name in ("ann@", "bob@", "owner@") if name in listing]


def shown_in(owner, role):
    """How many messages the weekly note would list there."""
    with open_store(owner.state_file("state.db").parent, "read") as store:
        if role is Role.UNSURE:
            return len(store.journal.lying_in(role))
        return sum(map(len, store.journal.put_away(role, 0).values()))


@pytest.fixture
def letter(owner, letters):
    raw = owner.put(letters.ham("personal", sender=ANN), flags=[SEEN])
    owner.run_once()
    return raw


def conversation(owner, letters, folder="INBOX"):
    """Ann began it, the owner answered, and Bob joined in."""
    first = owner.put(letters.ham("work", sender=ANN, age_days=1), folder, [SEEN], age_days=1)
    mine = letters.write(OWNER, to=ANN, headers={"Received": None, "In-Reply-To": message_id(first)})
    owner.put(mine, Gmail.folders["Sent"], [SEEN])
    last = letters.ham("work", sender=BOB, headers={"In-Reply-To": message_id(mine)})
    owner.put(last, folder, [SEEN])
    return first, mine, last


def test_a_lifted_block_stays_lifted_while_its_label_is_on(owner, gmail, letter):
    gmail.move_to("Block", letter)
    assert listed(owner, "block") == ["ann@"]
    gmail.add_label("Work", letter)
    assert listed(owner, "block") == ["ann@"]
    gmail.move_to_inbox(letter)
    assert (listed(owner, "block"), labels(owner, letter)) == ([], ["Block", "INBOX", "Work"])
    owner.renumber("Block")
    assert listed(owner, "block") == []
    gmail.archive(letter)
    assert listed(owner, "block") == []
    owner.renumber("Block", "INBOX", "Work")
    assert listed(owner, "block") == []
    assert "ann@" not in owner.cli("senders").output

    gmail.remove_label("Block", letter)
    gmail.add_label("Block", letter)
    assert listed(owner, "block") == ["ann@"]
    gmail.remove_label("Block", letter)
    assert (listed(owner, "block"), owner.corrections()) == ([], (0, 0))


def test_a_lost_state_brings_no_lifted_block_back(owner, gmail, letter):
    gmail.move_to("Block", letter)
    gmail.move_to_inbox(letter)
    for path in owner.state_dir.glob("*/state.db*"):
        path.unlink()
    assert listed(owner, "block") == []
    gmail.archive(letter)
    assert listed(owner, "block") == []


@pytest.mark.parametrize(("label", "expected"), [("Block", []), ("Allow", ["ann@"])])
def test_there_and_back_between_two_passes(owner, gmail, letter, label, expected):
    gmail.move_to(label, letter)
    gmail.move_to_inbox(letter)
    assert listed(owner, label.lower()) == expected
    gmail.archive(letter)
    assert listed(owner, label.lower()) == expected


@pytest.mark.parametrize("label", ["Block", "Allow"])
def test_a_label_that_not_spam_restores_says_nothing(owner, gmail, letter, label):
    gmail.add_label(label, letter)
    assert listed(owner, label.lower()) == ["ann@"]
    gmail.report_spam(letter)
    owner.run_once()
    gmail.not_spam(letter)
    assert (listed(owner, label.lower()), labels(owner, letter)) == ([], [label, "INBOX"])
    assert owner.corrections() == (0, 1)


def test_deleting_lifts_no_block(owner, gmail, letter):
    gmail.move_to("Block", letter)
    owner.run_once()
    gmail.delete(letter)
    assert listed(owner, "block") == ["ann@"]


def test_a_client_that_only_copies_lifts_a_block_too(new_owner, dovecot, letters):
    owner = new_owner(dovecot)
    owner.configure(account={"folders": FOLDERS})
    letter = owner.keep(letters.ham("personal", sender=ANN))
    owner.move(letter, "INBOX", "Block")
    assert listed(owner, "block") == ["ann@"]
    owner.imap.copy([owner.select(letter, "Block").uid], "INBOX")
    assert listed(owner, "block") == []
    owner.move(letter, "INBOX", "Trash")
    assert listed(owner, "block") == []


def test_later_and_back_and_on_to_another_folder(owner, gmail, letters):
    first = mailing(letters)
    assert (lands(owner, first), shown_in(owner, Role.LATER)) == ("Later", 1)
    gmail.move_to_inbox(first)
    assert (lands(owner, mailing(letters)), shown_in(owner, Role.LATER)) == ("INBOX", 0)
    gmail.archive(first)
    assert (lands(owner, mailing(letters)), shown_in(owner, Role.LATER)) == ("INBOX", 0)
    owner.cli("undo", "--since", "1h")
    assert labels(owner, first) == ["Later"]
    gmail.move_to_inbox(first)
    owner.run_once()
    gmail.move_to("Receipts", first)
    assert lands(owner, mailing(letters)) == "Receipts"


def test_a_label_files_once_its_message_leaves_the_inbox(owner, gmail, letters):
    first = receipt(letters)
    lands(owner, first)
    gmail.add_label("Receipts", first)
    assert lands(owner, receipt(letters)) == "INBOX"
    gmail.archive(first)
    assert lands(owner, receipt(letters)) == "Receipts"
    gmail.move_to_inbox(first)
    owner.run_once()
    gmail.archive(first)
    assert lands(owner, receipt(letters)) == "INBOX"


def test_the_label_of_a_servers_rule_files_nothing(owner, gmail, letters):
    first = owner.put(receipt(letters))
    gmail.add_label("Receipts", first)
    owner.run_once()
    gmail.archive(first)
    assert lands(owner, receipt(letters)) == "INBOX"


def test_our_move_and_its_undoing_leave_other_labels_alone(owner, gmail, letters):
    news = owner.put(mailing(letters))
    gmail.add_label("Work", news)
    owner.run_once()
    assert labels(owner, news) == ["Later", "Work"]
    owner.cli("undo", "--since", "1h")
    assert (labels(owner, news), owner.corrections()) == (["INBOX", "Work"], (0, 0))
    assert lands(owner, mailing(letters)) == "Later"


def test_out_of_unsure(owner, gmail, letters):
    good, bad = owner.put(letters.ham(), "Unsure"), owner.put(letters.spam(), "Unsure")
    owner.run_once()
    assert shown_in(owner, Role.UNSURE) == 2
    gmail.move_to_inbox(good)
    gmail.report_spam(bad)
    owner.run_once()
    assert (owner.corrections(), shown_in(owner, Role.UNSURE)) == ((1, 1), 0)
    gmail.archive(good)
    owner.renumber("Unsure")
    owner.run_once()
    assert (owner.corrections(), shown_in(owner, Role.UNSURE)) == ((1, 1), 0)


@pytest.mark.parametrize("label", ["Bad", "Work"])
def test_a_rescue_from_a_label_for_spam(owner, gmail, letter, label):
    owner.configure(account={"folders": FOLDERS | OWN_FOLDERS | {"junk": "Work"}})
    owner.run_once()
    gmail.move_to(label, letter)
    owner.run_once()
    assert owner.corrections() == (1, 0)
    gmail.move_to_inbox(letter)
    owner.run_once()
    assert owner.corrections() == (0, 1)
    gmail.archive(letter)
    owner.renumber(label)
    owner.run_once()
    assert owner.lessons() == (0, 1)


@pytest.mark.parametrize(("label", "after_return"), [("Block", []), ("Allow", ["ann@"])])
def test_a_thread_lists_one_author(owner, gmail, letters, label, after_return):
    thread = conversation(owner, letters)
    owner.run_once()
    gmail.move_to(label, *thread)
    assert listed(owner, label.lower()) == ["ann@"]
    gmail.move_to_inbox(*thread)
    assert listed(owner, label.lower()) == after_return
    owner.renumber(label)
    assert (listed(owner, label.lower()), owner.corrections()) == (after_return, (0, 0))


@pytest.mark.parametrize("label", [SPAM, "Bad"])
def test_a_thread_that_is_junked_and_taken_back_is_one_correction(owner, gmail, letters, label):
    thread = conversation(owner, letters)
    owner.run_once()
    if label == SPAM:
        gmail.report_spam(*thread)
    else:
        gmail.move_to(label, *thread)
    owner.run_once()
    assert owner.corrections() == (1, 0)
    gmail.move_to_inbox(*thread)
    owner.run_once()
    assert owner.corrections() == (0, 1)


@pytest.mark.parametrize("folder", [SPAM, "Unsure"])
def test_a_rescued_thread_vouches_for_one_author(owner, gmail, letters, folder):
    thread = conversation(owner, letters, folder)
    owner.run_once()
    gmail.move_to_inbox(*thread)
    owner.run_once()
    assert owner.corrections() == (0, 1)
    assert "bob@" not in owner.cli("senders").output


def test_a_thread_of_posts_sends_one_author_to_later(owner, gmail, letters):
    def post(sender, **headers):
        of_list = {"List-Id": "<dev.lists.example>", "List-Post": "<mailto:dev@lists.example>"}
        return letters.ham("work", sender=sender, headers=of_list | headers)

    first = owner.put(post(ANN), flags=[SEEN], age_days=1)
    second = owner.put(post(BOB, References=message_id(first)), flags=[SEEN])
    owner.run_once()
    gmail.move_to("Later", first, second)
    assert (lands(owner, post(ANN)), lands(owner, post(BOB))) == ("Later", "INBOX")
    assert "bob@" not in owner.cli("senders").output


def test_a_carers_note_comes_back_with_its_block_label():
    copies = [Place("Block", 2, Role.BLOCK), Place("INBOX", 9, Role.INBOX)]
    assert follow_note(ScamNote(None, 5.0), copies, 6.0) == ScamNote(copies[1], None)
    assert follow_note(ScamNote(copies[1], None), copies, 7.0) == ScamNote(copies[1], 7.0)


def test_snoozing_a_thread_grants_nothing(owner, gmail, letters):
    thread = conversation(owner, letters)
    owner.run_once()
    before = owner.cli("senders").output
    gmail.archive(*thread)
    owner.run_once()
    gmail.move_to_inbox(*thread)
    owner.run_once()
    assert (owner.cli("senders").output, owner.corrections()) == (before, (0, 0))


@pytest.mark.parametrize("label", ["Receipts", "Later"])
def test_spam_that_a_filter_labels_on_delivery_is_still_judged(owner, letters, label):
    spam = owner.put(owner.put(letters.blocked()), label)
    owner.run_once()
    assert labels(owner, spam) == [SPAM]


def test_a_label_that_was_put_on_twice_and_left_behind_stops_no_pass(newcomer):
    newcomer.configure({"folders": {"allow": "Allow"}})
    raw = newcomer.junk()
    newcomer.put(raw, "Allow", ["\\Deleted"])
    newcomer.put(raw, "Allow")
    newcomer.move(raw, "Junk", "INBOX")
    newcomer.run_once()
    assert newcomer.where(raw) == ["Allow", "INBOX"] and newcomer.corrections() == (0, 1)
