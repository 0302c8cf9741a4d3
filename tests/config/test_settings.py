"""Defaults, where state lives, the text that setup writes, and the example and docs."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailfilter.config import ConfigError, load_settings
from mailfilter.config.load import KEYS, find_state_dir, parse_settings
from mailfilter.config.write import new_config, with_account
from mailfilter.errors import MailfilterError

ROOT = Path(__file__).parents[2]
PATH = Path("/nowhere/config.yaml")
EXAMPLE = ROOT / "config" / "config.example.yaml"
NEW = {"host": "new.example", "user": "007", "password_file": "pw"}


def on_ports(state_dir, *ports):
    accounts = "".join(f"- {{host: h.example, user: Me, password: x, port: {port}}}\n" for port in ports)
    return parse_settings(f"state_dir: {state_dir}\naccounts:\n{accounts}", PATH)


def folders_by_port(found):
    return {account.port: found.account_dir(account) for account in found.accounts}


def uncommented(text):
    return re.sub(r"(?m)^( *)# (?=\w+: )", r"\1", text)


def test_the_name_of_an_account_folder_is_a_stored_format(tmp_path):
    assert folders_by_port(on_ports(tmp_path, 993)) == {993: tmp_path / "me_h.example-811a294a"}
    assert folders_by_port(on_ports(tmp_path, 143)) == {143: tmp_path / "me_h.example-811a294a"}


def test_accounts_that_differ_in_port_alone_keep_their_own_lessons(tmp_path):
    folders = folders_by_port(on_ports(tmp_path, 1, 2))
    for folder in folders.values():
        folder.mkdir()
    assert folders_by_port(on_ports(tmp_path, 2, 1)) == folders
    assert folders_by_port(on_ports(tmp_path, 2)) == {2: folders[2]}


def test_accounts_are_selected_by_name_or_user():
    found = load_settings(EXAMPLE)
    assert found.select("WORK") == found.select("me") == found.accounts[1:2]
    with pytest.raises(MailfilterError, match="work"):
        found.select("play")


@pytest.mark.parametrize(
    ("path", "state"),
    [(PATH, "/xdg/mailfilter"), ("/etc/mailfilter/alice.yaml", "/var/lib/mailfilter/alice")],
)
def test_the_default_state_folder(monkeypatch, path, state):
    monkeypatch.setenv("XDG_STATE_HOME", "/xdg")
    assert parse_settings(new_config(NEW), Path(path)).state_dir == Path(state)


def test_the_state_folder_of_a_broken_config_is_found_but_never_guessed(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("accounts: [\nstate_dir: here  # remark\n")
    assert find_state_dir(config) == tmp_path / "here"
    config.write_text("{accounts: [, state_dir: here}")
    with pytest.raises(ConfigError):
        find_state_dir(config)


def test_the_example_loads_and_its_comments_show_the_defaults(monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    text = EXAMPLE.read_text()
    assert uncommented(text) != text
    assert parse_settings(uncommented(text), EXAMPLE) == load_settings(EXAMPLE)


def test_the_docs_have_every_key():
    docs = (ROOT / "docs" / "configuration.md").read_text()
    assert [key for keys in KEYS.values() for key in keys if not re.search(f"`{key}[`:]", docs)] == []


def test_the_comments_of_a_new_config_work_when_uncommented():
    assert parse_settings(uncommented(new_config(NEW)), PATH).accounts[0].watch_only


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("a0 #:!&*'\"\\-[{,é😀", min_size=1, max_size=8))
def test_a_written_secret_is_read_back(secret):
    oauth = {"provider": "google", "client_id": "x", "client_secret": secret}
    found = parse_settings(new_config({"host": "h.example", "user": "me", "oauth": oauth}), PATH)
    assert found.accounts[0].oauth.client_secret == secret


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE.read_text(),
        new_config(NEW | {"user": "first"}),
        "accounts:  # mine\r\n- host: h.example\r\n  user: a\r\n  password: x\r\n\r\n# why\r\nbudget: 1%\r\n",
        "accounts:\n    -   {host: h.example, user: a, password: x}\n...",
    ],
)
def test_adding_an_account_keeps_every_line(text):
    changed = with_account(text, NEW, PATH)
    before, after = parse_settings(text, PATH), parse_settings(changed, PATH)
    assert replace(after, accounts=after.accounts[:-1]) == before
    assert after.accounts[-1].user == "007"
    lines = iter(changed.splitlines())
    assert all(line in lines for line in text.splitlines())


def test_a_layout_that_cannot_be_added_to_is_named():
    with pytest.raises(ConfigError, match="each begin with"):
        with_account("accounts: [{host: h.example, user: a, password: x}]\n", NEW, PATH)
