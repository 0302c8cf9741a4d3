"""Good mail that looks odd, and fraud that looks plain. All mail here is model-written."""

import pytest

from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world.source import Acquaintance
from mailfilter.mail.message import read_message

HOMES = ["example.org", "qzvx1.net", "qzvx1.xyz"]
APP = "heron-91b2e.firebaseapp.com"
CLUB = "members@larkfieldchoir.org"

GOOD = {
    "the owner's server": {
        "sender": '"mail.{home}" <root@mail.{home}>',
        "to": "root@mail.{home}",
        "subject": "[mail.{home}] Nightly check: 2 warnings",
        "body": "The certificate expires in 9 days. 4 packages can be updated.\nhttps://mail.{home}/admin",
        "is_signed": False,
    },
    "the owner's contact form": {
        "sender": "Website <forms@{home}>",
        "subject": "New form submission",
        "body": "Name: Rita Okafor\nEmail: rita.okafor@gmail.com\nMessage: Do you make oak shelves to "
        "measure? Please send me a price.\nSent from https://{home}/contact",
        "headers": {"Reply-To": "rita.okafor@gmail.com"},
    },
    "a sign-up through Firebase": {
        "sender": f"noreply@{APP}",
        "subject": "Confirm your email for Heron",
        "body": f"Hello,\nOpen this link to confirm your address.\nhttps://{APP}/__/auth/action?oobCode=k3J\n"
        "If you did not sign up, you can ignore this email.\nThe Heron team",
    },
    "a club with the author in Reply-To": {
        "sender": f'"Maud Ellis via {CLUB}" <{CLUB}>',
        "to": "undisclosed-recipients:;",
        "subject": "Concert and this term's fees",
        "body": "Dear all,\nThe concert is on 14 June. Please pay this term's 40 pounds by Friday.\nMaud",
        "headers": {"Reply-To": "maud.ellis@yahoo.com"},
    },
    "a note to self": {
        "sender": "me@{home}",
        "subject": "To do",
        "body": "Pay the plumber, change password.",
    },
    "a tradesman's invoice with a phone number": {
        "sender": "Joe Tiller <joe.tiller@gmail.com>",
        "subject": "Invoice for the gutter",
        "body": "Hi,\nThe gutter came to $180.00. Ring me on 808 555 0177 if it drips again.\nJoe",
    },
    "a brand through an alias relay": {
        "sender": '"PayPal - service at paypal.com" <service_at_paypal_com_kq@simplelogin.co>',
        "subject": "Receipt for your payment",
        "body": "You paid $12.00 to Fernhill Books. See the transaction at https://www.paypal.com/activity",
    },
}
FRAUD = {
    "a fake renewal with a phone number": {
        "sender": "Billing Desk <tq81kd02x@gmail.com>",
        "subject": "Your plan was renewed #KD83HA1",
        "body": "Dear customer,\nYour Norton protection has been renewed for 3 years, and $429.99 will be "
        "debited from your account today. If you did not authorize this charge, call our billing department "
        "immediately on +1 (808) 555-0142 to cancel and get a full refund.",
    },
    "a fake purchase with a phone number": {
        "sender": "Order Team <zzp0417rw@outlook.com>",
        "subject": "Payment received for order #77QX2",
        "body": "Dear user,\nYou sent $689.00 through PayPal to buy Bitcoin. It will be charged within "
        "24 hours. If this was not you, call our support team now at 1-808-555-0119 to claim your refund.",
    },
    "blackmail from the owner's address": {
        "sender": "me@{home}",
        "subject": "I know what you did",
        "body": "As you can see, I write from your own account. I hacked your computer and filmed you with "
        "its camera. Send $1,300 in Bitcoin to my wallet within two days, or your contacts get the video.",
        "is_signed": False,
    },
}


def decide(model, letters, home, **details):
    details = {"to": "me@{home}", "is_signed": True} | details
    raw = letters.write(**{k: v.format(home=home) if isinstance(v, str) else v for k, v in details.items()})
    return model.decide(extract(tokenize(read_message(raw), Acquaintance(frozenset({f"me@{home}"})))))


@pytest.mark.parametrize("kind", GOOD)
def test_good_mail_stays(any_day, letters, kind):
    assert "spam" not in [decide(any_day, letters, home, **GOOD[kind]).verdict for home in HOMES]


@pytest.mark.parametrize("kind", FRAUD)
def test_fraud_is_caught_at_first_sight(any_day, letters, kind):
    assert {decide(any_day, letters, home, **FRAUD[kind]).verdict for home in HOMES} == {"spam"}


PITCH = {"subject": "Your account is limited", "body": "Confirm your details now to restore your access."}


def test_a_forger_earns_nothing_by_a_famous_domain(any_day, letters):
    failed = {"Authentication-Results": "mx.example.org; dkim=none; spf=fail; dmarc=fail"}
    real, forged, nobody = (
        decide(
            any_day, letters, HOMES[0], sender=f"Service <service@{domain}>", headers=headers, **PITCH
        ).score
        for domain, headers in (("paypal.com", {}), ("paypal.com", failed), ("qzvx1.com", failed))
    )
    assert forged > real
    assert forged == pytest.approx(nobody, abs=0.1)


def test_a_header_that_anyone_can_write_earns_nothing(any_day, letters):
    plain, dressed = (
        decide(any_day, letters, HOMES[0], sender="a@qzvx1.shop", is_signed=False, headers=headers, **PITCH)
        for headers in ({}, {"List-Unsubscribe-Post": "nonsense"})
    )
    assert dressed.score > plain.score - 0.1


@pytest.mark.parametrize("domain", ["post.com", "nifty.com", "gazeta.pl"])
def test_a_consumer_domain_lends_no_more_credit_than_other_free_mail(any_day, letters, domain):
    usual, other = (
        decide(any_day, letters, HOMES[0], sender=f"Bo <bo@{host}>", **PITCH)
        for host in ("yahoo.com", domain)
    )
    assert other.score == pytest.approx(usual.score, abs=0.1)
