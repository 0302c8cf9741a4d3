"""One suite for every real server. Set MAILFILTER_TEST_CYRUS to add Cyrus (docs/dev/guarantees.md)."""

import os

import pytest

from tests.support.letters import BLOCKED
from tests.support.owner import STYLES

SERVERS = ["pymap", "dovecot", *(["cyrus"] if os.environ.get("MAILFILTER_TEST_CYRUS") else [])]


@pytest.fixture(params=SERVERS)
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=STYLES)
def style(request):
    return request.param


@pytest.fixture
def newcomer(new_owner, server):
    """An owner whose first run is yet to come. The block list gives moves with no model to fit."""
    return new_owner(server, block=[BLOCKED])


@pytest.fixture
def owner(newcomer):
    newcomer.run_once()
    return newcomer
