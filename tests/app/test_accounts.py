import json
import socket

from tests.support.owner import SEEN
from tests.support.servers import HOST


def test_accounts_have_their_own_lessons_and_a_silent_one_delays_nobody(owner, new_owner, dovecot, letters):
    second = new_owner(dovecot)
    with socket.create_server((HOST, 0)) as silent:
        down = owner.account | {"port": silent.getsockname()[1], "user": "down"}
        owner.configure(accounts=[down, owner.account, second.account])
        missed = second.put(letters.spam())
        daemon = owner.start_daemon()
        for each in (owner, second):
            each.wait_until_in(each.put(letters.blocked()), "Junk", seconds=18)
        second.move(missed, "INBOX", "Junk")
        second.wait_until_in(second.put(letters.blocked()), "Junk")
        assert daemon.stop() == 0
    reports = json.loads(owner.cli("status", "--json").stdout)["accounts"]
    assert [report["corrections"]["spam"] for report in reports] == [0, 0, 1]


def test_watch_only_learns_and_records_but_moves_nothing(owner, letters, history):
    owner.configure({"watch_only": True})
    spam = owner.put(letters.blocked())
    owner.run_once()
    assert owner.where(spam) == ["INBOX"]
    assert [(event["verdict"], event["moved_to"]) for event in history()] == [("spam", None)]
    owner.move(spam, "INBOX", "Junk")
    owner.run_once()
    assert owner.corrections() == (1, 0)


def test_mark_read_touches_only_what_we_junk(owner, letters):
    owner.configure({"mark_read": True})
    for message, folder in ((letters.spam(), "Junk"), (letters.blocked(), "INBOX"), (letters.ham(), "INBOX")):
        owner.put(message, folder)
    owner.run_once()
    assert [message.flags for message in owner.stored("Junk") + owner.stored("INBOX")] == [
        set(),
        {SEEN},
        set(),
    ]


def test_unsure_mail_teaches_only_when_the_owner_files_it(owner, letters, doubt_everything):
    doubt_everything()
    owner.configure({"folders": {"unsure": "Maybe"}}, settle_hours=0)
    good, spam = owner.put(letters.ham()), owner.put(letters.spam())
    owner.run_once()
    owner.run_once()
    assert (owner.messages("Maybe"), owner.status()["lessons"]) == ([good, spam], {"spam": 0, "ham": 0})
    owner.move(good, "Maybe", "INBOX")
    owner.move(spam, "Maybe", "Junk")
    owner.run_once()
    assert (owner.where(good), owner.corrections()) == (["INBOX"], (1, 1))


def test_training_folders_teach_whatever_is_put_there(owner, letters):
    owner.configure({"folders": {"train_spam": "Learn/Spam", "train_ham": "Learn/Good"}})
    copied = owner.put(letters.spam(), flags=[SEEN])
    owner.run_once()
    owner.put(copied, "Learn/Spam")
    owner.put(letters.ham(age_days=900), "Learn/Good", age_days=900)
    owner.run_once()
    assert (owner.corrections(), owner.where(copied)) == ((1, 1), ["INBOX", "Learn/Spam"])
