import os

import pytest

from mailfilter.children import Child, ChildError
from mailfilter.clues import extraction
from mailfilter.clues.acquaintance import Acquaintance
from mailfilter.clues.extraction import BULK_MESSAGES, extractor, read_batch
from mailfilter.mail.message import read_many


@pytest.fixture
def helpers(monkeypatch):
    started = []
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(extraction, "Child", lambda: started.append(Child()) or started[-1])
    return started


@pytest.fixture
def batch(letters):
    return [letters.spam() for _ in range(10)]


def test_a_helper_takes_its_share_gives_the_same_and_is_gone_afterwards(helpers, batch, monkeypatch):
    owner = Acquaintance(frozenset({"owner@example.org"}))
    expected, read_here = read_batch(batch, owner), []
    monkeypatch.setattr(extraction, "read_many", lambda raws: read_here.append(len(raws)) or read_many(raws))
    with extractor(BULK_MESSAGES, owner) as begin:
        assert [begin(batch)() for _ in range(3)] == [expected] * 3
        assert begin([])() == []
    assert read_here == [10, 3, 3, 0]
    with pytest.raises(ChildError):
        helpers[0].finish()


def test_no_message_is_left_unread_when_the_helper_dies(helpers, batch):
    with extractor(BULK_MESSAGES) as begin:
        begin(batch)()
        finish = begin(batch)
        helpers[0].kill()
        assert finish() == begin(batch)() == read_batch(batch)


def test_a_few_messages_and_a_second_account_do_without(helpers):
    with extractor(BULK_MESSAGES - 1), extractor(BULK_MESSAGES), extractor(BULK_MESSAGES):
        assert len(helpers) == 1


def test_a_fault_costs_one_message_and_tells_nothing_of_it(batch, monkeypatch):
    def fragile(message):
        if message.text == "private":
            raise ValueError(message.text)
        return {"word"}

    monkeypatch.setattr("mailfilter.clues.tokens.tokenize_wording", fragile)
    outcomes = read_batch([batch[0], b"\nprivate", batch[1]])
    assert [one if isinstance(one, str) else "read" for one in outcomes] == ["read", "ValueError", "read"]
