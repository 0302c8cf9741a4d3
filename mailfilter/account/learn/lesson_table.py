"""What each thing that can happen to a message teaches. Pure. docs/learning.md has the same table."""

from collections.abc import Callable
from typing import NamedTuple

from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import JUNKED, Role

SHELVES = (Role.ARCHIVE, Role.ALL, Role.OTHER)
WITH_GOOD_MAIL = (Role.INBOX, *SHELVES)


class Happening(NamedTuple):
    """What happened to a message between two looks, and how it lies now."""

    home: Role | None
    source: Role | None = None
    target: Role | None = None  # where the owner was seen to put it
    left_junk: bool = False  # now or earlier, and it had not been back in the inbox
    tagged_junk: bool = False  # a junk keyword appeared
    tagged_good: bool = False  # a not-junk keyword appeared in Junk, or replaced a junk keyword that taught
    has_junk_keyword: bool = False
    is_read: bool = False
    is_valued: bool = False  # answered or flagged
    is_ripe: bool = False  # it has lain so for settle_hours
    was_delivered: bool = True
    we_junked: bool = False
    is_blocked: bool = False


# The first row that holds decides.
TABLE: tuple[tuple[Evidence | None, Callable[[Happening], bool]], ...] = (
    # Said
    (Evidence.RESCUED, lambda it: it.target is Role.TRAIN_HAM),
    (Evidence.JUNKED, lambda it: it.target is Role.TRAIN_SPAM),
    (Evidence.JUNKED, lambda it: it.target is Role.JUNK and it.source not in JUNKED),
    (Evidence.RESCUED, lambda it: it.target is Role.INBOX and it.left_junk),
    (Evidence.RESCUED, lambda it: it.target in SHELVES and it.left_junk and not it.has_junk_keyword),
    (Evidence.RESCUED, lambda it: it.tagged_good),
    (Evidence.JUNKED, lambda it: it.tagged_junk and it.is_read and it.home in WITH_GOOD_MAIL),
    # Left in Junk
    (None, lambda it: it.home is Role.JUNK and (it.is_blocked or not it.is_ripe)),
    (Evidence.LEFT_BY_US, lambda it: it.home is Role.JUNK and it.we_junked),
    (Evidence.LEFT_BY_HOST, lambda it: it.home is Role.JUNK),
    # No sign of good mail
    (None, lambda it: it.home not in WITH_GOOD_MAIL or it.has_junk_keyword or it.left_junk),
    (None, lambda it: it.home is Role.OTHER and not it.was_delivered),
    # Shown
    (Evidence.VALUED, lambda it: it.is_valued),
    (Evidence.FILED, lambda it: it.target is Role.OTHER and it.source is Role.INBOX and it.is_read),
    # Left with good mail
    (Evidence.READ, lambda it: it.is_read and (it.is_ripe or it.home is Role.ARCHIVE)),
    (Evidence.ARCHIVED_UNREAD, lambda it: it.home is Role.ARCHIVE),
    (Evidence.ARCHIVED_UNREAD, lambda it: it.target is Role.OTHER and it.source is Role.INBOX),
)


def evidence_of(happening: Happening) -> Evidence | None:
    return next((evidence for evidence, holds in TABLE if holds(happening)), None)
