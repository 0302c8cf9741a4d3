"""Dovecot behind the recording proxy. The owner's own client goes straight to Dovecot."""

from contextlib import ExitStack

import pytest

from tests.support.letters import BLOCKED
from tests.support.proxy import Proxy
from tests.support.servers import Dovecot


@pytest.fixture(scope="session")
def bare_dovecot():
    """Its accounts start with the inbox alone."""
    with Dovecot(special=()) as server:
        yield server


@pytest.fixture
def proxied(new_owner, dovecot):
    """proxied(*rules, server=..., **settings) gives an owner, before the first run, with a `proxy`."""

    def make(*rules, server=dovecot, **settings):
        owner = new_owner(server, **{"block": [BLOCKED]} | settings)
        owner.proxy = stack.enter_context(Proxy(server, *rules))
        owner.configure(account={"port": owner.proxy.port})
        return owner

    with ExitStack() as stack:
        yield make


@pytest.fixture
def at_provider(proxied, bare_dovecot):
    def make(provider, **settings):
        owner = proxied(provider, server=bare_dovecot, **settings)
        provider.furnish(owner)
        owner.run_once()
        return owner

    return make


@pytest.fixture
def owner(proxied):
    owner = proxied()
    owner.run_once()
    return owner


@pytest.fixture
def proxy(owner):
    return owner.proxy
