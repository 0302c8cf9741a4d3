"""Add to a message's record what a look has found. Pure.

IMAP never says who moved a message, so that is inferred from where its copies lie.
"""

from dataclasses import replace
from typing import NamedTuple

from mailfilter.account.history.labels import passed_through, without_left_behind
from mailfilter.account.meaning.message import TRAINING, meaning_of
from mailfilter.account.observe.own_moves import progress_of_move
from mailfilter.account.observe.whereabouts import Arrival, Situation, Whereabouts, flags_of
from mailfilter.domain.intent import Intent, Purpose
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import (
    FOLLOWED,
    JUNK_KEYWORDS,
    JUNKED,
    LISTING,
    NOT_JUNK_KEYWORDS,
    OWN,
    TOUCHED,
    WITH_GOOD_MAIL,
    Flags,
    Role,
)
from mailfilter.domain.record import Cause, Record, Stay, Task

TORN_SECONDS = 3600  # how long a client may take between making the copy and deleting the original

_FIRST_TASKS = {
    Arrival.DELIVERED: Task.SORT,
    Arrival.DELIVERED_TO_JUNK: Task.RETURN_IF_TRUSTED,
    Arrival.NEW_IN_JUNK: Task.SCORE,
}


class Update(NamedTuple):
    record: Record
    intents: tuple[Intent, ...] = ()  # still to be carried out
    completed: Intent | None = None  # a move of ours that is now known to have happened


def follow(message: Whereabouts, situation: Situation) -> Update:
    record, completed = message.record, None
    if message.intents:
        progress, intent = progress_of_move(message, situation), message.intents[0]
        if progress.pending:
            return Update(record, progress.pending)
        if progress.is_ours:
            role = situation.folders[intent.target].role
            cause = Cause.CARER if intent.purpose is Purpose.CARER else Cause.US
            record = record.then(Stay(intent.target, role, situation.now, cause))
            if intent.purpose is Purpose.SORT and role is Role.JUNK and situation.marks_read:
                record = replace(record, task=Task.MARK_READ)
            completed = intent if progress.is_certain else None
    marked = [place for place in message.places if not place.is_live]
    if not record.stays and marked and (message.arrived or not message.live):  # a client moved it from there
        record = record.then(Stay(marked[0].folder, marked[0].role, record.received))
    record = _with_moves(record, message, situation)
    if not message.lies_in(record.stay.folder) or record.torn_since is not None:
        return Update(replace(record, task=Task.NONE, settling_since=None), (), completed)
    record = _with_flags(_with_keyword(record, message, situation), message, situation)
    return Update(replace(record, task=_task(record, message, situation)), (), completed)


def _with_moves(record: Record, message: Whereabouts, situation: Situation) -> Record:
    """Each copy that it got on its way has a stay, by which it is later known to be left behind."""
    passed = passed_through(message, record)
    speaking = without_left_behind(message, record)
    if not record.stays:
        unmeant = [Stay(place.folder, place.role, record.received, Cause.PASSING) for place in passed]
        record = _with_move(record, speaking, situation)
        return replace(record, stays=(*unmeant, *record.stays)) if record.stays else record
    for place in passed:
        record = record.then(Stay(place.folder, place.role, situation.now, Cause.OWNER))
    return _with_move(record, speaking, situation)


