"""The form of a message, which helps its wording to tell a letter, a notice and a mailing apart."""

import re

from mailfilter.clues.wording import about
from mailfilter.clues.world.source import MOST_LINKS
from mailfilter.mail.message import Message

POST = "form:posted to a discussion list"
CODE = "form:opens with what may be a one-time code"
OFFERS = [f"form:{offer} to unsubscribe" for offer in ("no way", "a header", "a link", "a header and a link")]
_MANY = 16  # links or pictures; more tell nothing further
_MAILBOX_WORD = re.compile(r"[a-z]{3,14}(?![a-z\d])")
_OPENING = 600  # characters
_CODE = re.compile(
    r"(?<!\S)(?=[A-Z\d -]{4})"  # rules out most places quickly
    r"(?:(?:\d{3}[ -]?\d{3}|(?=[A-Z-]*\d+-?[A-Z]+-?\d)[A-Z\d-]{6,9})(?![.,]?[\w-])"  # 482 913 or K7Q-2XD
    r"|^ *(?!20\d\d$|[A-Z]+\d+$)(?=\S*\d)[A-Z\d-]{4,9} *$)",  # alone on a line, unless a year or like SAVE20
    re.MULTILINE,
)
_WORD_FOR_CODE = re.compile(
    r"code\b|c[oó]digo|codice|\b(?:kod|код)|\b(?:pin|otp|tan)\b|コード|验证码", re.IGNORECASE
)


def gives_code(message: Message) -> bool:
    """By its shape alone, a code cannot be told from an order's number, so it must also be called one."""
    opening = f"{message.envelope.subject}\n{message.text[:_OPENING]}"
    return bool(_CODE.search(opening) and _WORD_FOR_CODE.search(opening))


def form_tokens(message: Message) -> list[str]:
    envelope, links = message.envelope, message.links
    mailbox = _MAILBOX_WORD.match(re.sub("[-_]", "", envelope.sender.partition("@")[0]))
    pictures = sum(not image.is_tiny for image in message.images)
    return [
        POST if envelope.list_address else _code_or_offer(message),
        f"form:{about(min(len(links), _MANY))} links",
        f"form:{about(min(pictures, _MANY))} pictures" if message.html_tags else "form:plain text",
        f"form:laid out {'with' if 'table' in message.html_tags else 'without'} tables",
        f"form:sent by {mailbox[0] if mailbox else 'a code'}@",
    ]


def _code_or_offer(message: Message) -> str:
    if _CODE.search(f"{message.envelope.subject}\n{message.text[:_OPENING]}"):
        return CODE
    return OFFERS[message.envelope.author.is_bulk + 2 * has_link_to_unsubscribe(message)]


def has_link_to_unsubscribe(message: Message) -> bool:
    return any("unsub" in f"{link.text} {link.url}".lower() for link in message.links[-MOST_LINKS:])
