"""Who wrote a message, as far as its headers tell. An address alone does not: many authors can share one."""

from typing import Literal, NamedTuple

from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence

Authenticity = Literal["pass", "fail", "none"]


class Way(NamedTuple):
    """How a message came, as the owner's provider saw it."""

    stamped_by: str = ""  # the name in its Authentication-Results
    stamp_is_certain: bool = False  # no sender could have written that
    authenticity: Authenticity = "none"
    relay: str = ""


class Author(NamedTuple):
    """The sender of one message, with what its headers show of how it was sent."""

    address: str  # "" if From holds none, or several
    name: str = ""
    behind: str = ""  # who writes through a relay, a form or a list that puts its own address in From
    way: Way = Way()
    references: tuple[str, ...] = ()  # the messages that it answers
    is_bulk: bool = False  # a mailing, which nobody writes back to
    is_post: bool = False  # to a discussion list
    addresses: tuple[str, ...] = ()  # all in From, if there are several
    fails_dmarc: bool = False  # and bears no sign of a list or a forwarder, which would explain that


def is_mailing(category: Category | None, is_bulk: bool) -> bool:
    """An offer to unsubscribe makes a letter a mailing, but not a notice, since receipts have one too."""
    return category is Category.MAILING or (is_bulk and category is not Category.NOTICE)


class PastMail(NamedTuple):
    """An earlier message from an address, which is a lesson or lies in the block folder."""

    identity: bytes
    evidence: Evidence | None
    is_blocking: bool
    name: str
    behind: str
    is_bulk: bool
    received: float
    learned_at: float
    way: Way
    was_only_opened: bool = False  # although it scored like spam, so the owner may merely have looked
    category: Category | None = None  # None: its text has not been read

    @property
    def is_good(self) -> bool:
        return self.evidence in (Evidence.RESCUED, Evidence.VALUED, Evidence.FILED, Evidence.READ)

    @property
    def is_junked(self) -> bool:
        """Whether the owner junked it."""
        return self.evidence is Evidence.JUNKED

    @property
    def is_mailing(self) -> bool:
        return is_mailing(self.category, self.is_bulk)


class Placing(NamedTuple):
    """A message that the owner put somewhere, and that speaks for its author's later mail."""

    identity: bytes
    address: str
    name: str
    behind: str
    way: Way
    is_mailing: bool
    is_post: bool
    at: float
    folder: str | None  # where its like goes; None if it only blocks or allows


def in_words(who: Author | Placing) -> str:
    """The author as a report names them."""
    return f"{who.behind} through {who.address}" if who.behind else who.address


class Fate(NamedTuple):
    """What became of an earlier message from an author, whether or not it is a lesson."""

    identity: bytes
    time: float  # of its arrival, or of the undo that sent it back to Junk
    was_suspect: bool  # it came unasked, and we or the host took it for spam
    was_kept: bool  # among the good mail, and it did not score like spam
    was_ignored_in_junk: bool  # where the host had put it
    was_turned_down: bool  # the host had junked it, and the owner deleted it or undid its return
    was_returned: bool  # by us, and the owner has neither answered nor flagged it
    was_discarded: bool = False  # and has deleted it since, which only the server can tell


class Answered(NamedTuple):
    """The message of the owner's that a reply answers."""

    sent_at: float
    is_public: bool  # it went to a list, so anyone may know its id
    recipients: tuple[str, ...] = ()  # the first few
