"""Dovecot behind the recording proxy. The owner's own client goes straight to Dovecot."""

import pytest


@pytest.fixture
def owner(proxied):
    owner = proxied()
    owner.run_once()
    return owner


@pytest.fixture
def proxy(owner):
    return owner.proxy
