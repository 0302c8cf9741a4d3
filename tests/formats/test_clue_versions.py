"""When the clues change, lessons are read again from the server, and those whose message is gone stay."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from mailfilter.account import reading
from mailfilter.clues.keys import CLUE_VERSION
from mailfilter.clues.world import claims, register
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.state import open_store
from tests.support.letters import OWNER
from tests.support.owner import SEEN
from tests.support.servers import Dovecot

STORED = Path(__file__).parent
RESCUED = (STORED / "1" / "rescued.eml").read_bytes()


@pytest.fixture
def upgrader(new_owner):
    """Of the 24 lessons that the first release stored, the server still has the rescued one's message."""
    with Dovecot() as server:
        owner = new_owner(server, user=OWNER, starter=None)
        shutil.copytree(STORED / "1" / "state", owner.state_dir)
        owner.state_file("model.joblib").chmod(0o600)
        owner.put(RESCUED, flags=[SEEN])
        yield owner


def versions(owner):
    with open_store(owner.state_file("state.db").parent, "read") as store:
        return {identity: lesson.features.version for identity, lesson in store.lessons.all().items()}


def test_what_is_on_the_server_is_read_again_and_the_rest_is_kept(upgrader, letters):
    mail = [letters.spam("lottery"), letters.ham("work"), letters.ham("receipt")]
    assert upgrader.sorts(*mail) == ["Junk", "INBOX", "INBOX"]
    assert (upgrader.lessons(), upgrader.corrections()) == ((9, 15), (1, 1))
    assert Counter(versions(upgrader).values()) == {1: 23, CLUE_VERSION: 1}
    assert versions(upgrader)[read_envelope(RESCUED).identity] == CLUE_VERSION


def test_past_the_days_allowance_the_reading_waits_and_sorting_does_not(upgrader, letters, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reading, "DAILY_BYTES", 0)
        assert upgrader.sorts(letters.spam("lottery")) == ["Junk"]
        assert set(versions(upgrader).values()) == {1}
    upgrader.run_once()
    assert set(versions(upgrader).values()) == {1, CLUE_VERSION}


@pytest.mark.parametrize("name", ["starter-1", "starter-2", "starter-3"])
def test_a_starter_of_each_format_still_sorts(new_owner, dovecot, letters, tmp_path, name):
    starter = Path(shutil.copy(STORED / name / "starter.joblib", tmp_path))
    starter.chmod(0o600)
    owner = new_owner(dovecot, starter=str(starter))
    assert owner.sorts(letters.spam("lottery"), letters.ham("work")) == ["Junk", "INBOX"]
    owner.file_history(ham=100, spam=50)
    assert owner.sorts(letters.spam("pills"), letters.ham("newsletter")) == ["Junk", "INBOX"]


def test_newer_lists_of_domains_and_brands_make_no_lesson_be_read_again(owner, letters, monkeypatch):
    owner.file_history(ham=4, spam=2)
    owner.run_once()
    fetched, fetch = [], reading.fetch
    listing = register.Register.listing
    added = {"acme.example": register.ListKind.TOP_MILLION}
    monkeypatch.setattr(register.Register, "listing", lambda self, name: added.get(name, listing(self, name)))
    monkeypatch.setattr(claims, "_BRANDS", {*claims._BRANDS, "acme"})
    monkeypatch.setattr(reading, "fetch", lambda *args: fetched.extend(args[1]) or fetch(*args))
    assert register.listing_of("acme.example") == register.ListKind.TOP_MILLION
    owner.keep(letters.ham())
    assert (len(fetched), owner.lessons()) == (1, (2, 4))
