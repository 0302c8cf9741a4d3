import json
import time
from dataclasses import replace

import pytest

from mailfilter.model.scoring import Model
from tests.app.test_notes import notes
from tests.support.letters import BLOCKED


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot, block=[BLOCKED])
    owner.run_once()
    return owner


@pytest.fixture
def let_pass(monkeypatch):
    """let_pass(days=8) sets our clock ahead, and not the server's."""

    def advance(days):
        monkeypatch.setattr(time, "time", lambda clock=time.time: clock() + days * 86400)

    return advance


@pytest.fixture
def doubt_everything(monkeypatch):
    """doubt_everything() makes the model's every verdict "unsure"."""

    def decide(*arguments, sound=Model.decide, **options):
        return replace(sound(*arguments, **options), verdict="unsure")

    return lambda: monkeypatch.setattr(Model, "decide", decide)


@pytest.fixture
def history(owner):
    return lambda *options: json.loads(owner.cli("history", "--json", *options).stdout)


class Home:
    """The carer's config holds both accounts, and the carer runs the commands."""

    def __init__(self, carer, mum):
        self.carer, self.mum = carer, mum
        self.configure()

    def configure(self, carer=None, mum=None):
        own = self.carer.account | {"name": "sam"} | (carer or {})
        hers = self.mum.account | {"name": "Mum", "looked_after_by": "sam"} | (mum or {})
        self.carer.configure(accounts=[own, hers])

    def run(self, **expected):
        self.carer.run_once(**expected)
        assert [note for note in notes(self.mum) if "take care" not in note["Subject"]] == []
        return notes(self.carer)


@pytest.fixture
def home(new_owner, dovecot):
    return Home(new_owner(dovecot, block=[BLOCKED], poll_seconds=0.2), new_owner(dovecot))
