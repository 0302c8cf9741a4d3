"""From what was remembered and what is observed of a message, conclude what it teaches. Pure.

IMAP never says who moved a message, so everything is inferred from where its copies lie.
"""

from dataclasses import replace

from mailfilter.domain.records import Flags, Label, Role, Standing
from mailfilter.sorting.case import JUNKED, KEPT, Case, Hint, Outcome, Situation
from mailfilter.sorting.claims import claim

# How long a client may take between making the copy and deleting the original.
TORN_SECONDS = 3600


def plan(case: Case, situation: Situation) -> Outcome:
    standing = case.standing or _first_standing(case)
    completed = None
    if case.intents:
        found, intent = claim(case, situation), case.intents[0]
        if found.pending:
            return Outcome(standing, found.pending)
        if found.is_ours:
            standing = _at_home(standing, situation.folders[intent.target].role, situation.now)
            completed = intent if found.is_certain else None
    standing = _follow(standing, case, situation.now)
    return Outcome(_settle(_await_sorting(standing, case), case, situation), (), completed)


def _first_standing(case: Case) -> Standing:
    """A copy marked for deletion shows where a client has just moved the message from."""
    left_behind = [place.role for place in case.places if not place.is_live]
    is_telling = left_behind and (case.arrived or not case.live)
    return Standing(left_behind[0] if is_telling else None, case.received)


def _follow(standing: Standing, case: Case, now: float) -> Standing:
    fresh, live = case.fresh, case.live
    has_spoken = standing.is_correction or standing.is_forgotten
    for role in (Role.TRAIN_HAM, Role.TRAIN_SPAM):
        if role in case.arrived or (role in fresh and not has_spoken):
            return _corrected(_at_home(standing, role, now), "ham" if role is Role.TRAIN_HAM else "spam", now)
    if not live or (not fresh and standing.torn_since is None):  # a disappearance teaches nothing
        return replace(standing, torn_since=None)

    home = _home(case)
    if home is None:
        torn_since = now if standing.torn_since is None else standing.torn_since
        if now - torn_since < TORN_SECONDS:
            return replace(standing, torn_since=torn_since)
        return replace(standing, home=None, torn_since=None)

    moved = _at_home(standing, home, case.received if case.standing is None else now)
    previous = standing.home
    if case.standing is None and previous is None:
        is_witnessed = case.hint is Hint.JUNKED_BY_OWNER
    else:
        is_witnessed = home in case.arrived or previous in case.departed
    return _taught(moved, previous, now) if is_witnessed else moved


def _home(case: Case) -> Role | None:
    """None if it lies on both sides, and no clear move explains that."""
    candidates = case.live
    if candidates & JUNKED and candidates & KEPT:
        fresh, departed = case.fresh, case.departed
        if fresh & JUNKED and departed & KEPT and not fresh & KEPT:
            candidates &= JUNKED
        elif fresh & KEPT and departed & JUNKED and not fresh & JUNKED:
            candidates &= KEPT
        else:
            return None
    return next(role for role in Role if role in candidates)


def _taught(moved: Standing, previous: Role | None, now: float) -> Standing:
    if moved.home in JUNKED and previous not in JUNKED:
        return _corrected(moved, "spam", now)
    if moved.home in KEPT | {Role.ALL} and previous in JUNKED | {Role.UNSURE}:
        return _corrected(moved, "ham", now)
    was_filed = previous is Role.INBOX and moved.home is Role.OTHER
    if was_filed and moved.label is None and not moved.is_forgotten:
        return replace(moved, label="ham", learned_at=now)
    return moved


def _at_home(standing: Standing, home: Role, since: float) -> Standing:
    """A settled lesson only says where a message lay, so it goes once that is plainly untrue."""
    if home is not standing.home:
        standing = replace(standing, home=home, since=since)
        is_belied = (standing.label, home) in (("spam", Role.INBOX), ("ham", Role.JUNK))
        if is_belied and not standing.is_correction:
            standing = replace(standing, label=None, learned_at=None)
    return replace(standing, torn_since=None)


def _corrected(standing: Standing, label: Label, now: float) -> Standing:
    return replace(standing, label=label, is_correction=True, learned_at=now, is_forgotten=False)


def _await_sorting(standing: Standing, case: Case) -> Standing:
    """Only a message that is new to us is ever scored, so nothing that the owner placed is moved."""
    is_new = case.standing is None or case.standing.home is Role.ALL
    is_waiting = standing.is_waiting or (is_new and case.hint is Hint.DELIVERED)
    flags = [place.flags for place in case.places if place.role is Role.INBOX]
    is_untouched = bool(flags) and not any(flags) and not case.live & JUNKED and standing.label is None
    return replace(standing, is_waiting=is_waiting and is_untouched)


def _settle(standing: Standing, case: Case, situation: Situation) -> Standing:
    if standing.label or standing.is_forgotten or standing.torn_since is not None:
        return standing
    label: Label | None = None
    if standing.home is Role.JUNK:
        is_ripe = situation.now - standing.since >= situation.settle_seconds
        label = "spam" if is_ripe and Role.JUNK in case.live else None
    elif standing.home in (Role.INBOX, Role.ARCHIVE, Role.OTHER, Role.ALL):
        flags = [place.flags for place in case.places if place.is_live and place.role is not Role.TRASH]
        is_read = any(Flags.SEEN in each for each in flags)
        if is_read and case.before and not any(Flags.SEEN in place.flags for place in case.before):
            standing = replace(standing, since=situation.now)  # the owner may yet junk or delete it
        is_ripe = is_read and situation.now - standing.since >= situation.settle_seconds
        is_archived = Role.ARCHIVE in case.live and Role.INBOX not in case.live
        label = "ham" if is_ripe or is_archived or any(Flags.VALUED in each for each in flags) else None
    # Old mail that a first run finds is no recent lesson, which `forget --since` would take.
    due = standing.since + situation.settle_seconds if case.standing is None else situation.now
    return replace(standing, label=label, learned_at=min(due, situation.now)) if label else standing
