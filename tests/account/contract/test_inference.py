"""IMAP never says who moved a message. These are the cases in which it is easy to infer wrongly."""

import re
import shutil

import pytest

from tests.support.owner import SEEN


def copy(owner, raw, source, target):
    owner.imap.copy([owner.select(raw, source).uid], target)


def redelivered(raw):
    """The same message, come in once more: only the receiving server's own header differs."""
    return raw.replace(b"with ESMTPS id ", b"with ESMTPS id again")


def test_our_own_move_is_no_correction(owner):
    owner.junk()
    owner.assert_at_rest()
    assert (owner.corrections(), owner.lessons()) == ((0, 0), (0, 0))


def test_the_providers_delivery_to_junk_is_no_correction_but_its_rescue_is(owner, letters, style):
    good = owner.put(letters.blocked(), "Junk")
    owner.run_once()
    assert owner.corrections() == (0, 0)
    owner.move(good, "Junk", "INBOX", style)
    owner.run_once()
    assert (owner.corrections(), owner.where(good)) == ((0, 1), ["INBOX"])


def test_a_rescue_that_something_overrides_stays_in_the_history(owner, letters):
    message = owner.put(letters.blocked(subject="Fought over"))
    owner.run_once()
    owner.move(message, "Junk", "INBOX")
    owner.run_once()
    mentions = owner.cli("history").output.count("Fought over")
    owner.move(message, "INBOX", "Junk")  # a provider's late filter looks just like this
    owner.run_once()
    assert owner.cli("history").output.count("Fought over") > mentions > 0


def test_mail_junked_before_we_saw_it_is_learned_as_spam(owner, letters, style):
    spam = owner.put(letters.spam(), age_days=1)
    owner.move(spam, "INBOX", "Junk", style)
    owner.configure(settle_hours=0)
    owner.run_once()
    assert (owner.where(spam), owner.lessons()) == (["Junk"], (1, 0))
    if owner.imap.has_capability("SAVEDATE") and style != "append":
        assert owner.corrections() == (1, 0)  # it was saved in Junk a day after it came


@pytest.mark.parametrize(("flags", "age_days"), [([SEEN], 0), ([], 4)], ids=["read", "old"])
def test_mail_rescued_before_we_saw_it_in_junk_stays(owner, letters, style, flags, age_days):
    good = owner.put(letters.blocked(age_days=age_days), "Junk", flags, age_days)
    owner.move(good, "Junk", "INBOX", style)
    owner.run_once()
    assert owner.where(good) == ["INBOX"]


@pytest.mark.parametrize("away", ["Trash", "Archive"])
def test_mail_that_comes_back_to_the_inbox_is_not_scored_again(owner, letters, style, away):
    known = owner.keep(letters.ham(sender="old@later-blocked.example"))
    owner.move(known, "INBOX", away, style)
    owner.run_once()
    owner.configure(block=["later-blocked.example"])
    owner.move(known, away, "INBOX", style)
    owner.run_once()
    assert (owner.where(known), owner.corrections()) == (["INBOX"], (0, 0))


def test_mail_restored_after_junk_was_purged_is_not_junked_again(owner):
    message = owner.junk()
    owner.delete(message, "Junk")
    owner.run_once()
    owner.run_once()
    owner.put(message)  # restored from the provider's recoverable items
    owner.run_once()
    assert owner.where(message) == ["INBOX"]


def test_copies_in_both_folders_teach_nothing_until_one_goes(owner):
    message = owner.keep()
    copy(owner, message, "INBOX", "Junk")
    owner.run_once()
    owner.run_once()
    assert (owner.corrections(), owner.where(message)) == ((0, 0), ["INBOX", "Junk"])

    owner.flag(message, r"\Deleted")  # changes no count and no UIDNEXT
    owner.run_once()
    assert owner.corrections() == (1, 0)


def test_a_copy_out_of_junk_is_never_moved_back(owner):
    message = owner.junk()
    copy(owner, message, "Junk", "INBOX")
    owner.run_once()
    assert (owner.corrections(), owner.where(message)) == ((0, 0), ["INBOX", "Junk"])

    owner.flag(message, r"\Deleted", folder="Junk")
    owner.run_once()
    assert (owner.corrections(), owner.where(message)) == ((0, 1), ["INBOX"])


def test_a_move_that_deletes_first_and_uploads_later(owner):
    missed, rescued = owner.keep(), owner.junk()
    owner.delete(missed, "INBOX")
    owner.delete(rescued, "Junk")
    owner.run_once()
    owner.put(missed, "Junk")
    owner.put(rescued, "INBOX")
    owner.run_once()
    assert (owner.corrections(), owner.where(rescued)) == ((1, 1), ["INBOX"])


