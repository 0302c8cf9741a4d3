"""Add to a message's record what a look has found. Pure.

IMAP never says who moved a message, so that is inferred from where its copies lie. This is where an act of
the owner's becomes a stay with a cause. What that stay means is said in meaning/gestures.py.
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
    """What is to be stored of a message after a look."""

    record: Record
    intents: tuple[Intent, ...] = ()  # still to be carried out
    completed: Intent | None = None  # a move of ours that is now known to have happened


def follow(message: Whereabouts, situation: Situation) -> Update:
    """Our own move is accounted for first, so that it is never taken for the owner's."""
    record = message.record
    completed = None
    if message.intents:
        progress = progress_of_move(message, situation)
        if progress.pending:
            return Update(record, intents=progress.pending)
        if progress.is_ours:
            intent = message.intents[0]
            record = _with_our_move(record, intent, situation)
            completed = intent if progress.is_certain else None
    record = _with_origin(record, message)
    record = _with_moves(record, message, situation)
    if not message.lies_in(record.stay.folder) or record.torn_since is not None:
        record = replace(record, task=Task.NONE, settling_since=None)
        return Update(record, completed=completed)
    record = _with_keyword(record, message, situation)
    record = _with_flags(record, message, situation)
    record = replace(record, task=_task(record, message, situation))
    return Update(record, completed=completed)


def _with_our_move(record: Record, intent: Intent, situation: Situation) -> Record:
    role = situation.folders[intent.target].role
    cause = Cause.CARER if intent.purpose is Purpose.CARER else Cause.US
    record = record.then(Stay(intent.target, role, situation.now, cause))
    if intent.purpose is Purpose.SORT and role is Role.JUNK and situation.marks_read:
        return replace(record, task=Task.MARK_READ)
    return record


def _with_origin(record: Record, message: Whereabouts) -> Record:
    """If a new message has a copy that is marked for deletion, a client moved it from there."""
    marked = [place for place in message.places if not place.is_live]
    if not record.stays and marked and (message.arrived or not message.live):
        origin = marked[0]
        return record.then(Stay(origin.folder, origin.role, record.received))
    return record


def _with_moves(record: Record, message: Whereabouts, situation: Situation) -> Record:
    """Each copy that it got on its way has a stay, by which it is later known to be left behind."""
    passed = passed_through(message, record)
    speaking = without_left_behind(message, record)
    if record.stays:
        for place in passed:
            record = record.then(Stay(place.folder, place.role, situation.now, Cause.OWNER))
        return _with_move(record, speaking, situation)
    record = _with_move(record, speaking, situation)
    if not record.stays:
        return record
    unmeant = [Stay(place.folder, place.role, record.received, Cause.PASSING) for place in passed]
    return replace(record, stays=(*unmeant, *record.stays))


def _with_move(record: Record, message: Whereabouts, situation: Situation) -> Record:
    """Begin a stay if the message's main copy lies elsewhere than it did."""
    last = record.stay
    if not message.live or (message.lies_in(last.folder) and not _is_moving(record, message)):
        return replace(record, torn_since=None)
    decisive_role = _decisive_role(record, message)
    role = decisive_role or message.home
    if role is None:
        return _as_torn(record, message, situation.now)
    folder = message.folder_with(role, last.folder)
    if folder == last.folder and role == last.role:
        return replace(record, torn_since=None)
    if message.arrival is Arrival.DELIVERED_BY_RULE and role in FOLLOWED:
        return record.then(Stay(folder, role, record.received, Cause.RULE))
    if decisive_role or _was_seen_moving(record, message, role):
        return _with_owners_move(record, folder, role, situation)
    since = situation.now if record.stays else record.received
    return record.then(Stay(folder, role, since, Cause.FOUND))


def _is_moving(record: Record, message: Whereabouts) -> bool:
    return bool(message.fresh) or record.torn_since is not None


def _decisive_role(record: Record, message: Whereabouts) -> Role | None:
    """A new copy in a training, Block or Allow folder speaks for itself, wherever the others lie."""
    roles = message.arrived
    found_in_training = message.fresh.intersection(TRAINING)
    if found_in_training and not record.forgotten_stays and not meaning_of(record).is_correction:
        roles |= found_in_training
    for role in (*TRAINING, Role.BLOCK, Role.ALLOW):
        if role in roles:
            return role
    return None


def _as_torn(record: Record, message: Whereabouts, now: float) -> Record:
    """It lies in Junk and among good mail. Wait for the move to end, then record that it has no home."""
    had_home = record.stay.role is not None
    torn_since = now if record.torn_since is None else record.torn_since
    if had_home and now - torn_since < TORN_SECONDS and not message.is_twin:
        return replace(record, torn_since=torn_since)
    if had_home or not record.stays:
        return record.then(Stay(folder="", role=None, since=now))
    return record


