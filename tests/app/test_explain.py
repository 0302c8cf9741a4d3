import json

import pytest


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


def test_explain_says_that_a_move_was_undone(owner, letters, history):
    owner.put(letters.blocked())
    owner.run_once()
    [event] = history()
    assert "undone" not in owner.cli("explain", event["id"]).output
    owner.cli("undo", event["id"])
    assert "You have undone that move." in owner.cli("explain", event["id"]).output


def test_explain_names_the_rule_and_takes_text_and_standard_input(owner, letters):
    assert "block list" in owner.cli("explain", input=letters.blocked()).output
    assert "Verdict  good" in owner.cli("explain", "--text", "See you at noon").output
    assert "neither a file nor an id" in owner.cli("explain", "missing.eml", exit_code=1).output


def test_classify_explain_and_history_show_the_category(owner, letters, history):
    raw = owner.keep(letters.ham("personal"))
    [event] = history()
    asked = [("classify",), ("explain",), ("explain", event["id"])]
    reports = [json.loads(owner.cli(*command, "--json", input=raw).stdout) for command in asked]
    assert {report["category"] for report in [event, *reports]} == {"letter"}
    assert all("letter" in owner.cli(*command, input=raw).stdout for command in [*asked[1:], ("history",)])


def test_the_budget_sets_the_threshold_from_the_first_day(owner, letters):
    def threshold(budget):
        owner.configure(starter="shipped", budget=budget)
        return json.loads(owner.cli("explain", "--json", input=letters.ham("work")).stdout)["threshold"]

    assert threshold("0.01%") > threshold("0.1%") > threshold("1%")


def test_history_is_searched_by_sender_and_subject(owner, letters, history):
    subjects = ["ÜBERWEISUNG, Straße", "50% off_all", "500 offXall", "Invoice 48213"]
    for number, subject in enumerate(subjects):
        owner.put(letters.write(f"Ann Lee{'s' * number} <a{number}@x.example>", subject))
    owner.run_once()

    def found(*options):
        return [event["sender"][:2] for event in history(*options)]

    assert found("--subject", "u\u0308berweisung, STRASSE", "--limit", 1) == ["a0"]
    assert found("--subject", "%") == found("--subject", "off_") == found("--sender", "A1@") == ["a1"]
    assert found("--subject", "48213") == found("--sender", "ann leesss") == ["a3"]
    assert found("--sender", "a1", "--subject", "invoice") == []
    assert "letter, good (" in owner.cli("history", "--only", "good").output


def test_it_says_so_when_the_wording_counted_most(owner):
    owner.configure(starter="shipped")
    output = owner.cli("explain", "--text", "Winner! Claim your lottery cash prize now").output
    assert "Its wording counted most" in output
