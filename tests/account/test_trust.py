import json

import pytest

from mailfilter.account.reading import acquaintance_of
from mailfilter.store.state import open_store
from tests.support.letters import OWNER, message_id
from tests.support.owner import ANSWERED, SEEN

FRIEND = "Old Friend <friend@far.example>"
FORGED = {"Authentication-Results": "mx.example.org; spf=fail; dmarc=fail header.from=far.example"}
OFFER = (
    "Our regional office is seeking partners for the import of ceramic roof tiles this season. "
    "Pallets ship weekly from the coast, and samples are available on request to serious buyers. "
    "Reply with your company details and we will send the catalogue with wholesale terms for {}."
)


def test_correspondents_and_replies_stay_and_forgers_gain_nothing(taught, letters):
    sent = taught.put(
        letters.write(OWNER, to=f"{FRIEND}, {OWNER}", headers={"Received": None}), "Sent", [SEEN]
    )
    genuine = letters.spam("lottery", sender=FRIEND, is_signed=True)
    reply = letters.spam("lottery", headers={"In-Reply-To": message_id(sent)})
    stamp = b"Authentication-Results: mx.example.org; dmarc=pass header.from=far.example\r\nFrom: "
    forged = [
        letters.spam("lottery", sender=FRIEND, headers=FORGED),
        letters.spam("lottery", sender=FRIEND).replace(b"\r\nFrom: ", b"\r\n" + stamp),
        letters.spam("lottery", sender=OWNER),
    ]
    for message in (genuine, reply, *forged):
        taught.put(message)
    taught.run_once()
    assert taught.messages("INBOX")[-2:] == [genuine, reply]
    assert taught.messages("Junk")[-3:] == forged
    assert "earned no trust" in taught.cli("explain", input=forged[0]).output


def test_after_one_rescue_the_senders_next_message_stays(taught, letters):
    first, second = (letters.spam("pills", sender="shop@chemist.example") for _ in range(2))
    taught.put(first)
    taught.run_once()
    taught.move(first, "Junk", "INBOX")
    taught.put(second)
    taught.run_once()
    assert taught.messages("INBOX")[-2:] == [first, second]


def test_after_one_correction_a_near_copy_from_a_new_sender_is_junked(owner, letters):
    first = owner.put(letters.write("a@tiles.example", "Roof tiles", OFFER.format("spring")))
    owner.run_once()
    owner.move(first, "INBOX", "Junk")
    copy = owner.put(letters.write("b@roofing.example", "Roof tiles for you", OFFER.format("autumn")))
    good = owner.put(letters.ham())
    owner.run_once()
    assert (owner.where(copy), owner.messages("INBOX")) == (["Junk"], [good])


def test_junking_a_phish_does_not_junk_the_mail_that_it_copied(owner, letters):
    known = "orders@tiles.example"
    owner.put(letters.ham(sender=known, is_signed=True), flags=[SEEN], age_days=9)
    phish = owner.put(letters.write("a@tlles.example", "Roof tiles", OFFER.format("spring")))
    owner.run_once()
    owner.move(phish, "INBOX", "Junk")
    from_stranger = owner.put(letters.write("b@roof.example", "Tiles", OFFER.format("May"), is_signed=True))
    owner.run_once()
    assert owner.where(from_stranger) == ["INBOX"]

    owner.move(from_stranger, "INBOX", "Junk")
    original, copy = (
        owner.put(letters.write(sender, "Roof tiles", OFFER.format("June"), is_signed=True))
        for sender in (known, "c@slates.example")
    )
    owner.run_once()
    assert (owner.where(original), owner.where(copy)) == (["INBOX"], ["Junk"])


def test_a_newsletter_that_was_long_kept_goes_once_it_is_junked_three_times(taught, letters):
    issues = [letters.ham("newsletter", sender="news@club.example", is_signed=True) for _ in range(34)]
    for issue in issues[:30]:
        taught.put(issue, flags=[SEEN], age_days=9)
    for issue in issues[30:33]:
        taught.put(issue)
    taught.run_once()
    for issue in issues[30:33]:
        taught.move(issue, "INBOX", "Junk")
    taught.put(issues[33])
    taught.run_once()
    assert taught.where(issues[33]) == ["Junk"]


