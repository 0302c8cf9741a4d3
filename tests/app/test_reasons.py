"""The plain sentences are true to the clues, and come in the order of their weight."""

import json
import re

import pytest
from click.testing import CliRunner

from mailfilter.app.reasons import RULES, THEMES, readable, reasons_for
from mailfilter.cli.main import mailfilter
from mailfilter.clues.groups import Group
from mailfilter.clues.keys import keys_of, names_of
from mailfilter.clues.world.sentences import in_words
from mailfilter.domain.decision import Clue, Decision
from mailfilter.domain.rule import Rule
from mailfilter.mail.message import read_message
from mailfilter.model.file import SHIPPED_STARTER
from tests.support.lessons import tokens_in


def sentences(clues, rule=None, **group_weights):
    listed = tuple(Clue(int(keys_of([token])[0]), *figures) for token, figures in clues.items())
    weights = tuple(group_weights.get(group.name, 0.0) for group in THEMES) if group_weights else ()
    decision = Decision("spam", 1.0, 0.5, rule, 0.0, listed, 90, weights)
    return [reason.sentence for reason in reasons_for(decision, None, names_of(clues))]


def test_every_rule_and_group_has_its_words():
    assert (set(RULES), set(THEMES)) == (set(Rule), set(Group) - {Group.CROSSED})


def test_many_weak_clues_of_one_theme_outweigh_a_strong_one_of_another():
    clues = {"from:*.shop.example proven": (-0.6, 0, 12), "the": (0.2, 90, 80), "prize": (0.1, 14, 0)}
    assert sentences(clues, "near copy", WORDS=0.5, PAIRS=0.2, SUBJECT=0.2, SENDER=-0.7, HEADERS=0.01) == [
        "It is nearly the same as a message that you junked.",
        "Worded like 14 earlier spams, which also said “prize”.",
        "It says that it is from shop.example, as 12 earlier good messages did.",
    ]


def test_no_count_is_claimed_that_the_lessons_do_not_bear_out():
    clues = {"prize": (0.3, 0, 0), "claim": (0.2, 1, 5), "k7x2p9": (0.2, 0, 0), "lunch": (-0.1, 0, 9)}
    assert sentences(clues) == ["Worded like typical spam: “prize”, “claim”."]


def test_there_is_always_a_sentence_and_never_more_than_five():
    assert len(sentences({})) == 1
    assert len(sentences({}, "blocked", **{group.name: 1.0 for group in Group})) == 5


@pytest.mark.parametrize(
    ("token", "name"),
    [("header:x-gm-gg", "has the header x-gm-gg"), ("{}", "the word “{}”"), ("newkind:a:b", "newkind: a:b")],
)
def test_a_clue_has_a_readable_name(token, name):
    assert readable(token) == name


def test_an_imitation_is_called_one_with_the_real_name_and_domain(letters):
    raw = letters.write("Costco <gift@member-gifts.example>", is_signed=True)
    output = CliRunner().invoke(mailfilter, ["explain", "--model", str(SHIPPED_STARTER)], raw).output
    said = "The name says Costco, but it came from member-gifts.example, a domain that nobody knows."
    assert 0 < output.index(said) < output.index("weight")


def test_a_past_decision_is_told_by_all_its_clues_with_true_counts(taught, letters, history):
    taught.put(letters.spam("lottery"))
    taught.run_once()
    [event] = history()
    report = json.loads(taught.cli("explain", event["id"], "--json").stdout)
    weights = [reason["weight"] for reason in report["reasons"]]
    assert weights == sorted(weights, key=abs, reverse=True)
    assert sum(weights) > 0.7 * report["score"]

    text = taught.cli("explain", event["id"]).output
    count, word = re.search(r"Worded like (\d+) earlier spams, which also said “(\w+)”", text).groups()
    earlier = [raw for raw in taught.messages("Junk")[:-1] if re.search(rf"(?i)\b{word}\b".encode(), raw)]
    assert 0 < int(count) <= len(earlier)
    *rows, score = map(float, re.findall(r"(?m)^ +([+-]\d+\.\d\d) ", text))
    assert sum(rows) == pytest.approx(score, abs=0.08)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Slate Works", "It calls itself what its domain is called"),
        ("Gifts", "Apart from links and addresses, nothing in it"),
    ],
)
def test_the_form_and_the_naming_of_a_domain_are_put_in_words(letters, name, said):
    raw = letters.write(f"{name} <news@slateworks.example>")
    words = {token: in_words(token, read_message(raw)) for token in tokens_in(raw)}
    [form] = {sentence for token, sentence in words.items() if token.startswith("form:")}
    assert "no way to unsubscribe" in form and "plain text" in form
    assert any(sentence.startswith(said) for sentence in words.values())
