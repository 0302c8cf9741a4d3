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
    pending: tuple[Intent, ...] = ()
    is_ours: bool = False  # its being in the target, now or a moment ago, is our doing
    is_certain: bool = False


def progress_of_move(message: Whereabouts, situation: Situation) -> Progress:
    """A message's intents end together, so that no copy is ever counted for two of them."""
    first = message.intents[0]
    age = situation.now - first.planned_at
    originals = {(place.folder, place.uid): place for place in message.places}
    in_target = [place for place in message.places if place.is_live and place.folder == first.target]
    copies = [place for place in in_target if place.uid > first.target_mark]
    uidnext = situation.folders[first.target].summary.uidnext
    target_grew = uidnext == 0 or uidnext - 1 > first.target_mark
    # The owner put it somewhere, perhaps straight back from where we had moved it.
    leaves_inbox = first.purpose in (Purpose.SORT, Purpose.TIDY, Purpose.CARER)
    was_placed = leaves_inbox and bool(message.arrived & (KEPT | {Role.ALL}))

    sources = [originals.get((intent.folder, intent.uid)) for intent in message.intents]
    spare = copies[sum(source is None or not source.is_live for source in sources) :]
    steps = [
        _next_step(intent, source, spare, bool(message.live), situation)
        for intent, source in zip(message.intents, sources, strict=True)
    ]
    is_left = any(source and source.is_live for source in sources)
    is_overdue = situation.latest_arrival - first.planned_at > RETRY_SECONDS
    if any(steps) and not is_overdue and not (was_placed and not copies):
        pairs = zip(message.intents, steps, strict=True)
        return Progress(tuple(replace(one, step=step or one.step) for one, step in pairs))
    # In any other folder, the owner may as well have been quicker than we were.
    if copies or (was_placed and target_grew and Role.INBOX in message.arrived):
        return Progress(is_ours=True, is_certain=True)
    if is_left or message.live - {Role.ALL}:
        return Progress()
    may_still_show = not target_grew and age < LAG_SECONDS
    return Progress(message.intents) if may_still_show else Progress((), True, target_grew)


def _next_step(
    intent: Intent, source: Place | None, spare: list[Place], is_alive: bool, situation: Situation
) -> Step | None:
    """None if nothing is left to do. Takes from `spare` the copy that lets the original go."""
    if source is None:
        return None
    if not source.is_live:
        is_our_mark = intent.step is Step.REMOVING
        return Step.REMOVING if is_our_mark and is_alive and situation.can_expunge else None
    if Flags.VALUED in source.flags & intent.purpose.stopped_by:
        return None
    # Unless the server confirmed our COPY, only a copy of the same size is proof of one.
    twin = next((copy for copy in spare if copy.size == source.size or intent.step is not Step.PLANNED), None)
    if twin:
        spare.remove(twin)
        return Step.REMOVING
    if intent.step is not Step.PLANNED:  # copying again could make two
        return Step.COPIED if situation.now - intent.planned_at < LAG_SECONDS else None
    was_read = Flags.SEEN in source.flags & intent.purpose.stopped_by
    return None if spare or was_read else Step.PLANNED