def _with_move(record: Record, message: Whereabouts, situation: Situation) -> Record:
    last, now, is_moving = record.stay, situation.now, message.fresh or record.torn_since is not None
    if not message.live or (message.lies_in(last.folder) and not is_moving):
        return replace(record, torn_since=None)
    # A copy in one of these folders speaks for itself, wherever the others lie.
    told = message.arrived & {*TRAINING, *LISTING}
    if (found := message.fresh.intersection(TRAINING)) and not record.forgotten_stays:
        told |= set() if meaning_of(record).is_correction else found
    role = next((one for one in (*TRAINING, Role.BLOCK, Role.ALLOW) if one in told), None) or message.home
    if role is None:
        torn_since = now if record.torn_since is None else record.torn_since
        if last.role and now - torn_since < TORN_SECONDS and not message.is_twin:
            return replace(record, torn_since=torn_since)
        return record.then(Stay("", None, now)) if last.role or not record.stays else record
    folder = message.folder_with(role, last.folder)
    if (folder, role) == (last.folder, last.role):
        return replace(record, torn_since=None)
    if message.arrival is Arrival.DELIVERED_BY_RULE and role in FOLLOWED:
        return record.then(Stay(folder, role, record.received, Cause.RULE))
    if record.stays:
        has_traces = role in message.arrived or last.role in message.departed
        was_seen = is_moving and has_traces and role not in TRAINING
    else:
        was_seen = message.arrival is Arrival.JUNKED_BY_OWNER or role in message.arrived & {Role.LATER}
    if not (told or was_seen):
        return record.then(Stay(folder, role, now if record.stays else record.received))
    if last.role is Role.ALL and len(record.stays) > 1 and role in OWN and now - last.since < TORN_SECONDS:
        record = record.with_stay(cause=Cause.PASSING)
    record = record.then(Stay(folder, role, now, Cause.OWNER))
    awaits_review = folder in situation.own_folders and meaning_of(record).taken_from
    return record.with_stay(is_doubted=bool(awaits_review))


def _with_keyword(record: Record, message: Whereabouts, situation: Situation) -> Record:
    """A junk or not-junk keyword counts only when we see it appear, since clients set them by themselves."""
    stay, flags, before = record.stay, flags_of(message.places), Flags.NONE
    for place in message.before:
        before |= place.flags
    is_new_mail = message.arrival is Arrival.DELIVERED and not situation.junk_had_visitors
    if Flags.KEYWORDS_UNKNOWN in before or not (message.before or is_new_mail):
        return record
    appeared, is_kept = flags & ~before, stay.role in WITH_GOOD_MAIL and not message.departed & JUNKED
    if appeared & JUNK_KEYWORDS and Flags.SEEN in flags and is_kept:
        return record.then(Stay(stay.folder, stay.role, situation.now, Cause.JUNK_KEYWORD))
    if appeared & NOT_JUNK_KEYWORDS:
        tagged = record.then(Stay(stay.folder, stay.role, situation.now, Cause.GOOD_KEYWORD))
        if stay.role is Role.JUNK and not message.fresh:
            return replace(tagged, task=Task.RETURN)
        if is_kept and not flags & JUNK_KEYWORDS and meaning_of(record).evidence is Evidence.JUNKED:
            return tagged
    return record


def _with_flags(record: Record, message: Whereabouts, situation: Situation) -> Record:
    stay, flags, now = record.stay, flags_of(message.places), situation.now
    if message.is_blocked and stay.role is Role.JUNK and stay.cause in (Cause.FOUND, Cause.US):
        record = record.with_stay(cause=Cause.BLOCKED)
    can_settle = stay.role is Role.JUNK or (stay.role in WITH_GOOD_MAIL and Flags.SEEN in flags)
    since = (record.settling_since or now) if can_settle and not stay.settled_at else None
    if since and since + situation.settle_seconds <= now:
        record, since = record.with_stay(settled_at=since + situation.settle_seconds), None
    return replace(record.with_stay(flags=flags | stay.flags & TOUCHED), settling_since=since)


def _task(record: Record, message: Whereabouts, situation: Situation) -> Task:
    """Only a message that is new to us is ever judged, so nothing that the owner placed is moved."""
    stay, task = record.stay, _FIRST_TASKS.get(message.arrival, record.task)
    if stay.folder in situation.own_folders:
        return Task.REVIEW if stay != message.record.stay or task is Task.REVIEW else Task.NONE
    if task in (Task.NONE, Task.REVIEW) or stay.role is not (Role.INBOX if task is Task.SORT else Role.JUNK):
        return Task.NONE
    is_touched = any(p.flags & TOUCHED for p in message.places if p.role in (Role.INBOX, Role.JUNK))
    meaning = meaning_of(record)
    is_settled = meaning.evidence or message.live & JUNKED if task is Task.SORT else meaning.is_correction
    return task if task in (Task.RETURN, Task.MARK_READ) or not (is_touched or is_settled) else Task.NONE
