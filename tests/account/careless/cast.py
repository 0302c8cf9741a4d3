"""Who writes to the owner, and the most and the least that the owner's acts can have meant."""

from dataclasses import dataclass, field
from email.utils import parseaddr
from enum import Enum, auto

from tests.support.kinds import NEWS, SHOP, mailing, notice

CAST = {
    "client": ("Ann Lee <ann@ewetel.net>", "letter"),
    "swindler": ("Claims Office <claims@ewetel.net>", "spam"),  # at the client's provider
    "friend": ("Bob Ray <bob@home.example>", "letter"),
    "pest": ("Cy Moss <cy@agency.example>", "letter"),
    "shop": (SHOP, "notice"),
    "club": (NEWS, "mailing"),
    "pharmacy": ("Online Pharmacy <sales@cheap-meds.example>", "spam"),
}
RECEIPT = (
    "Thank you for your order. Order number: 481200\nTwo paperbacks: 23.80 euros\n"
    "We charged your card, and the invoice is in your account. Your order will be delivered on Tuesday."
)


class Grant(Enum):
    ALLOW = auto()
    LASTING_ALLOW = auto()  # by command, so junking a message need not end it
    LASTING_BLOCK = auto()  # likewise, the Allow folder need not end it
    RESCUE = auto()
    REGULAR = auto()
    RETURN = auto()  # of their mail from Junk
    PLACE = auto()


TRUST = {Grant.REGULAR, Grant.RETURN}


@dataclass(eq=False)
class Author:
    sender: str
    kind: str
    grants: set = field(default_factory=set)  # all that the owner may have given
    is_allowed: bool | None = None  # None, unless the owner's last word leaves no doubt
    replies: int = 0

    @property
    def address(self):
        return parseaddr(self.sender)[1]

    def doubt(self):
        self.grants |= set(Grant)
        self.is_allowed = None

    def write(self, letters, **details):
        """The number in the subject finds the message in the history, which would mask a longer one."""
        number = letters.count
        details |= {"sender": self.sender, "is_signed": True}
        if self.kind == "letter":
            subject = f"About our meeting in room {number}"
            raw = letters.ham("work", subject=subject, **details)
        elif self.kind == "notice":
            subject = f"Your receipt for order {number}"
            raw = notice(letters, subject, RECEIPT, **details)
        elif self.kind == "mailing":
            subject = f"Garden newsletter, issue {number}"
            raw = mailing(letters, subject=subject, **details)
        else:
            subject = f"WINNER {number}: claim your lottery prize now!!!"
            raw = letters.spam("lottery", subject=subject, **details)
        return Mail(raw, self, subject)


@dataclass(eq=False)
class Mail:
    raw: bytes = field(repr=False)
    author: Author
    subject: str
    is_placed: bool = False  # the owner put it where it lies
    is_touched: bool = False  # the owner has moved or labelled it, or it may seem so
    has_keyword: bool = False
    was_suspect: bool = False  # it has lain in Junk, Unsure or Block
    was_moved_by_us: bool = False
    was_put_back: bool = False  # by undo


def role_of(folder):
    """A renamed folder is called Later-2 or Trash/Later."""
    return folder.partition("/")[0].partition("-")[0]


def most_granted(mail, source, target):
    """By one move between folders of these roles."""
    if target in ("Junk", "Block", "Trash") or (source, target) == ("Junk", "Archive"):
        return set()
    grants = set() if target in ("INBOX", "Snoozed") else set(TRUST)
    if mail.was_suspect or mail.has_keyword:
        grants |= {Grant.RESCUE, *TRUST}
    if target == "Allow":
        grants |= {Grant.ALLOW, Grant.RESCUE}
    if target in ("Later", "Receipts"):
        grants.add(Grant.PLACE)
    return grants


def allowed_after(mail, source, target):
    """Whether one move between these folders leaves the author allowed. None is for any doubt."""
    author = mail.author
    if mail.has_keyword:
        return None
    if target == "Allow" and Grant.LASTING_BLOCK not in author.grants:
        return True
    if source == "Allow" and target in ("INBOX", "Archive") and author.is_allowed:
        return True
    is_refusal = target in ("Junk", "Block") and source in ("INBOX", "Archive", "Allow", "Later")
    if is_refusal and Grant.LASTING_ALLOW not in author.grants:
        return False
    return None
