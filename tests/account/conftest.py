import pytest

from tests.support.letters import BLOCKED


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot, block=[BLOCKED])
    owner.run_once()
    return owner


@pytest.fixture
def taught(owner):
    """An owner whose model is ready."""
    owner.file_history(ham=120, spam=60)
    owner.run_once()
    assert owner.status()["model"]["calibrated"]
    return owner
