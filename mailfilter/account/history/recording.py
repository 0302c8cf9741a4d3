"""Record a look at the mailbox, whole or not at all."""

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
from mailfilter.domain.record import Record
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
        _record_folders(store, seen)
        _record_sights(store, seen)
        for identity, marked in mark_bystanders(records, seen, get_standings).items():
            updates[identity] = updates[identity]._replace(record=marked)
        for identity, update in updates.items():
            _record_message(store, identity, seen.messages[identity], update, seen.situation.now)
        _record_scam_notes(store, seen)
        if seen.is_restored or store.memos.get(Upkeep).seal is None:
            store.renew_seal()
    moved = []
    for identity, update in updates.items():
        if update.completed:
            log_event(store, identity, f"moved to {update.completed.target}", log)
            moved.append(identity)
    return moved


def _record_folders(store: Store, seen: Observation) -> None:
    survey = seen.survey
    for name, change in survey.changes.items():
        store.folders.save(change.after)
        store.folders.drop_places(name, survey.gone[name])
        store.folders.add_unknown(name, survey.failed[name], is_backlog=False)
        store.folders.count_failures(name, survey.failed[name])
    for name, uid in seen.dropped:
        store.folders.drop_places(name, [uid])


def _record_sights(store: Store, seen: Observation) -> None:
    """Store what the new headers tell: the messages, whom the owner wrote to, and the lists' addresses."""
    list_addresses = set()
    for identity, sights in seen.sights.items():
        envelope = sights[0].envelope
        received = sights[0].received
        is_new = store.messages.add(identity, envelope, received, seen.situation.now)
        list_addresses.add(envelope.list_address)
        if any(sight.place.role is Role.SENT for sight in sights):
            if envelope.is_automatic:
                store.sent.retract(envelope, received)
            elif is_new:  # mail that we knew elsewhere was only filed in Sent, not written by the owner
                store.sent.record(envelope, received)
    for address in list_addresses - {""}:
        store.sent.record_list(address, seen.situation.now)


def _record_scam_notes(store: Store, seen: Observation) -> None:
    for identity, places in seen.scam_notes.items():
        known = store.scam_notes.get(identity)
        note = follow_note(known, places, seen.situation.now)
        if note != known:
            store.scam_notes.save(identity, note, seen.situation.now)


def _record_message(store: Store, identity: bytes, message: Whereabouts, update: Update, now: float) -> None:
    for place in message.places:
        if place not in message.before:
            store.folders.save_place(identity, place)
    if update.record != message.record:
        meaning = save(store, identity, update.record)
        is_just_rescued = meaning.evidence is Evidence.RESCUED and meaning.learned_at == now
        if is_just_rescued:
            lift(store, store.placings.deleted_blockers(identity))  # which can no longer be moved out
    if update.intents != message.intents:
        store.intents.save(identity, update.intents)
    if update.completed:
        _record_our_move(store, identity, update.completed, update.record, now)


def _record_our_move(store: Store, identity: bytes, move: Intent, record: Record, now: float) -> None:
    if move.purpose is Purpose.UNDO:
        store.journal.record_undo(identity, now)
    elif move.purpose is not Purpose.OBEY:
        store.journal.record_move(identity, move.folder, move.target, now)
    elif not meaning_of(record).is_correction:  # a keyword is listed as the owner's own act
        _record_allowed_return(store, identity, move, now)


def _record_allowed_return(store: Store, identity: bytes, move: Intent, now: float) -> None:
    """The Allow folder overrules whatever was decided of the message before."""
    earlier = store.journal.decision(identity)
    if earlier:
        allowed = replace(earlier, verdict="ham", rule=Rule.ALLOWED)
        store.journal.record(identity, allowed, now, in_junk=True)
        store.journal.record_move(identity, move.folder, move.target, now)


def log_event(store: Store, identity: bytes, event: str, log: Logger) -> None:
    """Log what happened to a message, with its short id, its sender and its subject."""
    [entry] = store.journal.find(identity)
    log.info("%s %s: %s: %s", short_id(identity), event, entry.sender, entry.subject)
