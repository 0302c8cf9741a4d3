"""The form of a message, which helps its wording to tell a letter, a notice and a mailing apart."""

import re

from mailfilter.clues.runs import about
from mailfilter.clues.world.source import MOST_LINKS
from mailfilter.mail.message import Message

POST = "form:posted to a discussion list"
CODE = "form:opens with what may be a one-time code"
_OFFER_BY_HEADER_AND_LINK = {
    (False, False): "form:no way to unsubscribe",
    (True, False): "form:a header to unsubscribe",
    (False, True): "form:a link to unsubscribe",
    (True, True): "form:a header and a link to unsubscribe",
}
OFFERS = list(_OFFER_BY_HEADER_AND_LINK.values())
_MANY = 16  # links or pictures; more tell nothing further
_MAILBOX_WORD = re.compile(r"[a-z]{3,14}(?![a-z\d])")
_OPENING = 600  # characters
_SIX_DIGITS = r"\d{3}[ -]?\d{3}"  # 482 913
_LETTERS_AMID_DIGITS = r"(?=[A-Z-]*\d+-?[A-Z]+-?\d)[A-Z\d-]{6,9}"  # K7Q-2XD
_CODE_IN_A_LINE = re.compile(rf"(?<!\S)(?:{_SIX_DIGITS}|{_LETTERS_AMID_DIGITS})(?![.,]?[\w-])")
_PART_OF_A_CODE = re.compile(
    r"\d(?:\d\d[ -]?\d{3}|-?[A-Z]+-?\d)"
)  # rules most texts out several times faster
_CODE_AS_A_LINE = re.compile(
    r"\n *+(?=[A-Z\d-]{4,9} *$)(?=\S*\d)"
    r"(?!20\d\d$|[A-Z]+\d+$)",  # not a year, or like SAVE20
    re.MULTILINE,
)
_WORD_FOR_CODE = re.compile(
    r"code\b|c[oó]digo|codice|\b(?:kod|код)|\b(?:pin|otp|tan)\b|コード|验证码", re.IGNORECASE
)


def gives_code(message: Message) -> bool:
    """By its shape alone, a code cannot be told from an order's number, so it must also be called one."""
    opening = _opening_of(message)
    return _has_code(opening) and bool(_WORD_FOR_CODE.search(opening))


def form_tokens(message: Message) -> list[str]:
    return [
        POST if message.envelope.list_address else _code_or_offer(message),
        f"form:{about(min(len(message.links), _MANY))} links",
        _pictures(message),
        f"form:laid out {'with' if 'table' in message.html_tags else 'without'} tables",
        _mailbox(message.envelope.sender),
    ]


def has_link_to_unsubscribe(message: Message) -> bool:
    last_links = reversed(message.links[-MOST_LINKS:])  # it is mostly at the foot
    return any("unsub" in f"{link.text} {link.url}".lower() for link in last_links)


def _code_or_offer(message: Message) -> str:
    if _has_code(_opening_of(message)):
        return CODE
    return _OFFER_BY_HEADER_AND_LINK[message.envelope.author.is_bulk, has_link_to_unsubscribe(message)]


def _pictures(message: Message) -> str:
    if not message.html_tags:
        return "form:plain text"
    pictures = [image for image in message.images if not image.is_tiny]
    return f"form:{about(min(len(pictures), _MANY))} pictures"


def _mailbox(sender: str) -> str:
    """The first word of the address, such as `noreply`."""
    mailbox = sender.partition("@")[0]
    word = _MAILBOX_WORD.match(mailbox.replace("-", "").replace("_", ""))
    return f"form:sent by {word[0] if word else 'a code'}@"


def _opening_of(message: Message) -> str:
    return f"{message.envelope.subject}\n{message.text[:_OPENING]}"


def _has_code(text: str) -> bool:
    if _CODE_AS_A_LINE.search(f"\n{text}"):
        return True
    return bool(_PART_OF_A_CODE.search(text) and _CODE_IN_A_LINE.search(text))
