import pytest

from tests.support.letters import BLOCKED
from tests.support.owner import Owner


@pytest.fixture(autouse=True)
def shipped_starter(monkeypatch):
    monkeypatch.setattr(Owner, "starter", None)


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot, block=[BLOCKED])
    owner.run_once()
    return owner


@pytest.fixture
def at_provider(proxied, bare_dovecot):
    def make(provider, **settings):
        owner = proxied(provider, server=bare_dovecot, **settings)
        provider.furnish(owner)
        owner.run_once()
        return owner

    return make


@pytest.fixture
def newcomer(new_owner, dovecot):
    return new_owner(dovecot, block=[BLOCKED])
