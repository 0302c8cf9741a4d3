"""The plain sentences are true to the clues, and come in the order of their weight."""

import json
import re

import pytest
from click.testing import CliRunner

from mailfilter.app.reports.reasons import RULES, RULES_FOR_CARER, THEMES, main_reason, readable, reasons_for
from mailfilter.cli.main import mailfilter
from mailfilter.clues.keys import Group, keys_of, names_of
from mailfilter.clues.world.answers import Answer, sent_from
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.repute import Repute
from mailfilter.clues.world.sentences import in_words
from mailfilter.domain.decision import Clue, Decision, Rule
from mailfilter.language import ENGLISH
from mailfilter.mail.message import read_message
from mailfilter.model.file import SHIPPED_STARTER
from tests.support.lessons import tokens_in


def sentences(clues, rule=None, **group_weights):
    listed = tuple(Clue(int(keys_of([token])[0]), *figures) for token, figures in clues.items())
    weights = tuple(group_weights.get(group.name, 0.0) for group in Group) if group_weights else ()
    decision = Decision("spam", 1.0, 0.5, rule, 0.0, listed, 90, weights)
    return [reason.sentence for reason in reasons_for(decision, None, names_of(clues))]


def test_every_rule_and_group_has_its_words():
    assert (set(RULES), len(THEMES)) == (set(Rule), len(Group))


@pytest.mark.parametrize(("weight", "count"), [(0.4, 1), (-0.4, 0)])
def test_a_warning_is_never_given_as_a_good_sign(weight, count):
    token = sent_from(Repute.THROW_AWAY)
    clue = Clue(int(keys_of([token])[0]), weight, 1, 1)
    message = read_message(b"From: a@qzxvbwq.shop\n\nHello")
    decision = Decision("ham", 0.0, 0.5, None, 0.0, (clue,), 0, ())
    assert len(reasons_for(decision, message, names_of([token]))) == count


def test_words_and_likenesses_are_no_reasons():
    clues = {"from:*.shop.example proven": (-0.6, 0, 12), "wednesday": (0.9, 14, 0)}
    assert sentences(clues, WORDS=0.9, SENDER=-0.7) == []
    assert sentences(clues, "near copy") == ["It is nearly the same as a message that you junked."]


@pytest.mark.parametrize(
    ("token", "name"),
    [
        ("subject:free", "in the subject: free"),
        ("subject:4 in 4 letters in capitals", "many capitals in the subject"),
        ("form:plain text", "plain text"),
        ("header:x-gm-gg", "has the header x-gm-gg"),
        ("{}", "the word “{}”"),
        ("newkind:a:b", "newkind: a:b"),
    ],
)
def test_a_clue_has_a_readable_name(token, name):
    assert readable(token) == name


def test_an_imitation_is_called_one_with_the_real_name_and_domain(letters):
    raw = letters.write("Costco <gift@member-gifts.example>", is_signed=True)
    output = CliRunner().invoke(mailfilter, ["explain", "--model", str(SHIPPED_STARTER)], raw).output
    said = "The name says Costco, but it came from member-gifts.example. That is a domain that nobody knows."
    assert said in " ".join(output.split()) and "weight" not in output


def test_a_past_decision_has_a_table_that_adds_up(taught, letters, history):
    taught.put(letters.spam("lottery"))
    taught.run_once()
    [event] = history()
    report = json.loads(taught.cli("explain", event["id"], "--json").stdout)
    weights = [reason["weight"] for reason in report["reasons"]]
    assert weights == sorted(weights, key=abs, reverse=True)

    text = taught.cli("explain", event["id"], "--clues").output
    assert "mailfilter judged it on" in text and "the word “" in text
    *rows, score = map(float, re.findall(r"(?m)^ +([+-]\d+\.\d\d) ", text))
    assert sum(rows) == pytest.approx(score, abs=0.08)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Slate Works", "It calls itself what its domain is called"),
        ("Gifts", "Apart from links and addresses, nothing in it"),
    ],
)
def test_the_naming_of_a_domain_is_put_in_words(letters, name, said):
    raw = letters.write(f"{name} <news@slateworks.example>")
    words = {token: in_words(token, read_message(raw)) for token in tokens_in(raw)}
    assert any(sentence.startswith(said) for sentence in words.values())


def test_no_reason_speaks_to_a_carer_as_if_the_mail_were_theirs(letters):
    message = read_message(letters.write("Shop <news@shop.example>"))
    said = [in_words(token, message, is_for_carer=True) for token in (*Answer, *Look)]
    said += [RULES_FOR_CARER[rule] for rule in Rule if rule is not Rule.HOUSEHOLD]
    assert any(said) and not re.findall(r"(?i).*\byour?s?\b.*", "\n".join(said))


@pytest.mark.parametrize(
    ("rule", "wording", "is_spammy", "said"),
    [
        ("blocked", 0.0, True, "The sender is on your block list."),
        ("allowed", 0.9, True, "Its wording resembles that of spam."),
        (None, -0.9, False, "Its wording resembles that of good mail."),
        (None, -0.9, True, "No single sign stands out."),
    ],
)
def test_there_is_always_one_true_reason(rule, wording, is_spammy, said):
    decision = Decision("unsure", 0.4, 0.5, rule, 0.0, (), 9, (wording,))
    assert main_reason(decision, None, {}, ENGLISH, is_spammy=is_spammy) == said
