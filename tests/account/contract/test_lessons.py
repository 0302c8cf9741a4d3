"""What each of the owner's actions teaches, however their client moves mail.

The daemon is down between two passes, so each test also shows a move being found afterwards.
"""

import pytest

from tests.support.letters import OWNER
from tests.support.owner import ANSWERED, FLAGGED, SEEN


def test_moving_into_junk_teaches_spam(owner, style):
    missed = owner.keep()
    owner.move(missed, "INBOX", "Junk", style)
    owner.run_once()
    assert (owner.corrections(), owner.lessons(), owner.where(missed)) == ((1, 0), (1, 0), ["Junk"])
    owner.assert_at_rest()


@pytest.mark.parametrize("target", ["INBOX", "Projects"])
def test_moving_out_of_junk_teaches_ham_and_is_final(owner, style, target):
    owner.imap.create_folder("Projects")
    owner.put(owner.letters.ham(), "Projects")
    rescued = owner.junk()
    owner.move(rescued, "Junk", target, style)
    owner.run_once()
    assert (owner.corrections(), owner.lessons(), owner.where(rescued)) == ((0, 1), (0, 1), [target])
    owner.assert_at_rest()


@pytest.mark.parametrize("target", ["Trash", "Archive", "Junk/Old"])
def test_moving_from_junk_to_trash_the_archive_or_under_junk_is_no_rescue(owner, style, target):
    owner.imap.create_folder("Junk/Old")
    owner.move(owner.junk(), "Junk", target, style)
    owner.run_once()
    assert (owner.corrections(), owner.lessons()) == ((0, 0), (0, 0))


def test_a_change_of_mind_replaces_the_lesson(owner, style):
    message = owner.keep()
    for source, target, lessons in [("INBOX", "Junk", (1, 0)), ("Junk", "INBOX", (0, 1))] * 2:
        owner.move(message, source, target, style)
        owner.run_once()
        assert (owner.corrections(), owner.lessons(), owner.where(message)) == (lessons, lessons, [target])


def test_a_correction_replaces_a_settled_lesson(owner, letters, style):
    owner.configure(settle_hours=0)
    spam = owner.put(letters.spam(), flags=[SEEN])
    owner.run_once()
    assert (owner.lessons(), owner.corrections()) == ((0, 1), (0, 0))
    owner.move(spam, "INBOX", "Junk", style)
    owner.run_once()
    assert (owner.lessons(), owner.corrections()) == ((1, 0), (1, 0))


def test_filed_mail_settles_as_ham(owner, style):
    owner.configure(settle_hours=0)
    owner.move(owner.keep(), "INBOX", "Archive", style)
    owner.run_once()
    assert (owner.lessons(), owner.corrections()) == ((0, 1), (0, 0))


@pytest.mark.parametrize("flag", [ANSWERED, FLAGGED, SEEN])
def test_answered_flagged_or_read_mail_settles_as_ham(owner, flag):
    owner.configure(settle_hours=0)
    good = owner.keep()
    assert owner.lessons() == (0, 0)
    owner.flag(good, flag)
    owner.run_once()
    assert (owner.lessons(), owner.corrections()) == ((0, 1), (0, 0))


def test_nothing_settles_before_its_time_and_unread_mail_never(owner, letters):
    owner.flag(owner.keep(), SEEN)
    owner.keep()
    owner.put(letters.spam(), "Junk")
    owner.junk()
    assert owner.lessons() == (0, 0)

    owner.configure(settle_hours=0)
    owner.run_once()
    assert (owner.lessons(), owner.corrections()) == ((1, 1), (0, 0))  # blocked mail teaches nothing


def test_trashed_and_vanished_mail_teaches_nothing(owner, style):
    trashed, vanished = owner.keep(), owner.keep()
    owner.flag(trashed, SEEN)
    owner.move(trashed, "INBOX", "Trash", style)
    owner.delete(vanished, "INBOX")
    owner.configure(settle_hours=0)
    owner.run_once()
    assert owner.lessons() == (0, 0)


def test_emptying_junk_teaches_nothing_and_keeps_the_lessons(owner):
    missed = owner.keep()
    owner.move(missed, "INBOX", "Junk")
    caught = owner.junk()
    owner.delete(missed, "Junk")
    owner.delete(caught, "Junk")
    owner.configure(settle_hours=0)
    owner.run_once()
    assert (owner.corrections(), owner.lessons()) == ((1, 0), (1, 0))


def test_someone_the_owner_wrote_to_is_known(owner, letters):
    owner.file_history(ham=100, spam=50)
    owner.put(letters.write(OWNER, to="friend@far.example", headers={"Received": None}), "Sent", [SEEN])
    owner.configure(settle_hours=0)
    owner.run_once()
    friend, stranger = (
        owner.put(letters.spam("lottery", sender=sender, is_signed=True))
        for sender in ("friend@far.example", "stranger@near.example")
    )
    owner.run_once()
    assert (owner.where(friend), owner.where(stranger)) == (["INBOX"], ["Junk"])


def test_training_folders_teach_what_was_never_seen_in_the_inbox(newcomer, letters):
    for name in ("Is spam", "Is good"):
        newcomer.imap.create_folder(name)
    newcomer.configure(account={"folders": {"train_spam": "Is spam", "train_ham": "Is good"}})
    newcomer.run_once()
    newcomer.put(letters.spam(), "Is spam")
    newcomer.put(letters.ham(), "Is good")
    newcomer.run_once()
    assert newcomer.corrections() == (1, 1)
    newcomer.assert_at_rest()
