"""Folders, and the copies of messages in them. The values of the enums are a stored format."""

from dataclasses import dataclass
from enum import IntFlag, StrEnum
from typing import NamedTuple

Spot = tuple[str, int]  # a folder and a UID


class Role(StrEnum):
    """What a folder means. A message that lies in several is at home in the first listed here."""

    JUNK = "junk"
    TRAIN_SPAM = "train_spam"
    BLOCK = "block"
    ALLOW = "allow"
    INBOX = "inbox"  # also the other folders that are sorted
    UNSURE = "unsure"
    TRAIN_HAM = "train_ham"
    LATER = "later"
    FILING = "filing"  # one of the owner's own, into which mail may follow
    ARCHIVE = "archive"
    OTHER = "other"
    SENT = "sent"
    TRASH = "trash"
    ALL = "all"  # Gmail's All Mail, the only place where its archived mail shows


JUNKED = frozenset({Role.JUNK, Role.TRAIN_SPAM})
LISTING = frozenset({Role.BLOCK, Role.ALLOW})  # a message in these puts its author on a list
OWN = frozenset({Role.FILING, Role.OTHER})  # the owner made these
FOLLOWED = frozenset({Role.LATER, Role.FILING})  # mail follows what the owner put in these
ARCHIVES = frozenset({Role.ARCHIVE, Role.ALL})  # one swipe puts anything there
SHELVES = OWN | ARCHIVES | {Role.LATER, Role.ALLOW}  # where good mail is put away
KEPT = (SHELVES - {Role.ALL}) | {Role.INBOX, Role.TRAIN_HAM, Role.SENT}  # a copy here contradicts one in Junk
WITH_GOOD_MAIL = SHELVES | {Role.INBOX}


class Flags(IntFlag):
    """Each keyword has a bit of its own, since one may appear while a client's filter has set another."""

    NONE = 0
    SEEN = 1
    VALUED = 2  # answered or flagged
    DELETED = 4
    KEYWORDS_UNKNOWN = 8  # set by the migration from format 1, which recorded no keywords
    JUNK = 16
    STANDARD_JUNK = 32
    PHISHING = 64
    NON_JUNK = 128
    NOT_JUNK = 256
    STANDARD_NOT_JUNK = 512


TOUCHED = Flags.SEEN | Flags.VALUED | Flags.DELETED
JUNK_KEYWORDS = Flags.JUNK | Flags.STANDARD_JUNK | Flags.PHISHING
NOT_JUNK_KEYWORDS = Flags.NON_JUNK | Flags.NOT_JUNK | Flags.STANDARD_NOT_JUNK


@dataclass(frozen=True, slots=True)
class Summary:
    """Any arrival or departure changes this, provided that the server tells its UIDNEXT."""

    uidvalidity: int
    uidnext: int  # 0: not told
    count: int
    modseq: int = 0  # grows with any change of flags too (RFC 7162); 0: not told


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder as it was at our last look."""

    name: str
    role: Role
    summary: Summary
    mark: int  # the highest UID seen
    looked_at: float


class Rename(NamedTuple):
    name: str  # the new one
    was_junk: bool


@dataclass(frozen=True, slots=True)
class Place:
    """One copy of a message."""

    folder: str
    uid: int
    role: Role
    flags: Flags = Flags.NONE
    size: int = 0

    @property
    def spot(self) -> Spot:
        return self.folder, self.uid

    @property
    def is_live(self) -> bool:
        """Whether it is not marked for deletion."""
        return Flags.DELETED not in self.flags

    @property
    def is_new_mail(self) -> bool:
        return self.role is Role.INBOX and not self.flags & TOUCHED
