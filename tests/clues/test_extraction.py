"""Many messages are studied together, by workers or without, and each comes out as it would alone."""

from functools import partial

import pytest

from mailfilter.children import Child, ChildError
from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import study, tokenize
from mailfilter.clues.world.source import Acquaintance
from mailfilter.mail.message import read_message
from mailfilter.model.file import SHIPPED_STARTER
from mailfilter.model.starter import starter_from
from mailfilter.parallel import by_workers

OWNER = Acquaintance(frozenset({"owner@example.org"}))
WORK = partial(study, acquaintance=OWNER)


@pytest.fixture
def batch(letters):
    return [letters.spam(), b"", letters.ham(), b"\nno headers", letters.spam()]


def test_a_batch_gives_what_each_message_gives_alone(batch):
    messages = list(map(read_message, batch))
    assert study(batch, OWNER) == [(one.envelope, extract(tokenize(one, OWNER))) for one in messages]
    assert study([], OWNER) == []


def test_without_local_clues_a_starter_decides_the_same(batch, letters):
    batch.append(letters.ham().replace(b"From: ", "From: Pа\u200by\u200bP\u200bаl ".encode(), 1))
    starter = starter_from(SHIPPED_STARTER)
    whole, lean = ([one for _, one in study(batch, OWNER, with_local=it)] for it in (True, False))
    assert whole != lean
    assert list(map(starter.decide, whole)) == list(map(starter.decide, lean))


def test_a_worker_that_dies_is_reported_and_no_message_is_skipped(batch, monkeypatch):
    started = []
    monkeypatch.setattr(Child, "__enter__", lambda child: started.append(child) or child)
    results = by_workers(WORK, [batch] * 8, 1)
    assert next(results) == WORK(batch)
    started[0].kill()
    with pytest.raises(ChildError, match="lack of memory"):
        list(results)


def test_a_fault_costs_one_message_and_tells_nothing_of_it(batch, monkeypatch):
    def fragile(message):
        if message.text == "private":
            raise ValueError(message.text)
        return [["word"]]

    monkeypatch.setattr("mailfilter.clues.tokens.wording_runs", fragile)
    outcomes = study([batch[0], b"\nprivate", batch[2]], OWNER)
    assert [one if isinstance(one, str) else "read" for one in outcomes] == ["read", "ValueError", "read"]
