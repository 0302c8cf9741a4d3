"""The daemon's main job: connect, find the folders, move spam and nothing else."""

import time

import pytest

from tests.support.owner import DELETED, FLAGGED, SEEN
from tests.support.servers import wait_for


def test_spam_moves_with_every_byte_flag_and_date_intact(owner, letters):
    good = owner.put(letters.ham(), flags=[FLAGGED])
    spam = owner.put(letters.blocked(), flags=[r"\Draft"], age_days=0.01)
    before = owner.stored("INBOX")
    arrived = owner.imap.fetch([before[1].uid], ["INTERNALDATE"])[before[1].uid][b"INTERNALDATE"]

    owner.run_once()

    assert owner.stored("INBOX") == before[:1]
    [moved] = owner.stored("Junk")
    assert (before[0].raw, moved.raw, moved.flags) == (good, spam, {r"\Draft"})
    assert owner.imap.fetch([moved.uid], ["INTERNALDATE"])[moved.uid][b"INTERNALDATE"] == arrived
    assert owner.status()["moved"] == 1
    owner.assert_at_rest()


def test_starttls(owner, server):
    owner.configure(account={"security": "starttls", "port": server.starttls_port})
    owner.junk()
    assert owner.status()["healthy"]


def test_the_config_names_the_junk_folder(newcomer):
    newcomer.imap.create_folder("Rubbish")
    newcomer.configure(account={"folders": {"junk": "Rubbish"}})
    spam = newcomer.junk("Rubbish")
    newcomer.move(spam, "Rubbish", "INBOX")
    newcomer.run_once()
    assert newcomer.corrections() == (0, 1)


def test_the_first_run_sorts_only_recent_unread_mail(newcomer, letters):
    old = newcomer.put(letters.blocked(age_days=4), age_days=4)
    read = newcomer.put(letters.blocked(), flags=[SEEN])
    recent = newcomer.put(letters.blocked(age_days=2), age_days=2)

    newcomer.run_once()

    assert (newcomer.messages("INBOX"), newcomer.messages("Junk")) == ([old, read], [recent])
    newcomer.assert_at_rest()


def test_the_first_run_learns_from_the_existing_folders(newcomer, letters):
    newcomer.file_history(ham=100, spam=50)
    newcomer.put(letters.ham(age_days=9), "Archive", [SEEN], age_days=9)
    newcomer.put(letters.spam(age_days=9), "Trash", [SEEN], age_days=9)
    before = newcomer.snapshot()
    newcomer.run_once()
    assert newcomer.snapshot() == before
    assert (newcomer.lessons(), newcomer.corrections()) == ((50, 101), (0, 0))

    good = [newcomer.put(letters.ham(kind)) for kind in ("work", "personal", "newsletter", "receipt")]
    spam = [newcomer.put(letters.spam(kind)) for kind in ("lottery", "pills", "phish", "loan")]
    newcomer.run_once()
    assert newcomer.messages("INBOX")[100:] == good
    assert sorted(newcomer.messages("Junk")[50:]) == sorted(spam)


def test_on_day_one_the_starter_moves_lottery_spam_and_nothing_good(new_owner, server, letters):
    owner = new_owner(server, starter=None)
    good = [
        owner.put(letters.ham(kind, is_signed=is_signed))
        for kind in ("newsletter", "receipt", "work", "personal")
        for is_signed in (True, False)
    ]
    spam = owner.put(letters.spam("lottery"))
    owner.run_once()
    assert (owner.messages("INBOX"), owner.messages("Junk")) == (good, [spam])


def test_another_clients_deleted_mail_is_neither_expunged_nor_moved(owner, letters):
    owner.put(letters.ham(), flags=[DELETED])
    owner.put(letters.blocked(), flags=[DELETED])
    owner.put(letters.ham(), "Junk", flags=[DELETED])
    before = owner.snapshot()
    spam = owner.junk()
    assert owner.stored("INBOX") == before["INBOX"]
    assert [message.raw for message in owner.stored("Junk")] == [before["Junk"][0].raw, spam]


def test_one_in_and_one_out_is_noticed(owner):
    good = owner.keep()
    owner.delete(good, "INBOX")
    owner.junk()
    assert owner.messages("INBOX") == []


def test_the_running_daemon_is_woken_by_new_mail_and_polls_junk(owner, letters):
    owner.configure(poll_seconds=3600)
    first = owner.put(letters.blocked())
    daemon = owner.start_daemon()
    owner.wait_until_in(first, "Junk")
    second = owner.put(letters.blocked())
    # pymap announces mail that came just before IDLE only with the next news, so there is more.
    wait_for(lambda: owner.put(letters.ham()) and (time.sleep(1) or owner.where(second) == ["Junk"]))
    assert daemon.stop() == 0

    owner.configure(poll_seconds=0.2, account={"folders": {"train_ham": "Good"}})
    third = owner.put(letters.blocked())
    daemon = owner.start_daemon()
    owner.wait_until_in(third, "Junk")
    owner.move(first, "Junk", "Good")  # which no IDLE on the inbox can see
    wait_for(lambda: owner.corrections() == (0, 1))
    assert daemon.stop() == 0


def stored_state(owner):
    """SQLite's side files may come and go when a database is only read."""
    files = (path for path in owner.state_dir.rglob("*") if path.is_file() and path.stat().st_size)
    return {path: path.read_bytes() for path in files if not path.name.endswith("-shm")}


@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_dry_run_names_the_moves_and_writes_nothing(newcomer, letters, is_first_run):
    if not is_first_run:
        newcomer.move(newcomer.keep(), "INBOX", "Junk")
    spam = newcomer.put(letters.blocked(subject="Would be moved"))
    before = newcomer.snapshot(), stored_state(newcomer)

    assert "Would be moved" in newcomer.run_once("--dry-run").output
    assert (newcomer.snapshot(), stored_state(newcomer)) == before

    newcomer.run_once()
    assert newcomer.where(spam) == ["Junk"]
    assert newcomer.corrections() == ((0, 0) if is_first_run else (1, 0))


def test_a_config_mistake_names_the_key_and_the_fix(newcomer):
    newcomer.configure(setle_hours=3)
    output = newcomer.run_once(exit_code=78).output
    assert "`setle_hours`" in output
    assert "`settle_hours`" in output
