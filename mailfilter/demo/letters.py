"""The made-up mail of the demo: two days in a new mailbox."""

from email.utils import formatdate, make_msgid, parseaddr
from typing import NamedTuple

OWNER = "you@example.org"
WARD = "mutter@example.org"


class Letter(NamedTuple):
    sender: str
    subject: str
    text: str
    headers: tuple[str, ...] = ()

    @property
    def address(self) -> str:
        return parseaddr(self.sender)[1]

    def delivered(self, when: float, to: str = OWNER) -> bytes:
        """The message as a receiving server would have stored it."""
        domain = self.address.partition("@")[2]
        date = formatdate(when)
        lines = [
            f"Authentication-Results: mx.example.org; dmarc=pass header.from={domain};",
            f" dkim=pass header.d={domain}",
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


UNSUBSCRIBE = ("List-Unsubscribe: <https://mailer.example/unsubscribe>",)  # receipts offer it too
FAMILY = Letter(
    "Your cousin <cousin@family.example>",
    "Lunch on Sunday?",
    "We are back from the coast. Would you like to come for lunch on Sunday? I am making the lentil soup.",
)
RECEIPT = Letter(
    "Bike Shop <shop@bikeshop.example>",
    "Receipt for your order",
    "Your order of two inner tubes is on its way. The total was 18.40 euros. Keep this receipt.",
    UNSUBSCRIBE,
)
OFFER = Letter(
    RECEIPT.sender,
    "New helmets for spring",
    "Discover our new range of helmets and lights, in the shop this week. Read more online. Unsubscribe.",
    UNSUBSCRIBE,
)
NEWSLETTER = Letter(
    "City Library <news@library.example>",
    "What's on this month",
    "Here is our programme for the month. The reading group meets on Wednesday. Forty new novels have "
    "arrived. Read more on our website. You can unsubscribe from this newsletter in your profile.",
    UNSUBSCRIBE,
)
# A spam that reads like work.
PITCH = Letter(
    "Partner desk <desk@growth.example>",
    "Following up on our meeting",
    "Hello. I attached the updated proposal for your team to review next week. Our agency can put your "
    "website on the first page of every search engine, and brings thousands of qualified sales leads. "
    "Please add a call to your timetable and we will go through the budget. Thanks for your time.",
)
# Signed, as most of today's spam is, by a domain that only borrows a name.
IMITATION = Letter(
    "Costco <rewards@member-gifts.example>",
    "Your Costco reward is waiting",
    "Dear customer, you have been selected for a free gift. Claim your reward today, before the offer "
    "expires: https://claim.gift-portal.example/start",
    ("Reply-To: claims@gift-desk.example",),
)
QUESTION = (
    f"From: {OWNER}\r\nTo: viewings@lettings.example\r\nSubject: The flat on Mill Road\r\n"
    "Message-ID: <flat@example.org>\r\n\r\nIs it still free?\r\n"
).encode()
REPLY = Letter(
    "Lettings <viewings@lettings.example>",
    "Re: The flat on Mill Road",
    "It is! You can see it on Friday at ten. Shall I put you down?",
    ("In-Reply-To: <flat@example.org>",),
)

WARDS_LETTER = (
    f"From: {WARD}\r\nTo: deine.tochter@familie.example\r\nSubject: Sonntag\r\n"
    "Message-ID: <sonntag@example.org>\r\n\r\nKommst du am Sonntag?\r\n"
).encode()
IMPOSTOR = Letter(
    "Deine Tochter <handy4417@postfach.example>",
    "Meine neue Nummer",
    "Hallo Mama, mein Handy ist kaputt. Kannst du mir heute bei einer Sache helfen?",
)

FIRST_DAY = [FAMILY, RECEIPT, OFFER, NEWSLETTER, PITCH, IMITATION]
SECOND_DAY = [
    OFFER._replace(subject="New lights for autumn"),
    NEWSLETTER._replace(subject="What's on next month"),
    PITCH._replace(sender="Sales <sales@leads.example>", subject="Following up on our call"),
]
