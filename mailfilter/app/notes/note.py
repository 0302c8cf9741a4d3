"""A note to the owner, and how to quote mail in one. Pure."""

import re
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from hashlib import blake2b
from typing import NamedTuple

from mailfilter.config import Account
from mailfilter.mail.envelope import OWN_ADDRESS
from mailfilter.text import printable


class Note(NamedTuple):
    subject: str
    text: str
    time: float
    page: str | None = None  # the text again, in HTML

    def as_message(self) -> bytes:
        """With this sender and no Received header, it is never sorted or learned from."""
        name = blake2b(ascii(self).encode(), digest_size=16).hexdigest()  # so one note has one identity
        message = EmailMessage(SMTP)
        message["From"] = f"mailfilter <{OWN_ADDRESS}>"
        # The library would decode an encoded word here, and a line break in one would start a header.
        message["Subject"] = printable(self.subject).replace("=?", "= ?")
        message["Date"] = formatdate(self.time, localtime=True)
        message["Message-ID"] = f"<{name}@{OWN_ADDRESS.partition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(self.text, cte="quoted-printable")
        if self.page:
            message.add_alternative(self.page, "html", cte="quoted-printable")
        return message.as_bytes()


def ward_name(account: Account) -> str | None:
    """What a carer's notes call the account. None if its notes go to its owner."""
    return printable(account.name) if account.looked_after_by else None


def whose(account: Account) -> str:
    return f"{name}'s" if (name := ward_name(account)) else "your"


def unlinked(text: str, limit: int = 200) -> str:
    """Mail clients make links of domains, addresses and phone numbers, even across invisible characters."""
    text = re.sub(r"(?<!\.)\.(?=[^\s.,”)])|[。．｡](?=[A-Za-z0-9])", "·", printable(text, limit))
    text = re.sub(r"(?<=\S)@(?=\S)", " at ", text)
    text = re.sub(r"(?<=[^\s\d]):(?=\S)|:(?=[/\\])|\\(?=\\)", r"\g<0> ", text)
    return re.sub(r"\d(?:[-‐-―−－\s()\[\]/~\u200c\u200d]{0,3}\d){4,}", _in_threes, text)


def _in_threes(number: re.Match[str]) -> str:
    runs = re.findall(r"\d+", number[0])
    return "·".join(re.sub(r"(?<=\d)(?=(?:\d{3})+$)", "·", run) if len(run) > 4 else run for run in runs)