def _was_seen_moving(record: Record, message: Whereabouts, role: Role) -> bool:
    """Whether the owner moved it to a folder of that role, and it was not merely found there."""
    if not record.stays:
        has_come_to_later = role is Role.LATER and role in message.arrived
        return message.arrival is Arrival.JUNKED_BY_OWNER or has_come_to_later
    has_traces = role in message.arrived or record.stay.role in message.departed
    return _is_moving(record, message) and has_traces and role not in TRAINING


def _with_owners_move(record: Record, folder: str, role: Role, situation: Situation) -> Record:
    last = record.stay
    has_just_reached_all_mail = (
        last.role is Role.ALL and len(record.stays) > 1 and situation.now - last.since < TORN_SECONDS
    )
    if has_just_reached_all_mail and role in OWN:  # it was on its way to this label
        record = record.with_stay(cause=Cause.PASSING)
    record = record.then(Stay(folder, role, situation.now, Cause.OWNER))
    # The folder may be where the owner keeps spam, so this is no rescue until that has been reviewed.
    awaits_review = folder in situation.own_folders and meaning_of(record).taken_from is not None
    return record.with_stay(is_doubted=awaits_review)


def _with_keyword(record: Record, message: Whereabouts, situation: Situation) -> Record:
    """Begin a stay in the same folder if the owner has set a junk or not-junk keyword.

    A keyword counts only when we see it appear, since clients set them by themselves.
    """
    stay = record.stay
    flags = flags_of(message.places)
    appeared = _appeared_flags(message, flags, situation)
    is_kept = stay.role in WITH_GOOD_MAIL and not message.departed & JUNKED
    if appeared & JUNK_KEYWORDS and Flags.SEEN in flags and is_kept:
        return record.then(Stay(stay.folder, stay.role, situation.now, Cause.JUNK_KEYWORD))
    if appeared & NOT_JUNK_KEYWORDS:
        tagged = record.then(Stay(stay.folder, stay.role, situation.now, Cause.GOOD_KEYWORD))
        if stay.role is Role.JUNK and not message.fresh:
            return replace(tagged, task=Task.RETURN)
        if is_kept and not flags & JUNK_KEYWORDS and meaning_of(record).evidence is Evidence.JUNKED:
            return tagged
    return record


def _appeared_flags(message: Whereabouts, flags: Flags, situation: Situation) -> Flags:
    """Those of its present `flags` that we know to be new."""
    is_new_mail = message.arrival is Arrival.DELIVERED and not situation.junk_had_visitors
    if not message.before and not is_new_mail:
        return Flags.NONE
    before = Flags.NONE
    for place in message.before:
        before |= place.flags
    if Flags.KEYWORDS_UNKNOWN in before:
        return Flags.NONE
    return flags & ~before


def _with_flags(record: Record, message: Whereabouts, situation: Situation) -> Record:
    """Update the latest stay: its flags, whether a block explains it, and whether it has settled."""
    stay = record.stay
    flags = flags_of(message.places)
    if message.is_blocked and stay.role is Role.JUNK and stay.cause in (Cause.FOUND, Cause.US):
        record = record.with_stay(cause=Cause.BLOCKED)
    record = record.with_stay(flags=flags | (stay.flags & TOUCHED))

    can_settle = stay.role is Role.JUNK or (stay.role in WITH_GOOD_MAIL and Flags.SEEN in flags)
    if stay.settled_at or not can_settle:
        return replace(record, settling_since=None)
    settling_since = record.settling_since or situation.now
    settles_at = settling_since + situation.settle_seconds
    if settles_at <= situation.now:
        return replace(record.with_stay(settled_at=settles_at), settling_since=None)
    return replace(record, settling_since=settling_since)


def _task(record: Record, message: Whereabouts, situation: Situation) -> Task:
    """Only a message that is new to us is ever judged, so nothing that the owner placed is moved."""
    stay = record.stay
    task = _FIRST_TASKS.get(message.arrival, record.task)
    if stay.folder in situation.own_folders:
        has_changed = stay != message.record.stay
        return Task.REVIEW if has_changed or task is Task.REVIEW else Task.NONE
    if task in (Task.NONE, Task.REVIEW):
        return Task.NONE
    needed_role = Role.INBOX if task is Task.SORT else Role.JUNK
    if stay.role is not needed_role:
        return Task.NONE
    if task in (Task.RETURN, Task.MARK_READ):
        return task
    return task if _may_be_judged(record, message, task) else Task.NONE


def _may_be_judged(record: Record, message: Whereabouts, task: Task) -> bool:
    """Not once the owner has touched it, or its label is known."""
    for place in message.places:
        if place.role in (Role.INBOX, Role.JUNK) and place.flags & TOUCHED:
            return False
    meaning = meaning_of(record)
    if task is Task.SORT:
        return meaning.evidence is None and not message.live & JUNKED
    return not meaning.is_correction
