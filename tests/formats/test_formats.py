"""What releases stored. Each folder was written by the one that brought its format, and never changes."""

import shutil
from pathlib import Path

import pytest

from mailfilter.config.load import parse_settings
from mailfilter.mail.envelope import read_envelope
from mailfilter.model.file import load_model
from mailfilter.model.fit import fit
from mailfilter.store.state import open_store

STORED = Path(__file__).with_name("1")
CONFIG = "state_dir: state\naccounts: [{host: 127.0.0.1, user: owner@example.org, password: secret}]"
RESCUED = (STORED / "rescued.eml").read_bytes()


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    settings = parse_settings(CONFIG, tmp_path / "config.yaml")
    folder = settings.account_dir(settings.accounts[0])
    (folder / "model.joblib").chmod(0o600)
    return folder


def test_the_state_opens_with_all_its_lessons_and_decisions(folder):
    with open_store(folder) as store:
        assert (store.lessons.counts(), store.lessons.corrections()) == (
            {"spam": 9, "ham": 15},
            {"spam": 1, "ham": 1},
        )
        assert store.journal.decision(read_envelope(RESCUED).identity).verdict == "spam"
        assert fit(list(store.lessons.all().values())).calibration.calibrated


def test_the_model_file_gives_the_same_score(folder):
    with open_store(folder) as store:
        features = store.lessons.all()[read_envelope(RESCUED).identity].features
    assert load_model(folder / "model.joblib").score(features) == pytest.approx(-1.8132, abs=1e-3)
