"""The made-up mail of the demo: a first day, a mailbox's past, and two days of new messages."""

import random
from collections.abc import Iterator
from email.utils import formatdate, make_msgid, parseaddr
from typing import NamedTuple

OWNER = "you@example.org"
NEWCOMER = "new@example.org"


class Letter(NamedTuple):
    sender: str
    subject: str
    text: str
    is_spam: bool = False
    is_signed: bool = True
    headers: tuple[str, ...] = ()

    @property
    def address(self) -> str:
        return parseaddr(self.sender)[1]

    def delivered(self, to: str, when: float) -> bytes:
        """The message as a receiving server would have stored it."""
        domain, date = self.address.partition("@")[2], formatdate(when)
        proof = f"dkim=pass header.d={domain}; dmarc=pass header.from={domain}"
        lines = [
            f"Authentication-Results: mx.example.org; {proof if self.is_signed else 'dkim=none'}",
            f"Received: from mail.{domain} (mail.{domain} [192.0.2.1]) by mx.example.org; {date}",
            f"Message-ID: {make_msgid(domain=domain)}",
            f"Date: {date}",
            f"From: {self.sender}",
            f"To: {to}",
            f"Subject: {self.subject}",
            *self.headers,
            "",
            self.text,
            "",
        ]
        return "\r\n".join(lines).encode()


MEETING = Letter(
    "Project office <projects@work{}.example>",
    "Minutes of Monday's meeting",
    "Hello all. The minutes are on the team drive. We agreed to review the budget next week. "
    "Please add your comments to the draft. The workshop moves to the second floor. "
    "I attached the updated timetable. Thanks for your help with the report.",
)
FAMILY = Letter(
    "Your cousin <cousin@family{}.example>",
    "Lunch on Sunday?",
    "We are back from the coast. Would you like to come for lunch on Sunday? I am making the lentil soup. "
    "The kids keep asking about you. Bring the photos if you find them. Hope your week is going well.",
)
RECEIPT = Letter(
    "Bike Shop <orders@bikes{}.example>",
    "Receipt for your order",
    "Thanks for shopping with us. Your order of two inner tubes is on its way. The total was 18.40 euros. "
    "Track the parcel from your order page. Returns are accepted for a month. Keep this receipt.",
)
NEWSLETTER = Letter(
    "City Library <news@library{}.example>",
    "What's on this month",
    "Here is our programme for the month. The reading group meets on Wednesday. Members get 10% off in the "
    "cafe. Forty new novels have arrived. Opening hours change in June. You can unsubscribe in your profile.",
)
LOTTERY = Letter(
    "Prize Department <winner@lotto{}.example>",
    "CONGRATULATIONS, you have WON!!!",
    "CONGRATULATIONS, lucky winner! Your ticket has WON a cash prize in our lottery draw! "
    "Claim your prize money now! Send your bank details and a small release fee today! "
    "This offer is guaranteed! Act now or lose your winnings!",
    is_spam=True,
    is_signed=False,
)
PILLS = Letter(
    "Discount Meds <deals@meds{}.example>",
    "Pills at 90% off, no prescription",
    "Get cheap pills without a prescription! Huge discount, today only! Free secret shipping worldwide! "
    "Results are guaranteed or your money back! Click here to buy now! Act now while stocks last!",
    is_spam=True,
    is_signed=False,
)
PHISH = Letter(
    "Account Security <alerts@secure{}.example>",
    "Your mailbox will be closed",
    "Dear user! Your account has been suspended! Click here to verify your password immediately! "
    "Confirm your bank details to restore access! This is your final warning! Act now to avoid deletion!",
    is_spam=True,
    is_signed=False,
)

# A spam that reads like work, and good mail that reads like a lottery.
PITCH = Letter(
    "Partner desk <desk@growth{}.example>",
    "Following up on our meeting",
    "Hello. I attached the updated proposal for your team to review next week. Our agency can put your "
    "website on the first page of every search engine, and brings thousands of qualified sales leads. "
    "Please add a call to your timetable and we will go through the budget. Thanks for your time.",
    is_spam=True,
)
RAFFLE = Letter(
    "School raffle <raffle@school.example>",
    "You have WON the school raffle!!!",
    "CONGRATULATIONS, lucky winner! Your ticket has WON a prize in our draw! Claim your prize now!",
)
# Signed, as most of today's spam is, by a domain that only borrows a name.
IMITATION = Letter(
    "Costco <rewards@member-gifts.example>",
    "Your Costco reward is waiting",
    "Dear customer, you have been selected for a free gift. Claim your reward today, before the offer "
    "expires: https://claim.gift-portal.example/start",
    is_spam=True,
    headers=("Reply-To: claims@gift-desk.example",),
)
QUESTION = (
    f"From: {OWNER}\r\nTo: viewings@lettings.example\r\nSubject: The flat on Mill Road\r\n"
    "Message-ID: <flat@example.org>\r\n\r\nIs it still free?\r\n"
).encode()
REPLY = Letter(
    "Lettings <viewings@lettings.example>",
    "Re: The flat on Mill Road",
    "It is! You can see it on Friday at ten. Shall I put you down?",
    headers=("In-Reply-To: <flat@example.org>",),
)


def sent_by(letter: Letter, number: int | str) -> Letter:
    return letter._replace(sender=letter.sender.format(number))


def past() -> Iterator[Letter]:
    """Variations on the usual mail, each with some words left out."""
    chance = random.Random(1)
    for number in range(30):
        for letter in (MEETING, FAMILY, RECEIPT, NEWSLETTER, LOTTERY, PILLS, PHISH):
            words = [word for word in letter.text.split() if chance.random() < 0.8]
            yield sent_by(letter, number)._replace(text=" ".join(words))


DAY_ONE = [sent_by(FAMILY, ""), IMITATION]
FIRST_DAY = [sent_by(letter, "") for letter in (MEETING, PILLS, RECEIPT, PHISH, PITCH, RAFFLE)]
SECOND_DAY = [
    sent_by(PITCH, "-now")._replace(
        subject="Following up on our call", text=PITCH.text.replace("Hello.", "Good morning.")
    ),
    RAFFLE._replace(subject="You have WON the raffle again!!!"),
    sent_by(FAMILY, ""),
    sent_by(PHISH, "-desk")._replace(subject="Final warning: verify your account"),
]
