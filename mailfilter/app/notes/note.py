"""A note to the owner, and how to quote mail in one. Pure."""

import re
from collections.abc import Sequence
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from hashlib import blake2b
from ipaddress import IPv6Address
from typing import NamedTuple

from mailfilter.config import Account
from mailfilter.language import ENGLISH, Language
from mailfilter.mail.envelope import OWN_ADDRESS, SCAM_NOTE_PREFIX
from mailfilter.text import printable

_LINKING_DOT = re.compile(r"(?<!\.)\.(?=[^\s.,”)])|[。．｡](?=[A-Za-z0-9])")
_LINKING_AT = re.compile(r"(?<=\S)@(?=\S)")
_SCHEME_OR_SHARE = re.compile(r"(?<=[^\s\d]):(?=\S)|:(?=[/\\])|\\(?=\\)")  # as in tel:1 and \\host
_PHONE_NUMBER = re.compile(r"\d(?:[-‐-―−－\s()\[\]/~\u200c\u200d]{0,3}\d){4,}")
_LIKE_IPV6 = re.compile(
    r"(?<![\w:])(?:IPv6:)?(?P<address>[0-9a-f:]{2,39}(?:(?:\.\d{1,3}){3})?)(?![\w:])", re.I
)
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")


class Note(NamedTuple):
    subject: str
    text: str
    time: float
    page: str | None = None  # the text again, in HTML
    language: Language = ENGLISH
    about: tuple[bytes, ...] = ()  # the messages that go to Junk if a carer junks this note

    @classmethod
    def of(cls, subject: str, paragraphs: Sequence[str], time: float, language: Language) -> "Note":
        return cls(subject, "\n\n".join(paragraphs) + "\n", time, language=language)

    @property
    def message_id(self) -> str:
        """The same each time that a note is written, so that it is delivered once. Nobody can guess it."""
        essence = (self.about, self.time) if self.about else self
        name = blake2b(ascii(essence).encode(), digest_size=16)
        prefix = SCAM_NOTE_PREFIX if self.about else "<"
        return f"{prefix}{name.hexdigest()}@{OWN_ADDRESS.partition('@')[2]}>"

    def as_message(self) -> bytes:
        """With this sender and no Received header, it is never sorted or learned from."""
        message = EmailMessage(SMTP)
        message["From"] = f"mailfilter <{OWN_ADDRESS}>"
        # The library would decode an encoded word here, and a line break in one would start a header.
        message["Subject"] = printable(self.subject).replace("=?", "= ?")
        message["Date"] = formatdate(self.time, localtime=True)
        message["Message-ID"] = self.message_id
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(self.text, cte="quoted-printable")
        if self.page:
            message.add_alternative(self.page, "html", cte="quoted-printable")
        message["Content-Language"] = self.language.code.replace("_", "-")
        return message.as_bytes()


def ward_name(account: Account) -> str | None:
    """What a carer's notes call the account. None if its notes go to its owner."""
    return printable(account.name) if account.looked_after_by else None


def unlinked(text: str, limit: int = 200) -> str:
    """Mail clients make links of domains, addresses and phone numbers, even across invisible characters."""
    text = printable(text, limit)
    text = _LIKE_IPV6.sub(_with_idle_colons, text)
    text = _LINKING_DOT.sub("·", text)
    text = _LINKING_AT.sub(" at ", text)
    text = _SCHEME_OR_SHARE.sub(r"\g<0> ", text)
    return _PHONE_NUMBER.sub(_in_threes, text)


def _with_idle_colons(candidate: re.Match[str]) -> str:
    """A space after each colon would tear an IPv6 address apart, so it gets a sign that looks like one."""
    try:
        IPv6Address(candidate["address"])
    except ValueError:
        return candidate[0]
    return candidate[0].replace(":", "\N{RATIO}")


def _in_threes(number: re.Match[str]) -> str:
    """Join its runs of digits with raised dots. A run longer than a year is parted too."""
    runs = re.findall(r"\d+", number[0])
    return "·".join(_THOUSANDS.sub("·", run) if len(run) > 4 else run for run in runs)
