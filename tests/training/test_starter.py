"""The shipped starter, on an empty mailbox."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from mailfilter.clues.keys import GROUP_SHIFT, Group, keys_of
from mailfilter.clues.world.answers import SIGNS
from mailfilter.clues.world.looks import Look
from mailfilter.domain.decision import Category
from mailfilter.model.file import SHIPPED_STARTER
from mailfilter.model.fit import fit
from mailfilter.model.starter import starter_from
from tests.support.lessons import features_of
from tests.support.letters import HAM
from tests.training.verdicts import day_one_mail, first_contacts, moved, score_of

DRESSES = {
    "plain": {},
    "html": {"is_html": True},
    "few headers": {"headers": dict.fromkeys(["Authentication-Results", "Received", "Message-ID", "Date"])},
    "many headers": {"headers": {f"X-Relay-{number}": "ok" for number in range(50)}},
}


def known_miss(reason):
    return pytest.mark.xfail(strict=True, reason=reason)


@pytest.fixture(scope="module")
def starter():
    return fit([], starter_from(SHIPPED_STARTER))


def test_it_is_small_and_holds_no_rare_token(starter):
    assert SHIPPED_STARTER.stat().st_size <= 3_000_000
    wording = starter.keys >> GROUP_SHIFT <= Group.SUBJECT
    assert (starter.spam_counts.astype(int) + starter.ham_counts)[wording].min() >= 10
    assert set(starter.keys[~wording]) <= set(keys_of([*SIGNS, *Look]))


def test_its_reference_has_each_category_and_no_clue_of_a_sender_or_a_route():
    reference = starter_from(SHIPPED_STARTER).reference
    assert np.bincount(reference.categories, minlength=len(Category)).min() >= 50
    groups = np.unique(np.concatenate(reference.mail) >> GROUP_SHIFT).tolist()
    assert groups == [Group.WORDS, Group.PAIRS, Group.SUBJECT, Group.WORLD, Group.LOOKS]


@pytest.mark.parametrize("dress", DRESSES)
@pytest.mark.parametrize(
    "details",
    [
        pytest.param({}, marks=known_miss("a few lines with no link, from a famous domain, are only unsure")),
        {"sender": "Someone <someone@qzvx1.com>"},
    ],
)
def test_short_lottery_spam_is_moved(starter, letters, dress, details):
    mail = day_one_mail(letters, is_spam=True, **DRESSES[dress] | details)
    assert len(moved(starter, mail)) >= 0.9 * len(mail)


@pytest.mark.parametrize("dress", DRESSES)
def test_lottery_spam_is_moved(starter, letters, dress):
    assert len(moved(starter, [letters.spam("lottery", **DRESSES[dress]) for _ in range(20)])) == 20


@pytest.mark.parametrize("dress", DRESSES)
def test_good_mail_stays_even_unsigned(starter, letters, dress):
    mail = [letters.ham(kind, is_signed=False, **DRESSES[dress]) for kind in HAM for _ in range(10)]
    assert moved(starter, mail) == []


@pytest.mark.parametrize("dress", DRESSES)
def test_good_mail_about_money_and_prizes_stays(starter, letters, dress):
    assert moved(starter, day_one_mail(letters, is_spam=False, **DRESSES[dress])) == []


def test_evaluate_counts_what_a_model_file_would_move(cli, starter, letters):
    junked, caught = (
        len(moved(starter, day_one_mail(letters, is_spam=is_spam, headers={"From": None})))
        for is_spam in (False, True)
    )
    result = cli("evaluate", Path(__file__).with_name("day_one.tsv"), "--model", SHIPPED_STARTER, "--json")
    assert json.loads(result.stdout)["confusion_at_threshold"] == [
        [20 - junked, junked],
        [20 - caught, caught],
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


@pytest.mark.parametrize("domain", ["qzvx1.com", "gmail.com", "qzvx1.shop", "qzvx1.onmicrosoft.com"])
@pytest.mark.parametrize("row", first_contacts()[:16], ids=range(16))
def test_an_obscure_domain_alone_moves_nothing(request, starter, letters, domain, row):
    if row["subject"] == "Factura pendiente de pago" and domain in ("qzvx1.com", "qzvx1.shop"):
        request.applymarker(known_miss("an unsigned demand for payment from a machine-made domain is junked"))
    mail = [letters.write(**row | {"sender": f"Info <mail@{domain}>"})]
    mail = [raw.replace(b"https://", b"") for raw in mail]
    assert moved(starter, mail) == []


def test_a_signature_does_not_shield_a_throw_away_domain(starter, letters):
    pitch = {"subject": "Your reward is waiting", "body": "Claim your free gift today: https://bit.ly/x"}
    fraud, real = (
        letters.write(f"Costco <gifts@{domain}>", is_signed=True, **pitch)
        for domain in ("qzvx1.shop", "costco.com")
    )
    assert [starter.decide(features_of(raw)).verdict == "spam" for raw in (fraud, real)] == [True, False]


def test_a_disguise_raises_the_score(starter, letters):
    pitch = "Claim your cash prize today and send your bank details to our agent"
    plain, disguised = (letters.write(body=text) for text in (pitch, pitch.replace("a", "a\u2066")))
    assert score_of(starter, disguised) > score_of(starter, plain)


def test_it_learned_no_text_of_the_tests():
    def texts_in(folder):
        tables = (
            csv.DictReader(path.read_text().splitlines(), delimiter="\t") for path in folder.glob("*.tsv")
        )
        return [f"{row['subject']} {row['text']}" for table in tables for row in table]

    tested, written = (
        texts_in(Path(__file__).parent),
        texts_in(Path(__file__).parents[2] / "models" / "written"),
    )
    vectors = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(tested + written)
    assert (vectors[: len(tested)] @ vectors[len(tested) :].T).max() < 0.25
