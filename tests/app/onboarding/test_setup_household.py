"""`setup` adds a further account: the known server, the household, carers and the alert."""

from dataclasses import replace
from pathlib import Path

import pytest

from mailfilter.cli import terminal as prompts
from mailfilter.cli.setup import questions
from mailfilter.cli.setup.questions import SetupOptions, ask_server
from mailfilter.config import Account, ConfigError, load_settings
from mailfilter.config.load import parse_settings
from mailfilter.config.write import with_key
from tests.app.onboarding.test_setup import NO_FLAGS, QUIET, flags_of

PATH = Path("/config.yaml")
KNOWN = Account(
    host="own.example", user="a@own.example", name="a", port=1993, security="starttls", ca_file=Path("/ca")
)
ITS_SERVER = {"host": "own.example", "port": 1993, "security": "starttls", "ca_file": "/ca"}


@pytest.fixture
def terminal(monkeypatch):
    for module in (prompts, questions):
        monkeypatch.setattr(module, "on_terminal", lambda: True)


@pytest.fixture
def second(owner, new_owner):
    return new_owner(owner.server)


@pytest.fixture
def add(cli, owner, second):
    def run(*flags, exit_code=0):
        arguments = [*flags_of(second), *QUIET, "--yes", "--config", owner.config, *flags]
        return cli("setup", *arguments, input=f"{second.password}\n", exit_code=exit_code)

    return run


def arrangement(owner):
    settings = load_settings(owner.config)
    return settings.household, [account.looked_after_by for account in settings.accounts]


def first_name(owner):
    return load_settings(owner.config).accounts[0].name


@pytest.mark.parametrize(
    ("known_user", "address", "expected"),
    [
        ("a@own.example", "b@OWN.example", ITS_SERVER),
        ("a@own.example", "b@other.example", ITS_SERVER),
        ("a@gmail.com", "b@gmail.com", ITS_SERVER),
        ("a@own.example", "b@gmail.com", {"host": "imap.gmail.com"}),
    ],
)
def test_enter_takes_the_proposed_server(terminal, monkeypatch, known_user, address, expected):
    monkeypatch.setattr("click.prompt", lambda _, default, **__: default)
    draft = ask_server(address, SetupOptions(**NO_FLAGS), [replace(KNOWN, user=known_user)])
    assert draft.keys == {"user": address} | expected


def test_a_script_is_not_sent_to_the_server_of_another_domain(cli, owner):
    flags = ["--address", "b@other.example", "--yes", "--config", owner.config]
    assert "Use --host or --provider" in cli("setup", *flags, exit_code=1)


def test_yes_shares_nothing(owner, add):
    add()
    assert arrangement(owner) == (False, [None, None])


def test_a_script_opts_in(owner, add):
    name, alert = first_name(owner), """notify-send 'a: b' "$(cat)" # c"""
    output = add("--household", "--looked-after-by", name, "--alert-command", alert)
    assert "senders and subjects" in output
    assert arrangement(owner) == (True, [None, name])
    assert load_settings(owner.config).alert_command.endswith(alert)


def test_an_unknown_carer_or_a_circle_saves_nothing(owner, add):
    name, before = first_name(owner), owner.config.read_text()
    assert "no account called" in add("--looked-after-by", "nobody", exit_code=1)
    assert "Nothing was saved" in add("--looked-after-by", name, "--looks-after", name, exit_code=1)
    assert owner.config.read_text() == before
    assert not list(owner.config.parent.glob("*.password"))


@pytest.mark.parametrize("agrees", [True, False])
def test_the_questions_on_a_terminal(terminal, cli, owner, second, agrees):
    household = ["y", "true", "mistyped", "", first_name(owner)] if agrees else [""] * 4
    answers = ["", second.password, "", "n", *household, "n"]
    flags = ["--user", second.user, "--add", "--no-later", "--no-folders", "--no-backtest"]
    output = cli("setup", *flags, "--config", owner.config, input="\n".join([*answers, ""]))
    assert "senders and subjects" in output
    assert arrangement(owner) == (agrees, [second.user if agrees else None, None])
    assert bool(load_settings(owner.config).alert_command) == agrees


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("top", ["", "Household: no  # why\n", "household:\n", "household: |\n  no\n"])
@pytest.mark.parametrize(
    "first", ["{host: h, user: a, password: x}", "host: h\n  user: a\n  password: x\n  looked-after-by:"]
)
def test_setting_a_key_keeps_the_rest(newline, top, first):
    text = f"# mine\n{top}accounts:\n- {first}\n# hers\n- {{host: h, user: b, password: x}}\n"
    text = text.replace("\n", newline)
    changed = with_key(with_key(text, None, "household", "true", PATH), 0, "looked_after_by", "b", PATH)
    settings = parse_settings(changed, PATH)
    assert settings.household and [one.looked_after_by for one in settings.accounts] == ["b", None]
    assert changed.count("#") == text.count("#") and changed.count("\n") == changed.count(newline)


def test_a_carer_does_not_spread_through_an_alias():
    text = "accounts:\n- &a {host: h, user: a, password: x}\n- {<<: *a, user: b}\n- {<<: *a, user: c}\n"
    with pytest.raises(ConfigError, match="Use an editor"):
        with_key(text, 0, "looked_after_by", "c", PATH)
