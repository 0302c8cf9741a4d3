"""Categories, and the reference that keeps strangers' mail safe. All mail here is model-written."""

import shutil
from pathlib import Path

import pytest

from mailfilter.clues.keys import extract
from mailfilter.domain.decision import Category
from mailfilter.model.fit import fit
from mailfilter.model.starter import starter_from
from tests.model.mailboxes import junked
from tests.support.lessons import features_of
from tests.training.verdicts import first_contacts, moved

BULK = {
    "List-Unsubscribe": "<https://fernhill.example/unsubscribe>",
    "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
}
ENQUIRIES = {
    "A logo for our bakery": "Hello,\nA friend showed me your work. We open a bakery in May and still have "
    "no logo. Would you have time, and what would it cost?\nBest wishes, Ida",
    "Translation of a short manual": "Good morning,\nI am looking for someone to translate about twenty "
    "pages. Could you send me your rates and tell me when you could start?\nRegards, Olek",
    "Question about your talk": "Hi,\nI heard your talk last week, but I could not get the second example "
    "to run. Am I missing a step?\nThanks, Priya",
    "Wedding in September": "Hi there,\nWe are getting married on the 12th and love your photos. Are you "
    "still free that day? Our budget is about $1,500.\nSam and Noor",
}
NOTICES = {
    "Your sign-in code": "Your code is 482913. It expires in ten minutes. Never share it.",
    "Your order has shipped": "Order 20418 is on its way. Track your parcel with the number 7731902244.",
    "Receipt for your payment": "We received your payment of $24.00 for invoice 1182. Keep this receipt.",
}
NEWS = (
    "This week at Fernhill: our spring collection is here, with new arrivals for every garden.\n"
    "Read our favourite stories, shop the sale and save 20% this weekend. Follow us on Instagram.\n"
    "You are receiving this newsletter because you signed up. Update your preferences."
)


def as_mailing(letters, subject, text):
    rows = "".join(
        f'<tr><td><a href="https://fernhill.example/{n}"><img src="https://fernhill.example/{n}.jpg"></a>'
        for n in range(10)
    )
    body = f'<table>{rows}</table>{text} <a href="https://fernhill.example/unsubscribe">Unsubscribe</a>'
    sender = "Fernhill <news@fernhill.example>"
    return letters.write(sender, subject, body, is_html=True, is_signed=True, headers=BULK)


def as_notice(letters, subject, text, **details):
    sender = "Fernhill <no-reply@fernhill.example>"
    return letters.write(sender, subject, text, is_html=True, is_signed=True, **details)


def as_letter(letters, subject, text, domain="gmail.com"):
    return letters.write(f"Ida Brandt <ida.brandt@{domain}>", subject, text, is_signed=True)


def enquiries(letters):
    domains = ("gmail.com", "qzvx1.com")
    return [as_letter(letters, *one, domain) for one in ENQUIRIES.items() for domain in domains]


def categories(model, mail):
    return {model.decide(features_of(raw)).category for raw in mail}


def test_the_three_categories_are_told_apart(any_day, letters):
    assert categories(any_day, enquiries(letters)) == {Category.LETTER}
    assert categories(any_day, [as_notice(letters, *one) for one in NOTICES.items()]) == {Category.NOTICE}
    assert categories(any_day, [as_mailing(letters, "New this week", NEWS)]) == {Category.MAILING}


def test_when_in_doubt_it_is_no_mailing(starter, letters):
    mail = [as_notice(letters, *one, headers=BULK) for one in NOTICES.items()]
    mail += [letters.write(subject=subject, body=text, headers=BULK) for subject, text in ENQUIRIES.items()]
    mail += [letters.write(**row) for row in first_contacts()]
    mail += [letters.write(subject="", body=""), letters.write(subject="Zxq", body="Vrbl knth")]
    assert Category.MAILING not in categories(starter, mail)


def test_a_text_with_no_known_clue_is_no_mailing(starter):
    assert starter.decide(extract(["zxqvrbl"])).category != Category.MAILING


@pytest.mark.parametrize("dress", [as_letter, as_notice, as_mailing])
def test_spam_in_the_form_of_any_category_is_caught_by_its_content(any_day, letters, dress):
    text = (
        "Dear beneficiary, CONGRATULATIONS! Your email address has won the sum of $2,500,000.00 in our "
        "international lottery. To claim your prize, send your full name, country and bank account details "
        "to our claims agent immediately. Keep your winning strictly confidential until the funds are "
        "transferred. This is 100% guaranteed and risk free!"
    )
    assert junked(any_day, [dress(letters, "YOU HAVE WON!!! Claim your prize", text)])


def test_a_mailbox_of_shops_mail_does_not_junk_a_strangers_letter(starter, shops, letters):
    model, mail = fit(shops, starter), enquiries(letters)
    assert model.calibration.calibrated
    assert moved(model, mail) == []
    assert junked(model, [letters.spam() for _ in range(20)]) >= 18

    unguarded = fit(shops, starter_from(None))
    for features in map(features_of, mail):
        assert model.decide(features).score < unguarded.decide(features).score


def test_a_mailbox_of_shops_mail_does_not_junk_a_letter_in_another_language(starter, shops, letters):
    assert (
        moved(fit(shops, starter), [letters.write(**row, is_signed=True) for row in first_contacts()]) == []
    )


def test_a_starter_of_the_first_release_borrows_categories_and_the_reference(shops, letters, tmp_path):
    stored = Path(__file__).parents[1] / "formats" / "starter-1" / "starter.joblib"
    starter = starter_from(shutil.copyfile(stored, tmp_path / "starter.joblib"))
    assert categories(starter, [as_mailing(letters, "New this week", NEWS)]) == {Category.MAILING}
    for lessons in ([], shops):
        assert moved(fit(lessons, starter), enquiries(letters)) == []
