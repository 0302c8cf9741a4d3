"""What a message's record means: a lesson, a block or allowance, a placing. Pure. See docs/dev/rules.md."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mailfilter.domain.lesson import Evidence, Grade
from mailfilter.domain.places import (
    ARCHIVES,
    FOLLOWED,
    JUNK_KEYWORDS,
    JUNKED,
    LISTING,
    OWN,
    SHELVES,
    WITH_GOOD_MAIL,
    Flags,
    Role,
)
from mailfilter.domain.record import Cause, Meaning, Record, Stay

TRAINING = (Role.TRAIN_HAM, Role.TRAIN_SPAM)
# Clients park snoozed mail in a folder of their own. Under any other name, its return gives it away.
_SNOOZE_FOLDER = re.compile(
    r"snooze|remind|postponed|zurückgestellt|wiedervorlage|pospuesto|posticipat|adiado|en attente|gesnoozed"
    r"|odłożone|スヌーズ|已延后|已推迟",
    re.IGNORECASE,
)
_GOOD_BY_STRENGTH = (Evidence.ARCHIVED_UNREAD, Evidence.READ, Evidence.FILED, Evidence.VALUED)


class StayCase(NamedTuple):
    """One stay, with what the table needs to know of the stays before it."""

    stay: Stay
    target: Role | None  # the stay's role, if the owner put it there
    source: Role | None  # the role of the stay before
    taken_from: Role | None  # Junk or Unsure, also by way of other folders
    was_delivered: bool
    is_put_off: bool  # it is snoozed, or back in the inbox from a folder of the owner's

    def has(self, flags: Flags) -> bool:
        return bool(self.stay.flags & flags)


# The first row that holds decides.
TABLE: tuple[tuple[Evidence | None, Callable[[StayCase], object]], ...] = (
    # Said
    (Evidence.RESCUED, lambda it: it.target is Role.TRAIN_HAM or it.stay.cause is Cause.GOOD_KEYWORD),
    (Evidence.JUNKED, lambda it: it.target is Role.TRAIN_SPAM),
    (Evidence.JUNKED, lambda it: it.target is Role.JUNK and it.source not in JUNKED),
    (Evidence.JUNKED, lambda it: it.stay.cause is Cause.JUNK_KEYWORD and it.has(JUNK_KEYWORDS)),
    (Evidence.RESCUED, lambda it: it.target is Role.INBOX and it.taken_from),
    (None, lambda it: it.stay.is_doubted),
    (None, lambda it: it.taken_from and it.stay.role in SHELVES and (it.is_put_off or it.has(JUNK_KEYWORDS))),
    (Evidence.CLEARED, lambda it: it.target in ARCHIVES and it.taken_from is Role.UNSURE),
    (Evidence.RESCUED, lambda it: it.target in SHELVES - ARCHIVES and it.taken_from),
    # Left in Junk
    (None, lambda it: it.stay.cause is Cause.BLOCKED),
    (
        Evidence.LEFT_BY_US,
        lambda it: it.stay.role is Role.JUNK and it.stay.settled_at and it.stay.cause is Cause.US,
    ),
    (Evidence.LEFT_BY_HOST, lambda it: it.stay.role is Role.JUNK and it.stay.settled_at),
    # No sign of good mail
    (None, lambda it: it.stay.role not in WITH_GOOD_MAIL or it.has(JUNK_KEYWORDS)),
    (None, lambda it: it.stay.role in SHELVES and it.taken_from),
    (None, lambda it: it.stay.role in OWN and not it.was_delivered),
    (None, lambda it: it.stay.role is Role.LATER and not it.has(Flags.VALUED)),
    # Shown
    (Evidence.VALUED, lambda it: it.has(Flags.VALUED)),
    (Evidence.ARCHIVED_UNREAD, lambda it: it.is_put_off),
    (Evidence.FILED, lambda it: it.target in OWN and it.source is Role.INBOX and it.has(Flags.SEEN)),
    # Left with good mail
    (Evidence.READ, lambda it: it.has(Flags.SEEN) and (it.stay.settled_at or it.stay.role is Role.ARCHIVE)),
    (Evidence.ARCHIVED_UNREAD, lambda it: it.stay.role is Role.ARCHIVE),
    (Evidence.ARCHIVED_UNREAD, lambda it: it.target in OWN and it.source is Role.INBOX),
)


def meaning_of(record: Record) -> Meaning:
    """Go through the stays. Slips are skipped, so moving such mail back is no correction."""
    lesson, learned_at = record.inherited, record.inherited_at
    listing: Stay | None = None
    source = suspected_in = taken_from = None
    for number, stay in enumerate(record.stays, 1):
        is_filing = stay.role is Role.FILING and not suspected_in  # it teaches as in any own folder
        is_void = stay.cause is Cause.PASSING or ((stay.is_mass or stay.is_unmeant) and not is_filing)
        if is_void or _was_taken_back(record, number):
            continue
        target = stay.role if stay.cause in (Cause.OWNER, Cause.CARER) else None
        taken_from = suspected_in
        is_snoozed = stay.role is Role.OTHER and is_snooze_folder(stay.folder)
        is_put_off = is_snoozed or (stay.role is Role.INBOX and source in OWN)
        case = StayCase(stay, target, source, taken_from, record.was_delivered, is_put_off)
        evidence = next((evidence for evidence, holds in TABLE if holds(case)), None)
        if lesson and _is_contradicted(lesson, case):
            lesson = learned_at = None
        if evidence and evidence.grade is Grade.SAID and number > record.forgotten_stays:
            lesson, learned_at = evidence, stay.since
        elif evidence and not record.forgotten_stays and _is_stronger(evidence, lesson):
            lesson, learned_at = evidence, learned_at or stay.settled_at or stay.since
        if stay.role in (*JUNKED, Role.UNSURE):
            suspected_in = stay.role
        elif stay.role is Role.INBOX or is_snoozed or evidence in (Evidence.RESCUED, Evidence.CLEARED):
            suspected_in = None
        if stay.role in LISTING:
            listing = stay if number > record.unblocked_stays else None
        elif listing and _lifts(listing, stay):
            listing = None
        source = stay.role
    placing = _placing(record)
    latest = placing or listing
    return Meaning(
        lesson,
        learned_at,
        is_blocking=bool(listing and listing.role is Role.BLOCK),
        taken_from=taken_from,
        is_allowing=bool(listing and listing.role is Role.ALLOW),
        placed_in=placing.folder if placing else None,
        placed_at=latest.since if latest else None,
    )


def is_snooze_folder(name: str) -> bool:
    return bool(_SNOOZE_FOLDER.search(name))


def _was_taken_back(record: Record, number: int) -> bool:
    """Whether that stay began with a carer's word, and ended with our undoing it."""
    causes = [stay.cause for stay in record.stays[number - 1 : number + 1]]
    return causes == [Cause.CARER, Cause.US]


