"""From a message's whereabouts, tell what happened to it and conclude its new standing. Pure.

IMAP never says who moved a message, so everything is inferred from where its copies lie.
"""

from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from mailfilter.account.learn.lesson_table import WITH_GOOD_MAIL, Happening, evidence_of
from mailfilter.account.observe.own_moves import fate_of_move
from mailfilter.account.observe.whereabouts import Arrival, Situation, Whereabouts, flags_of
from mailfilter.domain.intent import Intent, Purpose
from mailfilter.domain.lesson import Evidence, Grade
from mailfilter.domain.places import JUNK_KEYWORDS, JUNKED, KEPT, NOT_JUNK_KEYWORDS, TOUCHED, Flags, Role
from mailfilter.domain.rule import Rule
from mailfilter.domain.standing import Hold, Standing, Task

TORN_SECONDS = 3600  # how long a client may take between making the copy and deleting the original

_GOOD_BY_STRENGTH = (None, Evidence.ARCHIVED_UNREAD, Evidence.READ, Evidence.FILED, Evidence.VALUED)
_FIRST_TASKS = {
    Arrival.DELIVERED: Task.SORT,
    Arrival.DELIVERED_TO_JUNK: Task.RETURN_IF_TRUSTED,
    Arrival.NEW_IN_JUNK: Task.SCORE,
}


@dataclass(frozen=True, slots=True)
class Conclusion:
    standing: Standing
    intents: tuple[Intent, ...] = ()  # still to be carried out
    completed: Intent | None = None  # a move of ours that is now known to have happened


def conclude(message: Whereabouts, situation: Situation) -> Conclusion:
    standing, completed = message.standing or _first_standing(message), None
    if message.intents:
        fate, intent = fate_of_move(message, situation), message.intents[0]
        if fate.pending:
            return Conclusion(standing, fate.pending)
        if fate.is_ours:
            home = situation.folders[intent.target].role
            standing = _without_belied(replace(_at_home(standing, home, situation.now), left_junk=False))
            if intent.purpose is Purpose.SORT and home is Role.JUNK and situation.marks_read:
                standing = replace(standing, task=Task.MARK_READ)
            completed = intent if fate.is_certain else None
    moved, target = _follow(standing, message, situation.now)
    if standing.hold is Hold.MASS and target is Role.JUNK:
        target = None  # taking a slip back is no correction
    if _was_just_read(message) and moved.evidence is None and moved.home in WITH_GOOD_MAIL:
        moved = replace(moved, since=situation.now)  # the owner may yet junk or delete it
    happening = _happening(standing, moved, target, message, situation)
    taught = _taught(moved, happening, message, situation)
    return Conclusion(_with_duties(taught, happening, message), (), completed)


def _first_standing(message: Whereabouts) -> Standing:
    """A copy marked for deletion shows where a client has just moved the message from."""
    left_behind = [place.role for place in message.places if not place.is_live]
    is_telling = left_behind and (message.arrived or not message.live)
    return Standing(left_behind[0] if is_telling else None, message.received)


def _follow(standing: Standing, message: Whereabouts, now: float) -> tuple[Standing, Role | None]:
    """Its standing in its present home, and that home again if the owner was seen to put it there."""
    fresh, has_spoken = message.fresh, standing.is_correction or standing.is_forgotten
    for role in (Role.TRAIN_HAM, Role.TRAIN_SPAM):
        if role in message.arrived or (role in fresh and not has_spoken):
            return _at_home(standing, role, now), role
    if not message.live or (not fresh and standing.torn_since is None):  # a disappearance teaches nothing
        return replace(standing, torn_since=None), None

    if (home := _home(message)) is None:
        torn_since = now if standing.torn_since is None else standing.torn_since
        if now - torn_since < TORN_SECONDS and not message.is_twin:
            return replace(standing, torn_since=torn_since), None
        return replace(standing, home=None, torn_since=None), None

    if message.standing is None and standing.home is None:
        is_witnessed = message.arrival is Arrival.JUNKED_BY_OWNER
    else:
        is_witnessed = home in message.arrived or standing.home in message.departed
    is_witnessed &= home not in (Role.TRAIN_HAM, Role.TRAIN_SPAM)
    moved = _at_home(standing, home, message.received if message.standing is None else now)
    return moved, home if is_witnessed else None


def _home(message: Whereabouts) -> Role | None:
    """None if it lies on both sides, and no clear move explains that."""
    candidates = message.live
    if candidates & JUNKED and candidates & KEPT:
        fresh, departed = message.fresh, message.departed
        if fresh & JUNKED and departed & KEPT and not fresh & KEPT:
            candidates &= JUNKED
        elif fresh & KEPT and departed & JUNKED and not fresh & JUNKED:
            candidates &= KEPT
        else:
            return None
    return next(role for role in Role if role in candidates)


def _at_home(standing: Standing, home: Role, since: float) -> Standing:
    if home is not standing.home:
        left_junk = standing.left_junk or standing.home in JUNKED | {Role.UNSURE}
        standing = replace(standing, home=home, since=since, left_junk=left_junk and home not in JUNKED)
        if standing.hold:  # what was held back rested on where it lay
            is_slip = standing.hold is Hold.MASS
            left_junk = home not in JUNKED and (
                standing.evidence is Evidence.RESCUED if is_slip else left_junk
            )
            standing = replace(
                standing, evidence=standing.former, former=None, hold=None, left_junk=left_junk
            )
    return replace(standing, torn_since=None)


def _was_just_read(message: Whereabouts) -> bool:
    return bool(message.before) and Flags.SEEN in flags_of(message.places) & ~flags_of(message.before)


