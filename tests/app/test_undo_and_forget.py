import joblib
import numpy as np
import pytest

from mailfilter.cli.options import Moment
from tests.support.owner import SEEN


def test_undo_returns_one_message_which_stays_and_teaches_nothing(owner, letters, history):
    owner.configure(settle_hours=0)
    wanted, other = owner.put(letters.blocked(subject="Wanted")), owner.put(letters.blocked())
    owner.run_once()
    [its_id] = [event["id"] for event in history() if event["subject"] == "Wanted"]
    assert "Put back 1 message." in owner.cli("undo", its_id.upper()).output
    owner.run_once()
    owner.cli("sweep", "--yes")
    assert (owner.messages("INBOX"), owner.messages("Junk")) == ([wanted], [other])
    assert (owner.corrections(), owner.status()["lessons"]) == ((0, 0), {"spam": 0, "ham": 0})


def test_undo_since_returns_only_our_moves_to_where_they_were(owner, letters):
    owner.imap.create_folder("Shopping")
    owner.configure({"folders": {"watch": ["Shopping"]}})
    ours, watched = owner.put(letters.blocked()), owner.put(letters.blocked(), "Shopping")
    deleted, owners, providers = owner.put(letters.blocked()), owner.put(letters.spam()), letters.spam()
    owner.run_once()
    owner.move(deleted, "Junk", "Trash")
    owner.move(owners, "INBOX", "Junk")
    owner.put(providers, "Junk")
    assert "Put back 2 messages." in owner.cli("undo", "--since", "1h").output
    places = [owner.where(raw) for raw in (ours, watched, deleted, owners, providers)]
    assert places == [["INBOX"], ["Shopping"], ["Trash"], ["Junk"], ["Junk"]]


def test_undo_works_beside_a_running_daemon(owner, letters):
    owner.start_daemon()
    message = owner.put(letters.blocked())
    owner.wait_until_in(message, "Junk")
    owner.cli("undo", "--since", "today")
    owner.wait_until_in(owner.put(letters.blocked()), "Junk")
    assert (owner.where(message), owner.corrections()) == (["INBOX"], (0, 0))


def test_undo_says_why_it_cannot(owner, letters, history):
    owner.put(letters.ham())
    owner.run_once()
    assert "was not moved by mailfilter" in owner.cli("undo", history()[0]["id"], exit_code=1).output
    assert "mailfilter history" in owner.cli("undo", "0123456789", exit_code=1).output
    assert "either" in owner.cli("undo", exit_code=2).output


def test_forgetting_a_lesson_gives_exactly_the_earlier_model(taught, letters, history):
    [path] = taught.state_dir.glob("*/model.joblib")
    before = joblib.load(path)
    mistake = taught.put(letters.ham())
    taught.run_once()
    taught.move(mistake, "INBOX", "Junk")
    taught.run_once()
    assert not np.array_equal(joblib.load(path)["weights"], before["weights"])
    taught.cli("forget", history("--only", "corrections")[0]["id"])
    np.testing.assert_equal(joblib.load(path), before)
    assert taught.corrections() == (0, 0)


def test_what_is_forgotten_does_not_settle_again_but_can_be_corrected(owner, letters):
    owner.configure(settle_hours=0)
    first, _ = (owner.put(letters.ham(sender="A@Shop.example"), flags=[SEEN]) for _ in range(2))
    owner.put(letters.ham(), flags=[SEEN])
    owner.run_once()
    assert "forgot 2 lessons" in owner.cli("forget", "--sender", "Shop <a@shop.EXAMPLE>").output
    owner.run_once()
    assert owner.status()["lessons"] == {"spam": 0, "ham": 1}
    owner.move(first, "INBOX", "Junk")
    owner.run_once()
    assert owner.corrections() == (1, 0)
    assert "forgot 2 lessons" in owner.cli("forget", "--since", "10 minutes ago").output
    assert not list(owner.state_dir.glob("*/model.joblib"))


@pytest.mark.parametrize("text", ["120m", "2h", "2 Hours", "2 hrs ago", "7200s"])
def test_spans_of_time_as_people_type_them(text, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 10_000.0)
    assert Moment().convert(text, None, None) == 2800


@pytest.mark.parametrize("text", ["soon", "3", "2 months", "01/02/2026"])
def test_an_unclear_time_is_refused(owner, text):
    assert "is no time" in owner.cli("undo", "--since", text, exit_code=2).output


def test_forgetting_the_last_hour_spares_what_a_first_run_learned_from_old_mail(taught):
    taught.move(taught.messages("INBOX")[0], "INBOX", "Junk")
    taught.run_once()
    assert "forgot 1 lesson." in taught.cli("forget", "--since", "1h").output


def test_what_was_marked_read_comes_back_unread_and_teaches_nothing(owner, letters):
    owner.configure({"mark_read": True}, settle_hours=0)
    spam = owner.put(letters.blocked())
    owner.run_once()
    owner.cli("undo", "--since", "1h")
    owner.run_once()
    assert (owner.where(spam), owner.status()["lessons"]["ham"]) == (["INBOX"], 0)
    assert SEEN not in owner.select(spam, "INBOX").flags
