"""When `alert_command` is due, and that nothing it does holds us up."""

import pytest

from mailfilter.app.notes import alerts
from mailfilter.app.notes.alerts import Alerts, AlertState, next_alert_state
from mailfilter.config.load import parse_settings
from mailfilter.errors import CredentialError
from mailfilter.imap.errors import LoginRefusedError, ThrottledError, UnreachableError
from mailfilter.store.database import StateError
from tests.support.servers import wait_for

REFUSED, DOWN = LoginRefusedError("Refused. Check the password."), UnreachableError("Down.")


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ({0: None, 1: None}, []),
        ({0: REFUSED, 5: REFUSED, 60: REFUSED, 61: None, 62: None, 63: REFUSED}, [0, 61, 63]),
        ({0: CredentialError("revoked")}, [0]),
        ({0: StateError("full"), 1: None}, [0, 1]),
        ({0: DOWN, 29: DOWN, 30: DOWN, 90: DOWN, 91: REFUSED, 92: None}, [30, 92]),
        ({0: DOWN, 29: None, 30: DOWN, 59: DOWN, 60: None}, []),
        ({0: ThrottledError("slow", 1), 20: CredentialError("locked", temporary=True), 40: DOWN}, [40]),
        ({0: DOWN, 1: REFUSED}, [1]),
        ({0: "folder", 99: DOWN, 100: "folder", 101: REFUSED, 102: "folder", 103: None}, [0, 101, 102, 103]),
        ({9999: DOWN, 0: DOWN, 30: DOWN}, [30]),
    ],
)
def test_the_minutes_at_which_an_alert_is_due(outcomes, expected):
    state, due = AlertState(), []
    for minute, outcome in outcomes.items():
        before, state = state, next_alert_state(state, outcome, 10**9 + 60 * minute)
        due += [minute] * (state.told != before.told)
    assert due == expected


@pytest.fixture
def new_alerts(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def make(command="cat >> told"):
        text = f"alert_command: {command}\nstate_dir: state\naccounts: {{host: h, user: me, password: x}}"
        settings = parse_settings(text, tmp_path / "config.yaml")
        return Alerts(settings, settings.accounts[0])

    return make


@pytest.mark.parametrize("has_state", [True, False])
def test_it_is_remembered_between_runs_even_with_no_state_folder(new_alerts, tmp_path, has_state):
    if not has_state:
        (tmp_path / "state").write_text("a file is in the way")
    for outcome in (REFUSED, REFUSED, None, None):
        new_alerts().report(outcome, wait=True)
    assert (tmp_path / "told").read_text().splitlines()[:3] == [
        "mailfilter has stopped sorting me.",
        "Refused. Check the password.",
        "mailfilter has recovered: me is sorted again.",
    ]
    assert (tmp_path / "told").read_text().count("mailfilter") == 2


def test_an_unforeseen_error_is_not_quoted(new_alerts, tmp_path, monkeypatch):
    monkeypatch.setattr(alerts, "PATIENCE_SECONDS", 0)
    new_alerts().report(ValueError("hunter2"), wait=True)
    assert "ValueError" in (text := (tmp_path / "told").read_text()) and "hunter2" not in text


def test_a_command_that_hangs_is_left_running_and_then_ended(new_alerts, monkeypatch, caplog):
    monkeypatch.setattr(alerts, "COMMAND_SECONDS", 1)
    new_alerts("sleep 600 | cat").report(REFUSED)
    assert not caplog.text
    wait_for(lambda: "was ended" in caplog.text)


def test_a_failure_is_logged_without_its_output(new_alerts, caplog, capfd):
    new_alerts("echo hunter2 >&2; exit 3").report(REFUSED, wait=True)
    assert "status 3" in caplog.text
    assert "hunter2" not in caplog.text + capfd.readouterr().err
