"""Decide what became of the moves that we intended, whenever and however we were interrupted. Pure."""

from dataclasses import replace
from typing import NamedTuple

from mailfilter.account.observe.whereabouts import Situation, Whereabouts
from mailfilter.domain.durations import DAY
from mailfilter.domain.intent import Intent, Purpose, Step
from mailfilter.domain.places import KEPT, Flags, Place, Role

RETRY_SECONDS = 3 * DAY  # for a move that the server keeps refusing
LAG_SECONDS = 600  # for a server that shows a move late


class Progress(NamedTuple):
    """How a message's move stands. With nothing set, the move is given up."""

    pending: tuple[Intent, ...] = ()  # still to be carried out, or waited for
    is_ours: bool = False  # its being in the target, now or a moment ago, is our doing
    is_certain: bool = False


def progress_of_move(message: Whereabouts, situation: Situation) -> Progress:
    """A message's intents end together, so that no copy is ever counted for two of them."""
    first = message.intents[0]
    in_target = [place for place in message.places if place.is_live and place.folder == first.target]
    copies = [place for place in in_target if place.uid > first.target_mark]
    uidnext = situation.folders[first.target].summary.uidnext
    target_grew = uidnext == 0 or uidnext - 1 > first.target_mark
    places = {place.spot: place for place in message.places}
    sources = [places.get((intent.folder, intent.uid)) for intent in message.intents]

    # The owner put it somewhere, perhaps straight back from where we had moved it.
    leaves_inbox = first.purpose in (Purpose.SORT, Purpose.TIDY, Purpose.CARER)
    was_placed = leaves_inbox and bool(message.arrived & (KEPT | {Role.ALL}))
    is_overruled = was_placed and not copies
    is_overdue = situation.latest_arrival - first.planned_at > RETRY_SECONDS
    pending = _pending_intents(message, sources, copies, situation)
    if pending and not is_overdue and not is_overruled:
        return Progress(pending=pending)

    # In any other folder, the owner may as well have been quicker than we were.
    was_moved_back = was_placed and target_grew and Role.INBOX in message.arrived
    if copies or was_moved_back:
        return Progress(is_ours=True, is_certain=True)
    is_still_in_source = any(source is not None and source.is_live for source in sources)
    if is_still_in_source or message.live - {Role.ALL}:
        return Progress()
    may_still_show = not target_grew and situation.now - first.planned_at < LAG_SECONDS
    if may_still_show:
        return Progress(pending=message.intents)
    return Progress(is_ours=True, is_certain=target_grew)


def _pending_intents(
    message: Whereabouts, sources: list[Place | None], copies: list[Place], situation: Situation
) -> tuple[Intent, ...]:
    """All the intents, each at its next step, or none if nothing is left to do for any of them."""
    # Each original that is gone accounts for one of the copies.
    gone_count = sum(source is None or not source.is_live for source in sources)
    spare = copies[gone_count:]
    intents = []
    has_work = False
    for intent, source in zip(message.intents, sources, strict=True):
        step = _next_step(intent, source, spare, bool(message.live), situation)
        if step is None:
            intents.append(intent)
        else:
            intents.append(replace(intent, step=step))
            has_work = True
    return tuple(intents) if has_work else ()


def _next_step(
    intent: Intent, source: Place | None, spare: list[Place], is_alive: bool, situation: Situation
) -> Step | None:
    """None if nothing is left to do. Takes from `spare` the copy that lets the original go."""
    if source is None:
        return None
    if not source.is_live:
        is_our_mark = intent.step is Step.REMOVING
        return Step.REMOVING if is_our_mark and is_alive and situation.can_expunge else None
    stopping_flags = source.flags & intent.purpose.stopped_by
    if Flags.VALUED in stopping_flags:
        return None
    was_copied = intent.step is not Step.PLANNED
    for copy in spare:
        # Unless the server confirmed our COPY, only a copy of the same size is proof of one.
        if was_copied or copy.size == source.size:
            spare.remove(copy)
            return Step.REMOVING
    if was_copied:  # copying again could make two
        may_still_show = situation.now - intent.planned_at < LAG_SECONDS
        return Step.COPIED if may_still_show else None
    if spare or Flags.SEEN in stopping_flags:
        return None
    return Step.PLANNED
