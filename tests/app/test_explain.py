import json

import pytest
from click.testing import CliRunner

from mailfilter.app.notes.note import unlinked
from mailfilter.app.reports.reasons import readable
from mailfilter.cli.main import COMMANDS, mailfilter
from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world.answers import Answer
from mailfilter.clues.world.sentences import in_words
from mailfilter.mail.message import read_message
from mailfilter.model.file import SHIPPED_STARTER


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
    assert json.loads(taught.cli("explain", event["id"], "--json").stdout)["stamp"] == whole["stamp"]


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


def explain_alone(*arguments, message=None, exit_code=0):
    """With the shipped starter, and no account."""
    command = ["explain", "--model", str(SHIPPED_STARTER), *arguments]
    result = CliRunner().invoke(mailfilter, command, input=message)
    assert result.exit_code == exit_code, result.output
    return result.output


def test_clues_may_stand_before_or_after_the_file(tmp_path, letters):
    message = letters.spam("lottery")
    path = tmp_path / "spam.eml"
    path.write_bytes(message)
    usual = explain_alone(str(path), "--clues")
    assert "base rate" in usual
    assert explain_alone("--clues", str(path)) == explain_alone("--clues", "-", message=message) == usual
    two = explain_alone("--clues", "2", str(path))
    assert two == explain_alone(str(path), "--clues=2") == explain_alone("--clues", "2", message=message)
    assert len(two) < len(usual)
    assert "--clues" in explain_alone("--clues", "0", str(path), exit_code=2)
    assert "--clues" in explain_alone("--clues", "many", str(path), exit_code=2)


def test_clues_may_stand_before_an_id_even_of_digits_alone(owner, letters, history):
    owner.put(letters.blocked())
    owner.run_once()
    [event] = history()
    before = owner.cli("explain", "--clues", event["id"]).output
    assert before == owner.cli("explain", event["id"], "--clues").output
    assert "1234567890" in owner.cli("explain", "--clues", "1234567890", exit_code=1).output


def test_no_other_option_can_swallow_an_argument():
    commands = [mailfilter.get_command(None, name) for name in COMMANDS]
    commands += [inner for command in commands for inner in getattr(command, "commands", {}).values()]
    options = [option for command in commands for option in command.params]
    assert [option.name for option in options if getattr(option, "_flag_needs_value", False)] == ["clues"]


@pytest.mark.parametrize("literal", ["[192.0.2.1]", "[ipv6:2001:db8::25]", "[ipv6:::ffff:192.0.2.1]"])
@pytest.mark.parametrize("form", ["user@{}", "PayPal <user@{}>", "Bob <user@{}>"])
def test_an_address_literal_is_shown_whole(literal, form):
    message = f"From: {form.format(literal)}\nReply-To: other@[IPv6:2001:db8::2]\nSubject: hello\n\nHello"
    output = explain_alone("--clues", "500", message=message)
    assert f"Sender   user@{literal}\n" in output
    parsed = read_message(message.encode())
    sentences = [in_words(token, parsed) for token in tokenize(parsed)]
    assert f"It came from {literal}. That is a bare network address, with no name." in sentences
    replies = in_words(Answer.REPLIES_ELSEWHERE, parsed)
    assert replies == "Replies would go to another domain, [ipv6:2001:db8::2]."
    rest = " ".join([output, *sentences]).replace(literal, "").replace("[ipv6:2001:db8::2]", "")
    assert "[" not in rest and "]" not in rest


@pytest.mark.parametrize(("url", "host"), [("[2a01:4f8::1]", "2a01:4f8::1"), ("5.9.1.7:8080", "5.9.1.7")])
def test_a_link_to_a_network_address_is_called_that(url, host):
    parsed = read_message(f"From: a@shop.example\n\nSee http://{url}/offer".encode())
    sentences = [in_words(token, parsed) for token in tokenize(parsed)]
    assert f"It links to {host}. That is a bare network address, with no name." in sentences


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("from:*.2.1] via 5.9.1.0/24, none", "from: a bare network address via 5.9.1.0/24, none"),
        ("from:*.[ipv6:2001:db8::25] proven", "from: a bare network address proven"),
        ("from:user@[192.0.2.1] proven", "from: user@[192.0.2.1] proven"),
        ("address:ends in .1]", "sender's address ends in a bare network address"),
        ("address:ends in .[ipv6", "sender's address ends in a bare network address"),
        ("address:domain with 9:[]", "sender's address ends in a bare network address"),
        ("relay:2a01:4f8:c17::/48", "handed over by 2a01:4f8:c17::/48"),
        ("link:2001:db8::1", "link: 2001:db8::1"),
    ],
)
def test_the_table_shows_no_piece_of_an_address_literal(token, words):
    assert readable(token) == words


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("user@[192.0.2.1]", "user at [192·0·2·1]"),
        ("user@[IPv6:2001:db8::a:25]", "user at [IPv6:2001:db8::a:25]".replace(":", "\N{RATIO}")),
        ("It links to 2a01:4f8::1.", "It links to 2a01:4f8::1.".replace(":", "\N{RATIO}")),
        ("at 12:30:45, tel:12", "at 12:30:45, tel: 12"),
    ],
)
def test_a_note_keeps_an_address_literal_in_one_piece_and_makes_no_link_of_it(text, shown):
    assert unlinked(text) == shown


@pytest.mark.parametrize(
    ("server", "result", "stamp", "words"),
    [
        ("mx.google.com", "dmarc=pass header.from=shop.example", "proven", "proves"),
        ("mx.google.com", "dmarc=fail header.from=shop.example", "failed", "failed"),
        ("mx.google.com", "spf=none smtp.mailfrom=shop.example", "undecided", "neither"),
        ("mx.other.example", "dmarc=pass header.from=shop.example", "doubtful", "not known to be"),
        ("mx.google.com", None, "missing", "missing"),
    ],
)
def test_one_line_says_what_the_providers_stamp_found(server, result, stamp, words):
    received = f"Received: from a.example (a.example [5.9.1.7]) by {server} with ESMTPS id 1; 1 Jun 2026\n"
    results = f"Authentication-Results: {server}; {result}\n" if result else ""
    message = f"{received}{results}From: news@shop.example\n\nHello"
    [line] = [line for line in explain_alone(message=message).splitlines() if line.startswith("Stamp")]
    assert words in line
    assert json.loads(explain_alone("--json", message=message))["stamp"] == stamp


def test_a_bare_text_has_no_line_on_a_stamp():
    assert "Stamp" not in explain_alone("--text", "See you at noon")
