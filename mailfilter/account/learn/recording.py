"""Conclude what a look at the mailbox teaches, and record it all in one transaction."""

from logging import Logger

from mailfilter.account.learn.conclusions import Conclusion, conclude
from mailfilter.account.learn.holds import hold_mass_gesture
from mailfilter.account.log import log_correction, log_event
from mailfilter.account.observe.observer import NOT_MAIL, Observation
from mailfilter.account.observe.whereabouts import Whereabouts
from mailfilter.domain.intent import Purpose
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import Role
from mailfilter.store.facts import Upkeep
from mailfilter.store.state import Store
from mailfilter.text import counted


def record(store: Store, seen: Observation, log: Logger) -> list[bytes]:
    """Return the messages whose move by us it confirmed."""
    now = seen.situation.now
    conclusions = {one: conclude(message, seen.situation) for one, message in seen.messages.items()}
    said = {one: c.standing.evidence for one, c in conclusions.items() if c.standing.learned_at == now}
    with store.transaction():
        _record_survey(store, seen)
        for identity, conclusion in conclusions.items():
            _record_message(store, identity, seen.messages[identity], conclusion, now)
            if said.get(identity) is Evidence.RESCUED and not conclusion.standing.hold:
                store.senders.lift_tidied_blocks(identity)
        kinds = {Evidence.JUNKED, Evidence.RESCUED}.intersection(said.values())
        held = sum(hold_mass_gesture(store, evidence, now) for evidence in kinds)
        if seen.is_restored or store.facts.get(Upkeep).seal is None:
            store.renew_seal()
    if held:
        what = counted(held, "message")
        log.warning(
            "you moved %s at once against their record, so that is held back and teaches nothing", what
        )
    for identity, conclusion in conclusions.items():
        if conclusion.completed:
            log_event(store, identity, f"moved to {conclusion.completed.target}", log)
        if said.get(identity) in kinds:
            log_correction(store, identity, log)
    return [identity for identity, conclusion in conclusions.items() if conclusion.completed]


def _record_survey(store: Store, seen: Observation) -> None:
    found, lists = seen.survey, set()
    for name, change in found.changes.items():
        store.folders.save(change.after)
        store.folders.drop_places(name, found.gone[name])
        store.folders.add_unknown(name, found.failed[name], is_backlog=False)
        store.folders.count_failures(name, found.failed[name])
    for identity, sights in seen.sights.items():
        envelope, received = sights[0].envelope, sights[0].received
        if identity == NOT_MAIL:
            for sight in sights:
                store.folders.drop_places(sight.place.folder, [sight.place.uid])
            continue
        is_new = store.messages.add(identity, envelope, received, seen.situation.now)
        lists.add(envelope.list_address)
        if any(sight.place.role is Role.SENT for sight in sights):
            if envelope.is_automatic:
                store.senders.retract_sent(envelope, received)
            elif is_new:  # mail that we knew elsewhere was only filed in Sent, not written by the owner
                store.senders.record_sent(envelope, received)
    for address in lists - {""}:
        store.senders.record_list(address, seen.situation.now)


def _record_message(
    store: Store, identity: bytes, message: Whereabouts, found: Conclusion, now: float
) -> None:
    remaining = {(place.folder, place.uid) for place in message.places}
    for place in message.before:
        if (place.folder, place.uid) not in remaining:
            store.folders.drop_places(place.folder, [place.uid])
    for place in message.places:
        if place not in message.before:
            store.folders.save_place(identity, place)
    if found.standing != message.standing:
        store.messages.save_standing(identity, found.standing)
    if found.intents != message.intents:
        store.intents.save(identity, found.intents)
    if (move := found.completed) and move.purpose is Purpose.UNDO:
        store.journal.record_undo(identity, now)
    elif move and move.purpose is not Purpose.OBEY:
        store.journal.record_move(identity, move.folder, move.target, now)
