"""Who wrote a message, as far as its headers tell. An address alone does not: many authors can share one."""

from typing import Literal, NamedTuple

from mailfilter.domain.category import Category
from mailfilter.domain.lesson import Evidence

Authenticity = Literal["pass", "fail", "none"]


class Way(NamedTuple):
    """How a message came, as the owner's provider saw it."""

    stamp: str = ""  # the name in its Authentication-Results
    stamp_is_certain: bool = False  # no sender could have written that
    authenticity: Authenticity = "none"
    relay: str = ""


class Author(NamedTuple):
    address: str  # "" if From holds none, or several
    name: str = ""
    behind: str = ""  # who writes through a relay, a form or a list that puts its own address in From
    way: Way = Way()
    references: tuple[str, ...] = ()  # the messages that it answers
    is_bulk: bool = False  # a mailing, which nobody writes back to
    is_post: bool = False  # to a discussion list
    addresses: tuple[str, ...] = ()  # all in From, if there are several


class PastMail(NamedTuple):
    """An earlier message from an address, which is a lesson or lies in the block folder."""

    identity: bytes
    evidence: Evidence | None
    is_blocking: bool
    name: str | None  # None: stored before names were
    behind: str
    is_bulk: bool
    received: float
    learned_at: float
    way: Way
    was_only_opened: bool = False  # although it scored like spam, so the owner may merely have looked
    category: Category | None = None  # None: its text has not been read


class Answered(NamedTuple):
    """The message of the owner's that a reply answers."""

    sent_at: float
    is_public: bool  # it went to a list, or we do not know to whom, so anyone may know its id
