"""One address can stand for many authors, or for many purposes."""

import time

import pytest

from tests.support.letters import BLOCKED, message_id
from tests.support.owner import SEEN

LIST = "dev@lists.example"
RELAY = "Relay <noreply@relay.example>"
BANK = "Harbour Bank <info@harbourbank.example>"
FOOTER = (
    "\nHarbour Bank is authorised and regulated in the united provinces. Registered office at the old quay."
    "\nPlease do not reply to this message. Manage your preferences and read our privacy notice in the app."
)
STATEMENT = (
    "Your statement for {} is ready. The closing balance and all transactions are shown under Documents."
)
PROMOTION = (
    "Exclusive offer! Earn {} bonus points with our platinum rewards card. Apply today, enjoy cashback on "
    "travel and dining, and pay no annual fee for twelve months. Hurry, this deal ends soon."
)
CODE = "Use 481516 to sign in. The code expires in ten minutes. Never share it with anyone who calls you."
ALERT = "We stopped a payment abroad that looked unusual. Confirm whether it was yours, or freeze your card."


@pytest.fixture(params=["untaught", "taught"])
def owner(request, new_owner, dovecot):
    owner = new_owner(dovecot, settle_hours=0, block=[BLOCKED])
    if request.param == "taught":
        owner.file_history(ham=100, spam=50)
    owner.run_once()
    return owner


def read(owner, *messages):
    for raw in messages:
        owner.put(raw, flags=[SEEN], age_days=9)
    owner.run_once()


@pytest.mark.parametrize("has_reply_to", [True, False], ids=["reply-to", "name"])
def test_spam_through_a_list_does_not_junk_its_posts(owner, letters, has_reply_to):
    def post(make, kind, author):
        headers = {
            "List-Post": f"<mailto:{LIST}>",
            "Reply-To": f"{author}@far.example" if has_reply_to else LIST,
        }
        return make(kind, sender=f'"{author} via Dev" <{LIST}>', to=LIST, is_signed=True, headers=headers)

    read(owner, *(post(letters.ham, "work", f"member{number % 10}") for number in range(40)))
    owner.correct(*(post(letters.spam, "loan", f"lender{number}") for number in range(3)))
    posts = [post(letters.ham, "work", f"member{number}") for number in range(5, 15)]
    assert owner.sorts(*posts) == ["INBOX"] * 10


def aliased(make, kind, author, **details):
    return make(kind, sender=RELAY, is_signed=True, headers={"Reply-To": author}, **details)


def test_spam_through_an_alias_does_not_junk_a_friend(owner, letters):
    owner.correct(*(aliased(letters.spam, "pills", f"shop{n}@meds.example") for n in range(3)))
    assert owner.sorts(aliased(letters.ham, "personal", "friend@far.example")) == ["INBOX"]


def test_a_friend_behind_an_alias_earns_no_trust_for_others(owner, letters):
    read(owner, *(aliased(letters.ham, "personal", "friend@far.example") for _ in range(3)))
    owner.sorts(aliased(letters.spam, "lottery", "agent@prize.example"))
    owner.sorts(aliased(letters.ham, "personal", "friend@far.example"))
    assert [event["rule"] for event in owner.history()] == [None, "regular sender"]


@pytest.mark.parametrize("spammer", ["agent@prize.example", None], ids=["named", "unnamed"])
def test_a_rescue_lets_no_copy_of_junked_spam_through(owner, letters, spammer):
    owner.correct(aliased(letters.spam, "loan", spammer, body=PROMOTION))
    friend = owner.put(aliased(letters.ham, "personal", spammer and "friend@far.example"), "Junk")
    owner.run_once()
    owner.move(friend, "Junk", "INBOX")
    assert owner.sorts(aliased(letters.spam, "loan", spammer, body=PROMOTION)) == ["Junk"]


