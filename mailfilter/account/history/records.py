"""Save a record with what it means. Every change to a message's history passes through here."""

from collections.abc import Iterable
from dataclasses import replace

from mailfilter.account.meaning.message import meaning_of
from mailfilter.domain.record import Cause, Meaning, Record
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import Store


def save(store: Store, identity: bytes, record: Record) -> Meaning:
    """Store the record and its meaning, and list in the journal any correction that it holds."""
    meaning = meaning_of(record)
    stay = record.stay
    store.messages.save(identity, record, meaning)
    if meaning.is_correction and meaning.learned_at != record.inherited_at:
        store.corrections.add(identity, meaning.label or "", meaning.learned_at or 0)
    # The journal keeps one line for each act, so a move that both rescues and places is logged as a rescue.
    if meaning.placed_in and meaning.placed_at == stay.since and stay.cause is Cause.OWNER:
        store.corrections.add(identity, "place", stay.since, stay.folder)
    return meaning


def forget(store: Store, identities: Iterable[bytes]) -> int:
    """Let their stays so far teach nothing and place nothing. Return how many had done either."""
    records = store.messages.records(identities)
    meanings = [meaning_of(record) for record in records.values()]
    with store.transaction():
        for identity, record in records.items():
            stay_count = len(record.stays) or 1
            forgotten = replace(record, forgotten_stays=stay_count, inherited=None, inherited_at=None)
            save(store, identity, forgotten)
            store.lessons.drop_features(identity)
    return sum(1 for meaning in meanings if meaning.evidence or meaning.placed_in)


def lift(store: Store, identities: Iterable[bytes]) -> None:
    """End the block or the allowance that each of these messages stands for."""
    for identity, record in store.messages.records(identities).items():
        save(store, identity, replace(record, unblocked_stays=len(record.stays) or 1))


def rebuild_meanings(store: Store) -> None:
    """Work out anew what every record means, as after an upgrade that reads some moves otherwise."""
    with store.transaction():
        for identity in store.messages.all():
            record = store.messages.record(identity)
            store.messages.save(identity, record, meaning_of(record))
        store.memos.update(Upkeep, has_stale_meanings=False)
