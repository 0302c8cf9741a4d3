import json
import time
from dataclasses import replace

import pytest

from mailfilter.model.scoring import Model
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
