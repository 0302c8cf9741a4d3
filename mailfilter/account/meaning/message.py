"""What a message's record means: a lesson, a block or allowance, a placing. Pure. See docs/dev/rules.md."""

import re
from dataclasses import dataclass

from mailfilter.account.meaning.gestures import StayCase, evidence_of
from mailfilter.account.meaning.placing import latest_placing
from mailfilter.domain.lesson import Evidence, Grade
from mailfilter.domain.places import (
    JUNK_KEYWORDS,
    JUNKED,
    LISTING,
    OWN,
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


def meaning_of(record: Record) -> Meaning:
    """Go through the stays. Slips are skipped, so moving such mail back is no correction."""
    story = _Story(record, lesson=record.inherited, learned_at=record.inherited_at)
    for number, stay in enumerate(record.stays, 1):
        story.add(number, stay)
    listed_in = story.listing.role if story.listing else None
    placing = latest_placing(record)
    latest = placing or story.listing
    return Meaning(
        evidence=story.lesson,
        learned_at=story.learned_at,
        is_blocking=listed_in is Role.BLOCK,
        taken_from=story.taken_from,
        is_allowing=listed_in is Role.ALLOW,
        placed_in=placing.folder if placing else None,
        placed_at=latest.since if latest else None,
    )


@dataclass(slots=True)
class _Story:
    """What a record's stays amount to, as far as they have been added."""

    record: Record
    lesson: Evidence | None
    learned_at: float | None
    listing: Stay | None = None  # the stay in Block or Allow that is still in force
    source: Role | None = None  # of the last stay that counted
    suspected_in: Role | None = None  # Junk or Unsure, until it is back among good mail
    taken_from: Role | None = None  # where it was suspected when that stay began

    def add(self, number: int, stay: Stay) -> None:
        """Take in the next stay, which has that number, counted from 1."""
        if self._is_void(stay) or _was_taken_back(self.record, number):
            return
        self.taken_from = self.suspected_in
        is_snoozed = stay.role is Role.OTHER and is_snooze_folder(stay.folder)
        is_back_from_own_folder = stay.role is Role.INBOX and self.source in OWN
        case = StayCase(
            stay=stay,
            source=self.source,
            taken_from=self.taken_from,
            was_delivered=self.record.was_delivered,
            is_put_off=is_snoozed or is_back_from_own_folder,
        )
        evidence = evidence_of(case)
        self._update_lesson(number, case, evidence)
        self._update_listing(number, stay)
        if stay.role in JUNKED or stay.role is Role.UNSURE:
            self.suspected_in = stay.role
        elif stay.role is Role.INBOX or is_snoozed or evidence in (Evidence.RESCUED, Evidence.CLEARED):
            self.suspected_in = None
        self.source = stay.role

    def _is_void(self, stay: Stay) -> bool:
        """Whether it is a slip or a side effect, and so counts as if it had not happened."""
        if stay.cause is Cause.PASSING:
            return True
        if stay.role is Role.FILING and not self.suspected_in:
            return False  # it teaches as in any own folder
        return stay.is_mass or stay.is_unmeant

    def _update_lesson(self, number: int, case: StayCase, evidence: Evidence | None) -> None:
        """A correction replaces any lesson. Other evidence replaces only a weaker one."""
        if self.lesson and _is_contradicted(self.lesson, case):
            self.lesson = None
            self.learned_at = None
        if evidence is None:
            return
        forgotten_stays = self.record.forgotten_stays
        if evidence.grade is Grade.SAID and number > forgotten_stays:
            self.lesson = evidence
            self.learned_at = case.stay.since
        elif not forgotten_stays and _is_stronger(evidence, self.lesson):
            self.lesson = evidence
            self.learned_at = self.learned_at or case.stay.settled_at or case.stay.since

    def _update_listing(self, number: int, stay: Stay) -> None:
        if stay.role in LISTING:
            self.listing = stay if number > self.record.unblocked_stays else None
        elif self.listing and _lifts(self.listing, stay):
            self.listing = None


def is_snooze_folder(name: str) -> bool:
    return bool(_SNOOZE_FOLDER.search(name))


def _was_taken_back(record: Record, number: int) -> bool:
    """Whether that stay began with a carer's word, and ended with our undoing it."""
    causes = [stay.cause for stay in record.stays[number - 1 : number + 1]]
    return causes == [Cause.CARER, Cause.US]


def _lifts(listing: Stay, stay: Stay) -> bool:
    """A block ends when its message is put among good mail, and an allowance when its message is junked."""
    if listing.role is Role.ALLOW:
        return stay.role in JUNKED or stay.cause is Cause.JUNK_KEYWORD
    return stay.role not in (*JUNKED, Role.TRASH, None)


def _is_contradicted(lesson: Evidence, case: StayCase) -> bool:
    """A lesson that rests on where a message lay ends when it turns up on the other side."""
    if lesson.grade is Grade.SAID:
        return False
    if lesson is Evidence.FILED and case.is_put_off:
        return True
    if lesson.is_spam:
        return case.stay.role is Role.INBOX
    return case.stay.role is Role.JUNK or case.has(JUNK_KEYWORDS)


def _is_stronger(new: Evidence, old: Evidence | None) -> bool:
    if new in _GOOD_BY_STRENGTH and old in _GOOD_BY_STRENGTH:
        return _GOOD_BY_STRENGTH.index(new) > _GOOD_BY_STRENGTH.index(old)
    return old is None
