import time

import pytest

from mailfilter.account.history.records import forget
from mailfilter.domain.lesson import Evidence, Features
from mailfilter.domain.record import Meaning, Record
from mailfilter.mail.envelope import read_envelope
from mailfilter.store import pruning
from mailfilter.store.state import open_store

YEAR = 365 * 86400


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path, "empty") as opened:
        yield opened


def add(store, letters, count, evidence):
    identities = []
    for _ in range(count):
        envelope, now = read_envelope(letters.ham()), time.time()
        store.messages.add(envelope.identity, envelope, now, now)
        store.messages.save(envelope.identity, Record(now), Meaning(evidence, now))
        store.lessons.save_features(envelope.identity, Features(b"1234", b"", 2))
        identities.append(envelope.identity)
    return identities


def test_the_oldest_of_the_commoner_class_give_way_and_never_a_correction(store, letters, monkeypatch):
    monkeypatch.setattr(pruning, "LESSON_LIMIT", 20)
    rescued = add(store, letters, 3, Evidence.RESCUED)
    spam, ham = add(store, letters, 6, Evidence.LEFT_BY_US), add(store, letters, 30, Evidence.READ)
    forget(store, list(pruning.surplus_lessons(store.lessons)))
    pruning.prune(store.db, time.time() + 5 * YEAR)
    assert set(store.lessons.all()) == {*rescued, *spam, *ham[-11:]}
    assert store.db.value("SELECT count(*) FROM messages") == 20


def test_a_message_that_taught_nothing_is_remembered_for_months_without_its_tokens(store, letters):
    [identity] = add(store, letters, 1, None)
    pruning.prune(store.db, time.time() + YEAR / 4)
    assert store.messages.records([identity])
    assert not store.lessons.features(identity)
    pruning.prune(store.db, time.time() + YEAR)
    assert not store.messages.records([identity])
