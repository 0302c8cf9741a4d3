"""`check` names the first step that fails, and its fix."""

import re

import pytest

from mailfilter.app.setup.providers import PROVIDERS
from tests.support.servers import free_ports

STEPS = [
    "config",
    "connection",
    "certificate",
    "login",
    "folders",
    "moving",
    "keywords",
    "stamps",
    "idle",
    "state",
    "model",
]


def steps(output, outcome):
    return re.findall(rf"(?m)^{outcome} +(\w+)", output)


def test_a_good_account_passes_and_nothing_changes(owner, letters):
    owner.put(letters.spam())
    owner.configure(account={"folders": {"unsure": "Doubtful"}})
    before = owner.snapshot()
    output = owner.cli("check").output
    assert steps(output, "ok") == STEPS
    assert "junk: Junk, unsure: Doubtful (to be created)" in output
    assert owner.snapshot() == before
    assert not owner.state_dir.exists()


@pytest.mark.parametrize(
    ("keys", "step", "fix"),
    [
        ({"prot": 1}, "config", "Did you mean `port`?"),
        ({"password": None, "password_file": "gone"}, "secret", "Correct the path"),
        ({"ca_file": None}, "certificate", "`ca_file`"),
        ({"password": "hunter2"}, "login", "app password"),
        ({"folders": {"trash": "Trahs"}}, "folders", "Did you mean Trash?"),
    ],
)
def test_the_first_failure_is_the_last_line(owner, keys, step, fix):
    owner.configure(account=keys)
    output = owner.cli("check", exit_code=1).output
    assert steps(output, "FAIL") == [step]
    assert fix in output.splitlines()[-1]
    assert "hunter2" not in output and owner.password not in output


@pytest.mark.parametrize(("keys", "failed"), [({}, []), ({"password": "wrong"}, ["login"])])
def test_a_providers_caution_is_shown_whether_or_not_the_login_works(owner, monkeypatch, keys, failed):
    monkeypatch.setitem(PROVIDERS, "gmail", PROVIDERS["gmail"]._replace(host=owner.account["host"]))
    owner.configure(account=keys)
    output = owner.cli("check", exit_code=len(failed)).output
    notes = ["provider"] if failed else ["provider", "stamps"]  # the mailbox has no mail to look at
    assert (steps(output, "note"), steps(output, "FAIL")) == (notes, failed)


def test_a_port_that_wants_starttls(owner):
    owner.configure(account={"port": owner.server.starttls_port})
    assert re.search("FAIL +connection .*security: starttls", owner.cli("check", exit_code=1).output)


def test_an_account_that_is_down_does_not_hide_the_next(owner, letters):
    owner.put(letters.ham())
    owner.configure(accounts=[owner.account | {"user": "down", "port": free_ports(1)[0]}, owner.account])
    output = owner.cli("check", exit_code=1).output
    assert (steps(output, "FAIL"), steps(output, "ok")) == (["connection"], STEPS)
    assert steps(owner.cli("check", "--account", owner.user).output, "FAIL") == []


def test_a_damaged_starter(owner):
    (owner.folder / "starter.joblib").write_text("not a model")
    owner.configure(starter="starter.joblib")
    assert steps(owner.cli("check", exit_code=1).output, "FAIL") == ["model"]


def test_a_damaged_database(owner):
    owner.run_once()
    [database] = owner.state_dir.glob("*/state.db")
    database.write_text("not a database" * 100)
    assert re.search("FAIL +state .*backup", owner.cli("check", exit_code=1).output)


def test_a_password_that_others_can_read_gets_a_warning(owner):
    owner.config.chmod(0o644)
    assert re.search("warn +config .*chmod 600", owner.cli("check").output)