def explained(owner, raw):
    return json.loads(owner.cli("explain", "--json", input=raw).stdout)


def test_a_name_is_trusted_after_three_readings_or_one_answer(owner, letters):
    for sender, flags in [
        *[("Ann Lee <ann@home.example>", [SEEN])] * 3,
        ("Ann Lee <ann@impostor.example>", [SEEN]),
        ("Bo Park <bo@work.example>", [SEEN, ANSWERED]),
    ]:
        owner.put(letters.ham(sender=sender, age_days=9), flags=flags, age_days=9)
    owner.run_once()
    with open_store(owner.state_file("state.db").parent, "read") as store:
        names = acquaintance_of(store, OWNER).domains_by_name
    assert names == {"ann lee": {"home.example"}, "bo park": {"work.example"}}


@pytest.mark.parametrize(("is_spam", "rule"), [(True, None), (False, "regular sender")])
def test_opening_mail_makes_a_regular_only_if_it_scored_as_good(taught, letters, is_spam, rule):
    write = letters.spam if is_spam else letters.ham
    kind, sender = "pills" if is_spam else "work", "New Name <new@stranger.example>"
    *opened, later = (write(kind, sender=sender, is_signed=True) for _ in range(4))
    taught.configure(account={"watch_only": True}, settle_hours=0)
    taught.sorts(*opened)
    for raw in opened:
        taught.flag(raw, SEEN)
    taught.run_once()
    assert taught.lessons() == (60, 123)
    assert explained(taught, later)["rule"] == rule


def test_junking_forged_blackmail_spares_the_owners_signed_note(taught, letters):
    threat = "I recorded you through your camera. Transfer $1450 in Bitcoin within {} hours."
    taught.send(FRIEND)
    taught.correct(*(letters.write(OWNER, "Your account", threat.format(hours)) for hours in (24, 48, 72)))
    note = letters.write(OWNER, "Your account", "Transfer the Bitcoin within 48 hours.", is_signed=True)
    assert taught.sorts(note, letters.write(OWNER, "Your account", threat.format(12))) == ["INBOX", "Junk"]


def test_a_fake_invoice_through_a_real_service_makes_no_near_copy_of_a_real_one(owner, letters):
    def invoice(sender, seller):
        body = (
            f"Your invoice from {seller} is ready. The amount due is $640.00, and payment is due on receipt. "
            "Sign in to your account to view the invoice and pay it. We will send you a receipt once your "
            "payment has been processed. This is an automatic message, so please do not reply to it."
        )
        return letters.write(sender, "Your invoice is ready", body, is_html=True, is_signed=True)

    service = "PayPal <service@paypal.com>"
    owner.correct(invoice(service, "Virus Shield"))
    assert explained(owner, invoice(service, "Miller Fences"))["rule"] is None
    assert explained(owner, invoice("a@bills.example", "Virus Guard"))["rule"] == "near copy"


def test_junking_cold_sales_letters_spares_a_new_customer(new_owner, dovecot, letters):
    owner = new_owner(dovecot, starter="shipped")
    owner.file_history(ham=120, spam=60)
    pitches = {
        "tyler@growthlane.example": "We book twenty sales meetings a month for firms like yours. Quick call?",
        "megan@pipeline.example": "We got an agency thirty demos with cold outreach. May I send a video?",
        "ryan@leadforge.example": "Could you take on ten more clients? We run your outbound. Worth a chat?",
    }
    owner.correct(
        *(
            letters.write(who, "Quick question", f"Hi Sam,\n{text}", is_signed=True)
            for who, text in pitches.items()
        )
    )
    text = "Hi Sam,\nJoe gave me your name. We are refitting the library. Would you look at the plans?\nAnn"
    enquiry = letters.write("Ann Reyes <ann@reyesdesign.example>", "Library project", text, is_signed=True)
    assert owner.sorts(enquiry) == ["INBOX"]
