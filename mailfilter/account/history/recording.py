"""Record a look at the mailbox, whole or not at all."""

import logging
from collections.abc import Callable
from dataclasses import replace
from logging import Logger

from mailfilter.account.history.following import Update, follow
from mailfilter.account.history.records import lift, save
from mailfilter.account.history.scam_notes import follow_note
from mailfilter.account.history.threads import mark_bystanders
from mailfilter.account.meaning.message import meaning_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.account.observe.observer import Observation
from mailfilter.account.observe.whereabouts import Whereabouts
from mailfilter.domain.decision import Rule
from mailfilter.domain.intent import Intent, Purpose
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import Role
from mailfilter.store.journal import short_id
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import Store


def record(
    store: Store, seen: Observation, get_standings: Callable[[], Standings], log: Logger
) -> list[bytes]:
    """Return the messages whose move by us it confirmed."""
    updates = {identity: follow(message, seen.situation) for identity, message in seen.messages.items()}
    records = {identity: update.record for identity, update in updates.items()}
    with store.transaction():
        _record_survey(store, seen)
        for identity, marked in mark_bystanders(records, seen, get_standings).items():
            updates[identity] = updates[identity]._replace(record=marked)
        for identity, update in updates.items():
            _record_message(store, identity, seen.messages[identity], update, seen.situation.now)
        for identity, places in seen.scam_notes.items():
            known = store.scam_notes.get(identity)
            note = follow_note(known, places, seen.situation.now)
            if note != known:
                store.scam_notes.save(identity, note, seen.situation.now)
        if seen.is_restored or store.memos.get(Upkeep).seal is None:
            store.renew_seal()
    moves = {identity: update.completed for identity, update in updates.items() if update.completed}
    for identity, move in moves.items():
        log_event(store, identity, f"moved to {move.target}", log)
    return list(moves)


def _record_survey(store: Store, seen: Observation) -> None:
    found, lists = seen.survey, set()
    for name, change in found.changes.items():
        store.folders.save(change.after)
        store.folders.drop_places(name, found.gone[name])
        store.folders.add_unknown(name, found.failed[name], is_backlog=False)
        store.folders.count_failures(name, found.failed[name])
    for name, uid in seen.dropped:
        store.folders.drop_places(name, [uid])
    for identity, sights in seen.sights.items():
        envelope, received = sights[0].envelope, sights[0].received
        is_new = store.messages.add(identity, envelope, received, seen.situation.now)
        lists.add(envelope.list_address)
        if any(sight.place.role is Role.SENT for sight in sights):
            if envelope.is_automatic:
                store.sent.retract(envelope, received)
            elif is_new:  # mail that we knew elsewhere was only filed in Sent, not written by the owner
                store.sent.record(envelope, received)
    for address in lists - {""}:
        store.sent.record_list(address, seen.situation.now)


def _record_message(store: Store, identity: bytes, message: Whereabouts, update: Update, now: float) -> None:
    for place in message.places:
        if place not in message.before:
            store.folders.save_place(identity, place)
    if update.record != message.record:
        meaning = save(store, identity, update.record)
        if (meaning.evidence, meaning.learned_at) == (Evidence.RESCUED, now):
            lift(store, store.placings.deleted_blockers(identity))  # which can no longer be moved out
    if update.intents != message.intents:
        store.intents.save(identity, update.intents)
    if (move := update.completed) and move.purpose is Purpose.UNDO:
        store.journal.record_undo(identity, now)
    elif move and move.purpose is not Purpose.OBEY:
        store.journal.record_move(identity, move.folder, move.target, now)
    elif move and not meaning_of(update.record).is_correction:  # a keyword is listed as the owner's own act
        _record_allowed_return(store, identity, move, now)


def _record_allowed_return(store: Store, identity: bytes, move: Intent, now: float) -> None:
    """The Allow folder overrules whatever was decided of the message before."""
    if earlier := store.journal.decision(identity):
        store.journal.record(identity, replace(earlier, verdict="ham", rule=Rule.ALLOWED), now, in_junk=True)
        store.journal.record_move(identity, move.folder, move.target, now)


def log_event(store: Store, identity: bytes, event: str, log: logging.Logger) -> None:
    [entry] = store.journal.find(identity)
    log.info("%s %s: %s: %s", short_id(identity), event, entry.sender, entry.subject)
