"""Servers and accounts for every test. One server of each kind serves a whole test process."""

import itertools
import os
from contextlib import ExitStack

import pytest

# The tests run side by side, so BLAS threads would only take turns.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
pytest.register_assert_rewrite("tests.support")

from tests.support.letters import BLOCKED, Letters  # noqa: E402
from tests.support.owner import Owner  # noqa: E402
from tests.support.proxy import Proxy  # noqa: E402
from tests.support.servers import Cyrus, Dovecot, Pymap  # noqa: E402


@pytest.fixture(scope="session")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture(scope="session")
def pymap():
    with Pymap() as server:
        yield server


@pytest.fixture(scope="session")
def cyrus():
    with Cyrus(os.environ["MAILFILTER_TEST_CYRUS"]) as server:
        yield server


@pytest.fixture
def new_owner(tmp_path):
    """new_owner(server, **settings) gives an Owner who is cleared away after the test."""
    numbers = itertools.count()
    with ExitStack() as stack:
        yield lambda server, **settings: stack.enter_context(
            Owner(server, tmp_path / f"owner{next(numbers)}", **settings)
        )


@pytest.fixture
def owner(new_owner, dovecot):
    return new_owner(dovecot)


@pytest.fixture
def taught(owner):
    """An owner whose model is ready."""
    owner.file_history(ham=120, spam=60)
    owner.run_once()
    assert owner.status()["model"]["calibrated"]
    return owner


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
def letters():
    return Letters(seed=1)
