from tests.support.letters import OWNER, message_id
from tests.support.owner import SEEN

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
