"""The laws hold whatever the owner does."""

import itertools

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.account.careless.machine import CarelessOwner
from tests.account.careless.mailboxes import InMemory, OnDovecot, keep_first_day_model

# Within one seed Hypothesis mostly varies its earlier runs, so each run has a seed of its own.
SEEDS = range(20)
ONE_RUN = settings(
    max_examples=2,  # the first is always the trivial one
    stateful_step_count=10,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # a run is short enough to read, and shrinking it takes minutes
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def play(tmp_path, monkeypatch):
    keep_first_day_model(monkeypatch)
    folders = (tmp_path / f"run{number}" for number in itertools.count())

    def play(number, open_mailbox):
        @seed(number)
        def new_owner():
            return CarelessOwner(lambda: open_mailbox(next(folders)))

        run_state_machine_as_test(new_owner, settings=ONE_RUN)

    return play


@pytest.mark.parametrize("number", SEEDS)
def test_in_memory(play, number):
    play(number, InMemory)


@pytest.mark.parametrize("number", SEEDS[:3])
def test_on_dovecot(play, dovecot, number):
    play(number, lambda folder: OnDovecot(folder, dovecot))