def _happening(
    old: Standing, new: Standing, target: Role | None, message: Whereabouts, now: Situation
) -> Happening:
    flags = flags_of(message.places)
    flags_before = reduce(or_, (place.flags for place in message.before), Flags.NONE)
    # Keywords follow a move, and clients set them on new mail, so one counts only when we see it appear.
    is_new_mail = message.arrival is Arrival.DELIVERED and not now.junk_had_visitors
    is_comparable = Flags.KEYWORDS_UNKNOWN not in flags_before and bool(message.before or is_new_mail)
    appeared = flags & ~flags_before if is_comparable else Flags.NONE
    lies_in_junk = old.home is new.home is Role.JUNK and not message.fresh
    was_untagged = (
        new.evidence is Evidence.JUNKED and new.home in WITH_GOOD_MAIL and not flags & JUNK_KEYWORDS
    )
    return Happening(
        new.home if new.home in message.live and new.torn_since is None else None,
        old.home,
        target,
        new.left_junk,
        tagged_junk=bool(appeared & JUNK_KEYWORDS),
        tagged_good=bool(appeared & NOT_JUNK_KEYWORDS) and (lies_in_junk or was_untagged),
        has_junk_keyword=bool(flags & JUNK_KEYWORDS),
        is_read=Flags.SEEN in flags,
        is_valued=Flags.VALUED in flags,
        is_ripe=now.now - new.since >= now.settle_seconds,
        was_delivered=message.was_delivered,
        we_junked=message.verdict == "spam",
        is_blocked=message.rule == Rule.BLOCKED,
    )


def _taught(standing: Standing, happening: Happening, message: Whereabouts, situation: Situation) -> Standing:
    evidence, now = evidence_of(happening), situation.now
    if evidence and evidence.grade is Grade.SAID:
        # Gmail shows a move to a label in All Mail first.
        former = standing.former if happening.source is Role.ALL and standing.left_junk else standing.lesson
        standing = replace(standing, evidence=evidence, former=former, learned_at=now, is_forgotten=False)
    else:
        was_untagged = flags_of(message.before) & JUNK_KEYWORDS and not happening.has_junk_keyword
        if standing.evidence is Evidence.JUNKED and was_untagged and happening.home in WITH_GOOD_MAIL:
            standing = replace(standing, evidence=None, former=None, hold=None, learned_at=None)
        standing = _without_belied(standing, has_junk_keyword=happening.has_junk_keyword)
        if happening.home is Role.JUNK and happening.is_blocked and standing.evidence is None:
            return replace(standing, is_forgotten=True)
        if standing.is_forgotten or standing.hold or not _is_stronger(evidence, standing.evidence):
            return standing
        # Old mail that a first run finds is no recent lesson, which `forget --since` would take.
        due = standing.since + situation.settle_seconds if message.standing is None else now
        learned_at = standing.learned_at if standing.evidence else min(due, now)
        standing = replace(standing, evidence=evidence, former=standing.evidence, learned_at=learned_at)
    at_home = [place.folder for place in message.places if place.is_live and place.role is standing.home]
    is_doubtful = standing.home is Role.OTHER or evidence is Evidence.RESCUED
    depends_on_folder = (
        is_doubtful and situation.own_folders.issuperset(at_home) and not happening.tagged_good
    )
    is_good = evidence not in (Evidence.JUNKED, Evidence.VALUED)
    return replace(standing, hold=Hold.UNREVIEWED if is_good and depends_on_folder else None)


def _is_stronger(new: Evidence | None, old: Evidence | None) -> bool:
    ranks = _GOOD_BY_STRENGTH
    if new in ranks and old in ranks:
        return ranks.index(new) > ranks.index(old)
    return old is None


def _without_belied(standing: Standing, *, has_junk_keyword: bool = False) -> Standing:
    """What was not said only tells where a message lay, so it goes once that is plainly untrue."""
    evidence = standing.evidence
    if evidence is None or evidence.grade is Grade.SAID:
        return standing
    is_belied = (
        standing.home is Role.INBOX if evidence.is_spam else standing.home is Role.JUNK or has_junk_keyword
    )
    return (
        replace(standing, evidence=None, former=None, hold=None, learned_at=None) if is_belied else standing
    )


def _with_duties(standing: Standing, happening: Happening, message: Whereabouts) -> Standing:
    """Only a message that is new to us is ever judged, so nothing that the owner placed is moved."""
    task, live = standing.task, message.live
    if message.standing is None or message.standing.home is Role.ALL:
        task = _FIRST_TASKS.get(message.arrival, task)
    if happening.tagged_good and standing.home is Role.JUNK:
        task = Task.RETURN
    is_untouched = not any(p.flags & TOUCHED for p in message.places if p.role in (Role.INBOX, Role.JUNK))
    if task is Task.SORT:
        is_due = is_untouched and standing.home is Role.INBOX and Role.INBOX in live and not standing.evidence
        is_due &= not live & JUNKED
    else:
        is_due = happening.home is Role.JUNK
        is_due &= task in (Task.RETURN, Task.MARK_READ) or (is_untouched and not standing.is_correction)
    # Deleting or junking it is tidying up, and lifts no block.
    still_blocks = Role.BLOCK in live or not live - {Role.TRASH, Role.JUNK}
    is_blocking = Role.BLOCK in message.fresh or (standing.is_blocking and still_blocks)
    is_back = standing.home in (Role.INBOX, Role.TRAIN_HAM) or (
        standing.home is Role.ARCHIVE and not standing.hold
    )
    return replace(
        standing,
        task=task if is_due else Task.NONE,
        is_blocking=is_blocking,
        left_junk=standing.left_junk and not is_back,
    )
