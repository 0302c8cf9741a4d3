import json

import pytest

from tests.support.owner import SEEN


def total(report):
    return report["bias"] + report["rest"] + sum(clue["weight"] for clue in report["clues"])


def test_a_past_decision_is_explained_as_it_was_made(taught, letters, history, tmp_path):
    spam = taught.put(letters.spam("lottery"))
    taught.run_once()
    [event] = history()
    past = json.loads(taught.cli("explain", event["id"], "--json").stdout)
    assert (past["verdict"], past["score"], event["moved_to"]) == ("spam", event["score"], "Junk")
    assert total(past) == pytest.approx(past["score"])
    (path := tmp_path / "spam.eml").write_bytes(spam)
    whole = json.loads(taught.cli("explain", path, "--json", "--clues", 10_000).stdout)
    assert whole["clues"][:10] == [pytest.approx(clue, abs=1e-4) for clue in past["clues"]]
    assert whole["rest"] == pytest.approx(0, abs=0.01)
    taught.delete(spam, "Junk")
    assert "no longer" in taught.cli("explain", event["id"]).output


def test_explain_names_the_rule_and_takes_text_and_standard_input(owner, letters):
    assert "block list" in owner.cli("explain", input=letters.blocked()).output
    assert "Verdict  ham" in owner.cli("explain", "--text", "See you at noon").output
    assert "neither a file nor an id" in owner.cli("explain", "missing.eml", exit_code=1).output


def test_status_shows_the_expected_rates_and_their_evidence(taught):
    output = taught.cli("status", "--check").output
    assert "budget: 1 in 1,000), extrapolated from 120 held out" in output
    assert "60 spam, 120 good" in output


def test_status_check_fails_before_any_pass_and_creates_nothing(new_owner, dovecot):
    owner = new_owner(dovecot)
    assert "not running" in owner.cli("status", "--check", exit_code=1).output
    assert not owner.state_dir.exists()


def test_backtest_lists_the_doubtful_and_writes_nothing(new_owner, dovecot, letters):
    owner = new_owner(dovecot)
    owner.file_history(ham=160, spam=80)
    owner.put(letters.spam("lottery", subject="WINNER left in the inbox"), flags=[SEEN])
    before = owner.snapshot()
    [report] = json.loads(owner.cli("backtest", "--json").stdout)["accounts"]
    assert (report["ham"], report["spam"]) == (81, 40)
    assert report["spam_missed"] < 20
    assert report["doubtful"][0]["subject"] == "WINNER left in the inbox"
    assert "WINNER left in the inbox" in owner.cli("backtest").output
    assert (owner.snapshot(), owner.state_dir.exists()) == (before, False)


def test_sweep_previews_then_moves_only_old_unread_spam(owner, letters):
    spam = owner.put(letters.blocked(subject="Old offer"), age_days=50)
    others = [owner.put(letters.blocked(), flags=[SEEN], age_days=50), owner.put(letters.ham(), age_days=50)]
    owner.run_once()
    assert "Old offer" in owner.cli("sweep", input="").output
    assert "no spam" in owner.cli("sweep", "--yes", "--since", "30d").output
    assert owner.messages("Junk") == []
    assert "Moved 1 message" in owner.cli("sweep", input="y\n").output
    assert (owner.messages("Junk"), owner.messages("INBOX"), owner.corrections()) == ([spam], others, (0, 0))
