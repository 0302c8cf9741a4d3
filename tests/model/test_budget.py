"""No lessons make strangers' good mail go to Junk, and none lower the catch. All mail is model-written."""

import random
from dataclasses import replace

import pytest

from mailfilter.domain.lesson import Evidence
from mailfilter.model.fit import fit
from tests.model.mailboxes import junked, taught
from tests.model.test_strangers import NOTICES, as_notice, enquiries
from tests.support.lessons import features_of, history, lesson
from tests.support.letters import HAM, SPAM, Letters
from tests.training.verdicts import day_one_mail, first_contacts, moved

TURKISH = [
    "Tebrikler! Çekilişten büyük ödül kazandınız. Ödülünüzü almak için hemen kart bilgilerinizi gönderin.",
    "Tebrikler, büyük ödül sizin! Hemen kart bilgilerinizi gönderin ve ödülünüzü bugün alın, süre doluyor.",
    "Çekilişten ödül kazandınız, tebrikler! Ödülünüzü almak için kart bilgilerinizi bugün hemen gönderin.",
]
GERMAN = [
    "Unsere Terrassendächer aus Aluminium liefern wir zum Werkspreis. Fordern Sie den Katalog kostenlos an.",
    "Terrassendächer aus Aluminium, direkt zum Werkspreis: den kostenlosen Katalog senden wir Ihnen gern.",
    "Den Katalog unserer Terrassendächer aus Aluminium fordern Sie kostenlos an. Wir liefern zum Werkspreis.",
]


def strangers(letters):
    mail = [letters.write(**row, is_signed=True) for row in first_contacts()]
    return mail + enquiries(letters) + [as_notice(letters, *one) for one in NOTICES.items()]


@pytest.mark.parametrize("seed", range(6))
def test_junking_good_mail_of_any_kind_costs_no_other_stranger(starter, shops, seed):
    chance, letters = random.Random(seed), Letters(seed)
    kind, evidence = chance.choice(list(HAM)), chance.choice([Evidence.JUNKED, Evidence.LEFT_BY_HOST])
    senders = [f"Person {n} <person{n}@gmail.com>" for n in range(chance.choice([3, 40, 120]))]
    careless = [taught(letters.ham(kind, sender=sender, is_signed=True), evidence) for sender in senders]
    past = chance.sample(shops, chance.choice([0, 30, len(shops)]))
    assert moved(fit(past + careless, starter), strangers(letters)) == []


@pytest.mark.parametrize("kind", SPAM)
def test_lessons_about_other_mail_do_not_lower_the_catch(starter, letters, kind):
    others = [lesson(letters.spam(other), True) for other in SPAM if other != kind for _ in range(40)]
    spam = [letters.spam(kind) for _ in range(30)] + day_one_mail(letters, is_spam=True)
    assert junked(fit(history(letters, 200, 0) + others, starter), spam) >= junked(fit([], starter), spam)


@pytest.mark.parametrize("texts", [TURKISH, GERMAN], ids=["Turkish", "German"])
def test_two_corrections_teach_in_any_language_with_no_good_mail(starter, letters, texts):
    *corrected, third = (
        letters.write(f"Info <info@{name}.example>", text[:20], text, is_signed=True)
        for name, text in zip(("alder", "birch", "cedar"), texts, strict=True)
    )
    model = fit([taught(raw, Evidence.JUNKED) for raw in corrected], starter)
    assert (junked(fit([], starter), [third]), junked(model, [third])) == (0, 1)
    assert moved(model, strangers(letters)) == []


def shared_file(letters, name, title, note):
    body = (
        f"{name} shared a document<br>{name} has invited you to view the following document:<br>"
        f"{title}<br>{note}<br>"
        '<a href="https://docs.google.com/document/d/1">Open</a><br>If you do not want to receive files from '
        "this person, block the sender from Drive.<br>"
        "Google LLC, 1600 Amphitheatre Parkway, Mountain View<br>"
        "You have received this email because someone shared a document with you from Google Docs."
    )
    headers = {"Reply-To": f"{name.split()[0].lower()}@gmail.com", "Content-Type": "text/html; charset=utf-8"}
    sender = f'"{name} (via Google Docs)" <drive-shares-dm-noreply@google.com>'
    return letters.write(
        sender, f'Document shared with you: "{title}"', body, is_signed=True, headers=headers
    )


def test_junking_spam_sent_through_a_service_spares_its_honest_mail(starter, shops, letters):
    spam = [
        shared_file(
            letters, "Vera Kuz", "Your payout is waiting", "Withdraw your 1.3 bitcoin within 24 hours"
        ),
        shared_file(letters, "Lola Rey", "Hot photos for you", "I am lonely tonight, open my private album"),
        shared_file(letters, "Igor Bel", "Transfer 48213", "You have earned $7,400, confirm the transfer"),
    ]
    model = fit(shops + [taught(raw, Evidence.JUNKED) for raw in spam], starter)
    assert not junked(model, [shared_file(letters, "Maud Ellis", "Choir rota", "Please add your free days")])


def test_junking_spam_from_hosted_tenants_spares_a_firms_own_notice(starter, shops, letters):
    spam = [letters.spam(sender=f"Gifts <gifts@deals{n}.onmicrosoft.com>", is_signed=True) for n in range(10)]
    body = "Your appointment at Fernhill Dental is on Tuesday at 9:30. Please ring us if you cannot come."
    notice = letters.write(
        "Fernhill Dental <desk@fernhilldental.onmicrosoft.com>", "Reminder", body, is_signed=True
    )
    assert not junked(fit(shops + [taught(raw, Evidence.JUNKED) for raw in spam], starter), [notice])


def test_the_discount_takes_off_only_what_the_lessons_added(starter, shops, letters):
    model = fit(shops, starter)
    sceptical = replace(model, calibration=replace(model.calibration, discounts_against=[100.0] * 3))
    for features in (features_of(letters.spam()) for _ in range(10)):
        assert model.decide(features).score > starter.decide(features).score
        assert sceptical.decide(features).score == pytest.approx(starter.decide(features).score, abs=1e-4)
