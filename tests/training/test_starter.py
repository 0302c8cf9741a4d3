"""The shipped starter, on an empty mailbox."""

import csv
import json
from pathlib import Path

import pytest

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT, keys_of
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import ASSURANCES, WARNINGS
from mailfilter.model.file import SHIPPED_STARTER, load_model
from tests.support.letters import HAM
from tests.training.verdicts import day_one_mail, moved, score_of

DRESSES = {
    "plain": {},
    "html": {"is_html": True},
    "few headers": {"headers": dict.fromkeys(["Authentication-Results", "Received", "Message-ID", "Date"])},
    "many headers": {"headers": {f"X-Relay-{number}": "ok" for number in range(50)}},
}


@pytest.fixture(scope="module")
def starter():
    return load_model(SHIPPED_STARTER)


def test_it_is_small_and_holds_no_rare_token(starter):
    assert SHIPPED_STARTER.stat().st_size <= 3_000_000
    wording = starter.keys >> GROUP_SHIFT <= Group.SUBJECT
    assert (starter.spam_counts.astype(int) + starter.ham_counts)[wording].min() >= 10
    assert set(starter.keys[~wording]) == set(keys_of([*WARNINGS, *ASSURANCES, DISGUISED]))


@pytest.mark.parametrize("dress", DRESSES)
def test_lottery_spam_is_moved(starter, letters, dress):
    mail = day_one_mail(letters, is_spam=True, **DRESSES[dress])
    assert len(moved(starter, mail)) >= 0.9 * len(mail)
    assert len(moved(starter, [letters.spam("lottery", **DRESSES[dress]) for _ in range(20)])) == 20


@pytest.mark.parametrize("dress", DRESSES)
def test_good_mail_stays_even_unsigned(starter, letters, dress):
    mail = day_one_mail(letters, is_spam=False, **DRESSES[dress])
    mail += [letters.ham(kind, is_signed=False, **DRESSES[dress]) for kind in HAM for _ in range(10)]
    assert moved(starter, mail) == []


def test_evaluate_counts_what_a_model_file_would_move(cli, starter, letters):
    caught = len(moved(starter, day_one_mail(letters, is_spam=True, headers={"From": None})))
    result = cli("evaluate", Path(__file__).with_name("day_one.tsv"), "--model", SHIPPED_STARTER, "--json")
    assert json.loads(result.stdout)["confusion_at_threshold"] == [[20, 0], [20 - caught, caught]]


def first_contacts():
    """Model-written: letters in many languages, sign-in codes, and notes from odd domains."""
    with Path(__file__).with_name("first_contacts.tsv").open(encoding="utf-8") as file:
        return [
            {"sender": f"{row['name']} <{row['address']}>", "subject": row["subject"], "body": row["text"]}
            for row in csv.DictReader(file, delimiter="\t")
        ]


@pytest.mark.parametrize(
    "details",
    [
        {"is_signed": True},
        {"headers": {"Authentication-Results": "mx.example.org; dkim=fail; spf=fail; dmarc=fail"}},
        {"headers": {"To": None}},
    ],
)
def test_first_contacts_stay_in_any_language(starter, letters, details):
    assert moved(starter, [letters.write(**row | details) for row in first_contacts()]) == []


@pytest.mark.parametrize("domain", ["qzvx1.com", "qzvx1.shop", "qzvx1.onmicrosoft.com", "gmail.com"])
def test_an_obscure_domain_alone_moves_nothing(starter, letters, domain):
    mail = [letters.write(**row | {"sender": f"Info <mail@{domain}>"}) for row in first_contacts()[:16]]
    mail = [raw.replace(b"https://", b"") for raw in mail]
    assert max(score_of(starter, raw) for raw in mail) < starter.calibration.threshold


def test_a_signature_does_not_shield_a_throw_away_domain(starter, letters):
    pitch = {"subject": "Your reward is waiting", "body": "Claim your free gift today: https://bit.ly/x"}
    fraud, real = (
        letters.write(f"Costco <gifts@{domain}>", is_signed=True, **pitch)
        for domain in ("qzvx1.shop", "costco.com")
    )
    assert starter.verdict(score_of(starter, fraud), authenticated=True) == "spam"
    assert starter.verdict(score_of(starter, real), authenticated=True) == "ham"


def test_a_disguise_raises_the_score(starter, letters):
    pitch = "Claim your cash prize today and send your bank details to our agent"
    plain, disguised = (letters.write(body=text) for text in (pitch, pitch.replace("a", "a\u2066")))
    assert score_of(starter, disguised) > score_of(starter, plain) + 0.3