REWRITES = {
    "mbsync": lambda raw: raw.replace(b"\r\n\r\n", b"\r\nX-TUID: abcdefghijkl\r\n\r\n", 1),
    "offlineimap": lambda raw: b"X-OfflineIMAP: 123-456\r\n" + raw,
    "refolded, with a new body": lambda raw: raw.replace(b"\r\n\tby", b" by") + b"\r\nconverted\r\n",
    "without Received": lambda raw: re.sub(rb"Received: .*\r\n\t.*\r\n", b"", raw),
}


@pytest.mark.parametrize("rewrite", REWRITES.values(), ids=REWRITES)
def test_a_client_that_rewrites_what_it_moves(owner, rewrite):
    message = owner.junk()
    rescued = owner.put(rewrite(message))
    owner.delete(message, "Junk")
    owner.run_once()
    assert rescued != message
    assert (owner.corrections(), owner.where(rescued)) == ((0, 1), ["INBOX"])


@pytest.mark.parametrize("is_first_purged", [False, True])
def test_a_second_delivery_is_no_rescue(owner, is_first_purged):
    first = owner.junk()
    if is_first_purged:
        owner.delete(first, "Junk")
    second = owner.put(redelivered(first))
    owner.run_once()
    assert (owner.corrections(), owner.where(second)) == ((0, 0), ["Junk"])


def test_an_identical_second_delivery_does_not_make_emptying_junk_a_rescue(owner, letters):
    message = owner.put(letters.blocked(), age_days=0.001)
    owner.run_once()
    owner.put(message)
    owner.run_once()
    owner.delete(message, "Junk")
    owner.run_once()
    assert (owner.corrections(), owner.lessons()) == ((0, 0), (0, 0))


def test_from_junk_through_trash_to_the_inbox_is_a_rescue(owner, style):
    message = owner.junk()
    owner.move(message, "Junk", "Trash", style)
    owner.run_once()
    owner.move(message, "Trash", "INBOX", style)
    owner.run_once()
    assert (owner.corrections(), owner.where(message)) == ((0, 1), ["INBOX"])


@pytest.mark.parametrize("gap", [5, 12])
def test_a_gap_in_junks_uids_does_not_make_new_mail_a_rescue(owner, letters, gap):
    for _ in range(gap):
        owner.delete(owner.put(letters.spam(), "Junk"), "Junk")
    assert owner.sorts(*(letters.blocked() for _ in range(5))) == ["Junk"] * 5


@pytest.mark.parametrize("whole_folder", [True, False], ids=["folder", "database"])
def test_a_restored_state_does_not_junk_rescued_mail_again(owner, letters, tmp_path, whole_folder):
    backup = shutil.copytree(owner.state_dir, tmp_path / "backup")
    rescued = owner.junk()
    owner.move(rescued, "Junk", "INBOX")
    owner.run_once()
    if whole_folder:
        shutil.rmtree(owner.state_dir)
        shutil.copytree(backup, owner.state_dir)
    else:
        shutil.copy(next(backup.glob("*/state.db")), owner.state_file("state.db"))
    owner.run_once()
    assert owner.where(rescued) == ["INBOX"]
    owner.junk()


@pytest.mark.parametrize("message_id", [None, "<>", "<same@example.net>", '<a(b "c*@example.net>'])
def test_messages_are_told_apart_whatever_their_message_id(owner, letters, message_id):
    headers = {"Message-ID": message_id}
    good, missed = (owner.put(letters.ham(headers=headers)) for _ in range(2))
    spam = owner.put(letters.blocked(headers=headers))
    owner.run_once()
    owner.move(missed, "INBOX", "Junk")
    owner.run_once()
    assert (owner.messages("INBOX"), owner.messages("Junk")) == ([good], [spam, missed])
    assert owner.corrections() == (1, 0)


def test_restored_old_mail_is_not_moved(owner, letters):
    restored = [owner.put(letters.blocked(age_days=400), age_days=400) for _ in range(3)]
    owner.run_once()
    assert owner.messages("INBOX") == restored


def test_keywords_that_a_clients_filter_set_on_new_mail_decide_nothing(newcomer, letters):
    newcomer.configure(settle_hours=0)
    newcomer.run_once()
    marked = newcomer.put(letters.ham(), flags=["$Junk", "Junk"])
    spam = newcomer.put(letters.blocked(), flags=["$NotJunk", "NonJunk"])
    flags = newcomer.stored("INBOX")[1].flags
    newcomer.run_once()
    assert (newcomer.messages("INBOX"), newcomer.corrections()) == ([marked], (0, 0))
    [moved] = newcomer.stored("Junk")
    assert (moved.raw, set(map(str.lower, moved.flags))) == (spam, set(map(str.lower, flags)))


def test_a_message_in_several_folders_is_one_lesson(owner):
    owner.imap.create_folder("Projects")
    good = owner.keep()
    owner.flag(good, SEEN)
    copy(owner, good, "INBOX", "Archive")
    copy(owner, good, "INBOX", "Projects")
    owner.configure(settle_hours=0)
    owner.run_once()
    assert owner.lessons() == (0, 1)