@pytest.mark.parametrize("statements", [8, 0])
def test_of_a_banks_mail_only_the_kind_that_was_junked_goes(owner, letters, statements):
    def from_bank(subject, text):
        return letters.write(BANK, subject, text + FOOTER, is_signed=True)

    read(owner, *(from_bank("Your statement", STATEMENT.format(f"month{n}")) for n in range(statements)))
    owner.correct(
        *(from_bank("An offer for you", PROMOTION.format(size)) for size in ("double", "triple", "extra"))
    )
    kinds = {"Your statement": STATEMENT.format("June"), "Your code": CODE, "Was this you?": ALERT}
    mail = [from_bank(*kind) for kind in kinds.items()] + [from_bank("Last chance", PROMOTION.format("more"))]
    *others, promotion = owner.sorts(*mail)
    assert (promotion, [event.get("rule") for event in owner.history()].count("junked sender") <= 1) == (
        "Junk",
        True,
    )
    if statements or not owner.status()["model"]["calibrated"]:  # else the model knows it only as a spammer
        assert others == ["INBOX"] * 3


def test_junking_a_shops_mailings_spares_its_notices(owner, letters):
    def from_shop(subject, text, **headers):
        return letters.write(BANK, subject, text + FOOTER, is_signed=True, headers=headers)

    def mailing(size):
        return from_shop(
            "An offer", PROMOTION.format(size), **{"List-Unsubscribe": "<https://shop.example/u>"}
        )

    owner.correct(*map(mailing, ("double", "triple", "extra")))
    mail = from_shop("Your code", CODE), from_shop("Was this you?", ALERT), mailing("more")
    assert owner.sorts(*mail) == ["INBOX", "INBOX", "Junk"]


def test_a_scam_through_a_payment_service_does_not_junk_real_invoices(owner, letters):
    def invoice(note):
        text = f"You have an invoice. Review it and pay by card or from your balance. The seller says: {note}"
        return letters.write(BANK, "You have an invoice", text + FOOTER, is_signed=True)

    scam = "your bitcoin purchase is complete, so call our helpline at once to cancel this charge"
    read(owner, *(letters.write(BANK, "Receipt", STATEMENT + FOOTER, is_signed=True) for _ in range(5)))
    owner.correct(invoice(scam))
    assert owner.sorts(invoice("four piano lessons in June, with thanks"), invoice(scam)) == ["INBOX", "Junk"]


NOT_WRITTEN = {
    "unsubscribe": {"subject": "Unsubscribe"},
    "in another language": {"subject": "Abmelden"},
    "out of office": {"subject": "Away", "headers": {"Auto-Submitted": "auto-replied"}},
}


@pytest.mark.parametrize("details", NOT_WRITTEN.values(), ids=NOT_WRITTEN)
def test_unsubscribing_does_not_undo_junking(owner, letters, details):
    first, second, third, later = (
        letters.spam("pills", sender="deals@bulk.example", is_signed=True) for _ in range(4)
    )
    owner.correct(first, second, third)
    time.sleep(1)  # the server dates mail to the second
    owner.send("deals@bulk.example", **details)
    assert owner.sorts(later) == ["Junk"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Auto-Submitted": "auto-replied"},
        {"X-Autoreply": "yes"},
        {"Content-Type": "multipart/report; boundary=x"},
    ],
)
def test_an_automatic_reply_earns_no_trust(owner, letters, headers):
    sent = owner.send("agent@prize.example", headers=headers)
    answer = {"In-Reply-To": message_id(sent)}
    owner.sorts(letters.spam("lottery", sender="agent@prize.example", is_signed=True, headers=answer))
    assert [event["rule"] for event in owner.history()] == [None]


def test_writing_to_a_mailing_makes_no_correspondent(owner, letters):
    owner.send("deals@bulk.example", subject="Stop")
    mailing = {"List-Unsubscribe": "<mailto:deals@bulk.example>"}
    owner.sorts(letters.spam("pills", sender="deals@bulk.example", is_signed=True, headers=mailing))
    assert [event["rule"] for event in owner.history()] == [None]


def test_several_from_addresses_do_not_evade_a_block(owner, letters):
    assert owner.sorts(letters.ham(headers={"From": f"a@fine.example, b@{BLOCKED}"})) == ["Junk"]
