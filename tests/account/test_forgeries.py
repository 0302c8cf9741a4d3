"""Mail that fails DMARC for a sender whose proven mail the owner keeps."""

import pytest

from tests.support.owner import SEEN

BANK = "Harbour Bank <info@harbourbank.example>"
STATEMENT = {"subject": "Your statement", "body": "Your statement for March is in your online banking."}


def failing(
    letters, sender=BANK, relay="other.example", results="dkim=none; spf=fail; dmarc=fail", **headers
):
    received = (
        f"from mail.{relay} (mail.{relay} [203.0.113.9]) by mx.example.org with ESMTPS id {letters.count}"
    )
    stamps = {"Authentication-Results": f"mx.example.org; {results}", "Received": received}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return letters.write(sender, headers=stamps | headers, **STATEMENT)


@pytest.fixture
def customer(owner, letters):
    owner.put(letters.write(BANK, is_signed=True, age_days=9, **STATEMENT), "Archive", [SEEN], 9)
    owner.run_once()
    return owner


@pytest.mark.parametrize("sender", [BANK, "Security <alert@mail.harbourbank.example>"])
def test_a_forgery_of_a_kept_sender_is_junked_and_explained(customer, letters, sender):
    forgery = failing(letters, sender)
    assert customer.sorts(forgery) == ["Junk"]
    explanation = customer.cli("explain", input=forgery).output
    assert "forged" in explanation
    assert "nobody knows" not in explanation


def test_a_failure_that_has_an_explanation_is_left_to_the_model(customer, letters):
    mail = [
        failing(letters, List_Id="<club.lists.example>"),
        failing(letters, Return_Path="<SRS0=k3=AB=harbourbank.example=info@other.example>"),
        failing(letters, X_Forwarded_To="owner@example.org"),
        failing(letters, relay="harbourbank.example"),
        failing(letters, results="dkim=none; spf=fail smtp.mailfrom=harbourbank.example"),
        failing(letters, "Other Bank <info@otherbank.example>"),
    ]
    assert set(customer.sorts(*mail)) == {"INBOX"}


def test_one_rescue_shows_that_a_relay_is_the_owners_forwarder(customer, letters):
    first = failing(letters)
    assert customer.sorts(first) == ["Junk"]
    customer.move(first, "Junk", "INBOX")
    assert customer.sorts(failing(letters, "Cards <cards@harbourbank.example>")) == ["INBOX"]
