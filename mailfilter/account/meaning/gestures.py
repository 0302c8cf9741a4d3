"""The table of gestures: what one stay of a message proves about it. Pure. See docs/dev/rules.md.

To add a gesture:

1. See that it leaves a trace in a Stay. A move between folders begins a stay. A flag only shows in the
   flags of the stay that the message is in, whoever set it and whenever. A new keyword needs one of the
   Flags in domain/places.py, and its name in imap/replies.py. A folder with a new purpose needs a Role.
2. Add a row to GESTURES, above any row that would otherwise decide. Its Evidence, in domain/lesson.py, has
   a grade, which says whether it corrects us, earns trust, or only teaches the model.
3. If it corrects us, it must begin a stay. A correction is dated by the start of its stay, and
   learn/slips.py holds back only stays that the owner began. A row that merely looks at the flags would
   let a select-all teach. So begin a stay when the flag appears, as _with_keyword in history/following.py
   does. If Cause.GOOD_KEYWORD or Cause.JUNK_KEYWORD fits, its row is there already. A new Cause must join
   _GESTURE in store/messages.py, and the index stays_gestures, which takes a migration.
4. Add a case to tests/account/test_meanings.py, and one with many messages if it corrects us. Add a line
   to the table in docs/dev/rules.md.

Stored records get a new row's meaning when they are next saved. To apply it to all at once, let a migration
set has_stale_meanings.

A gesture that says where an author's mail belongs goes into placing.py. Blocks and allowances are in
message.py.
"""

from collections.abc import Callable
from typing import NamedTuple

from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import (
    ARCHIVES,
    JUNK_KEYWORDS,
    JUNKED,
    OWN,
    SHELVES,
    WITH_GOOD_MAIL,
    Flags,
    Role,
)
from mailfilter.domain.record import Cause, Stay


class StayCase(NamedTuple):
    """One stay, with what the table needs to know of the stays before it."""

    stay: Stay
    source: Role | None  # the role of the stay before
    taken_from: Role | None  # Junk or Unsure, also by way of other folders
    was_delivered: bool
    is_put_off: bool  # it is snoozed, or back in the inbox from a folder of the owner's

    @property
    def target(self) -> Role | None:
        """The stay's role, if the owner or their carer put it there."""
        return self.stay.role if self.stay.cause in (Cause.OWNER, Cause.CARER) else None

    @property
    def is_shelved_suspect(self) -> bool:
        """Whether it lies where good mail is put away, and came from Junk or Unsure."""
        return self.stay.role in SHELVES and self.taken_from is not None

    @property
    def is_filed_from_inbox(self) -> bool:
        return self.target in OWN and self.source is Role.INBOX

    @property
    def has_settled(self) -> bool:
        return bool(self.stay.settled_at)

    @property
    def has_settled_in_junk(self) -> bool:
        return self.stay.role is Role.JUNK and self.has_settled

    def has(self, flags: Flags) -> bool:
        """Whether it has any of these flags."""
        return bool(self.stay.flags & flags)


# The first row that holds decides. A row without evidence keeps those below it from teaching anything.
GESTURES: tuple[tuple[Evidence | None, Callable[[StayCase], bool]], ...] = (
    # Said outright: a training folder, the Junk and Not Junk buttons, a move into Junk or back to the inbox.
    (Evidence.RESCUED, lambda case: case.target is Role.TRAIN_HAM),
    (Evidence.RESCUED, lambda case: case.stay.cause is Cause.GOOD_KEYWORD),
    (Evidence.JUNKED, lambda case: case.target is Role.TRAIN_SPAM),
    (Evidence.JUNKED, lambda case: case.target is Role.JUNK and case.source not in JUNKED),
    (Evidence.JUNKED, lambda case: case.stay.cause is Cause.JUNK_KEYWORD and case.has(JUNK_KEYWORDS)),
    (Evidence.RESCUED, lambda case: case.target is Role.INBOX and case.taken_from is not None),
    # Ambiguous: other mail speaks against it, or a suspect was only snoozed or is still tagged as junk.
    (None, lambda case: case.stay.is_doubted),
    (None, lambda case: case.is_shelved_suspect and (case.is_put_off or case.has(JUNK_KEYWORDS))),
    # Said by putting a suspect away among good mail.
    (Evidence.CLEARED, lambda case: case.target in ARCHIVES and case.taken_from is Role.UNSURE),
    (Evidence.RESCUED, lambda case: case.target in SHELVES - ARCHIVES and case.taken_from is not None),
    # Left in Junk. A block says nothing of the wording.
    (None, lambda case: case.stay.cause is Cause.BLOCKED),
    (Evidence.LEFT_BY_US, lambda case: case.has_settled_in_junk and case.stay.cause is Cause.US),
    (Evidence.LEFT_BY_HOST, lambda case: case.has_settled_in_junk),
    # No sign of good mail.
    (None, lambda case: case.stay.role not in WITH_GOOD_MAIL or case.has(JUNK_KEYWORDS)),
    (None, lambda case: case.is_shelved_suspect),
    (None, lambda case: case.stay.role in OWN and not case.was_delivered),
    (None, lambda case: case.stay.role is Role.LATER and not case.has(Flags.VALUED)),
    # Shown: answered or flagged, or read and filed. Snoozing only looks like filing.
    (Evidence.VALUED, lambda case: case.has(Flags.VALUED)),
    (Evidence.ARCHIVED_UNREAD, lambda case: case.is_put_off),
    (Evidence.FILED, lambda case: case.is_filed_from_inbox and case.has(Flags.SEEN)),
    # Left with good mail.
    (Evidence.READ, lambda case: case.has(Flags.SEEN) and case.has_settled),
    (Evidence.READ, lambda case: case.has(Flags.SEEN) and case.stay.role is Role.ARCHIVE),
    (Evidence.ARCHIVED_UNREAD, lambda case: case.stay.role is Role.ARCHIVE),
    (Evidence.ARCHIVED_UNREAD, lambda case: case.is_filed_from_inbox),
)


def evidence_of(case: StayCase) -> Evidence | None:
    for evidence, holds in GESTURES:
        if holds(case):
            return evidence
    return None