def _lifts(listing: Stay, stay: Stay) -> bool:
    """A block ends when its message is put among good mail, and an allowance when its message is junked."""
    is_junked = stay.role in JUNKED or stay.cause is Cause.JUNK_KEYWORD
    if listing.role is Role.ALLOW:
        return is_junked
    return stay.role not in (*JUNKED, Role.TRASH, None)


def _placing(record: Record) -> Stay | None:
    """The latest stay by which the owner said where such mail belongs. Archiving or deleting says nothing."""
    placing, source, was_set_aside, was_moved_by_us = None, None, False, False
    for number, stay in enumerate(record.stays, 1):
        if stay.is_mass or stay.is_unmeant:
            continue
        was_moved_by_us |= stay.cause is Cause.US
        if stay.cause is Cause.FOUND and not was_moved_by_us and not placing:
            # Nobody was seen to move it. What already lay in a folder called Later may only be put off.
            is_placed = stay.role is Role.FILING or (stay.role is Role.LATER and source is Role.INBOX)
            is_placed |= stay.role is Role.LATER and stay.is_from_sanebox
        else:
            is_back = stay.role is Role.INBOX and (was_set_aside or record.is_kept_at(number))
            is_placed = stay.cause is Cause.OWNER and (stay.role in FOLLOWED or is_back)
        if is_placed and number > record.forgotten_stays:
            placing = stay
        elif stay.role in JUNKED | LISTING or (stay.role is Role.OTHER and source is Role.FILING):
            placing = None
        if stay.role in (*FOLLOWED, *LISTING, Role.JUNK, Role.UNSURE):
            was_set_aside = stay.role not in LISTING
        source = stay.role
    return placing


def _is_contradicted(lesson: Evidence, case: StayCase) -> bool:
    """A lesson that rests on where a message lay ends when it turns up on the other side."""
    if lesson is Evidence.FILED and case.is_put_off:
        return True
    is_junked = case.stay.role is Role.JUNK or case.has(JUNK_KEYWORDS)
    return lesson.grade is not Grade.SAID and (case.stay.role is Role.INBOX if lesson.is_spam else is_junked)


def _is_stronger(new: Evidence, old: Evidence | None) -> bool:
    ranks = _GOOD_BY_STRENGTH
    return ranks.index(new) > ranks.index(old) if new in ranks and old in ranks else old is None
