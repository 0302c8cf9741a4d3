"""A config as people type it works, or gets a message with the line and the fix."""

import json
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailfilter.config import ConfigError, load_settings
from mailfilter.config.document import Problem
from mailfilter.config.load import KEYS, parse_settings
from mailfilter.config.values import sender_entry
from mailfilter.mail.syntax import read_mailboxes

PATH = Path("/nowhere/config.yaml")
HEAD = "accounts:\n  - host: imap.example.org\n    user: me@example.org\n"
CLEAN = HEAD + "    password: hunter2\n"


def parse(text):
    return parse_settings(text, PATH)


def complaint(text):
    with pytest.raises(ConfigError) as caught:
        parse(text)
    return str(caught.value)


def password_of(text):
    return parse(text).accounts[0].password


@pytest.mark.parametrize(
    "typed",
    ["123456", "007", "0x1F", "1e3", "1_000", "12:30", "yes", "No", "null", "~", "2024-01-01", "a#b",
     "a:b", "p w", "$HOME", "it's", "päßwörd", "a\\nb", "=", "<<"],
)  # fmt: skip
def test_a_password_is_the_text_that_was_typed(typed):
    assert password_of(f"{HEAD}    password: {typed}\n") == typed


@pytest.mark.parametrize(
    "typed",
    ["#hunter2", "hunter2 #x", "!hunter2", "&hunter2", "&hunter2 x", "*hunter2", "@hunter2", "%hunter2",
     "[hunter2]", "{hunter2}", "hunter2: x", '"hunter2\\n"', '"hunter2\\q"', "'hunter2", "'hunter2'x",
     "|hunter2", "- hunter2", "“hunter2”", "hunter2\n      more"],
)  # fmt: skip
def test_a_password_that_yaml_would_change_is_refused_and_not_shown(typed):
    message = complaint(f"{HEAD}    password: {typed}\n")
    assert "line 4" in message
    assert "single quotes" in message
    assert "hunter2" not in message


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text("ab0 #:!&*|>-?[]{},%@`\\~", min_size=1, max_size=6).filter(lambda text: text == text.strip()))
def test_no_unquoted_password_changes_silently_and_the_advice_works(typed):
    assert password_of(f"{HEAD}    password: '{typed}'\n") == typed
    try:
        assert password_of(f"{HEAD}    password: {typed}\n") == typed or "  # " in typed
    except ConfigError as error:
        assert "line 4" in str(error)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "  \n \n").encode(),
        textwrap.indent(CLEAN, "  ").encode(),
        f"---\n{CLEAN}...\n".encode(),
        CLEAN.replace("host: imap", "Host: IMAP").encode(),
        CLEAN.replace("  - ", "    ").encode(),
        (
            CLEAN + "    port: '993'\n    Security: SSL\n    mark-read: no\n    digest: off\n    folders:\n"
        ).encode(),
        json.dumps(
            {"accounts": [{"host": "imap.example.org", "user": "me@example.org", "password": "hunter2"}]},
            indent=2,
        ).encode(),
    ],
)
def test_other_ways_to_save_it_give_the_same_accounts(tmp_path, saved):
    (tmp_path / "config.yaml").write_bytes(saved)
    [account] = load_settings(tmp_path / "config.yaml").accounts
    assert account == parse(CLEAN).accounts[0]


@pytest.mark.parametrize("typed", ["1 in 2000", "1 in 2,000", "1/2000", "0.05%", "0,05 %", "0.0005", "5e-4"])
def test_spellings_of_the_budget(typed):
    assert parse(f"budget: {typed}\n{CLEAN}").budget == pytest.approx(0.0005)


def test_senders_are_normalised():
    typed = (
        "allow: ['Ann <Ann@Example.org>', '@shop.example', '*.bücher.example']\nblock: a.example, b.example\n"
    )
    found = parse(typed + CLEAN)
    assert found.allow == ("ann@example.org", "shop.example", "xn--bcher-kva.example")
    assert found.block == ("a.example", "b.example")


@pytest.mark.parametrize(
    "address",
    [
        "a@straße.example",
        "a@ΟΔΟΣ.example",
        "Änn@Bücher.example",
        "\u212aim@example.org",
        "a@भारत.example",
    ],
)
def test_an_entry_has_the_form_of_that_sender_and_of_no_other(address):
    [sender] = read_mailboxes(f"Someone <{address}>")
    assert sender_entry(address) == sender.address
    assert sender_entry(address.partition("@")[2]) == sender.address.partition("@")[2]


def test_a_sharp_s_is_not_two_letters():
    found = parse("allow: straße.example\n" + CLEAN.replace("imap.example.org", "straße.example"))
    assert (*found.allow, found.accounts[0].host) == ("xn--strae-oqa.example",) * 2


@pytest.mark.parametrize(
    "typed", ["", "com", "ｅxample.org", "a b@x.org", "*@*.org", "é x.org", "a\u200b.org", "é" * 70 + ".org"]
)
def test_what_is_no_entry(typed):
    assert sender_entry(typed) is None


def test_problems_are_values_too():
    with pytest.raises(ConfigError) as caught:
        parse(CLEAN + "    port: imaps\n")
    assert caught.value.problems == (Problem(5, "give a whole number from 1 to 65535.", "port"),)


def test_paths_start_at_home_or_beside_the_file(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    found = parse(f"state_dir: ~/state\n{HEAD}    password_file: secrets/pw\n")
    assert found.state_dir == Path("/home/me/state")
    assert found.accounts[0].password_file == Path("/nowhere/secrets/pw")


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        (HEAD + "    pasword: hunter2\n", 4, "Did you mean `password`?"),
        (HEAD + "    password_fiel: hunter2\n", 4, "Did you mean `password_file`?"),
        (HEAD + "    password:hunter2\n", 4, "a colon and a space"),
        (HEAD + "    password = hunter2\n    port: 1\n", 4, "a colon and a space"),
        (HEAD + "    password:\xa0hunter2\n", 4, "no-break space"),
        (HEAD + "    password_env: hunter2!\n", 4, "`password_env`: give a plain name"),
        (HEAD + "\tpassword: hunter2\n", 4, "tab"),
        (HEAD + "   password: hunter2\n", 4, "Indent"),
        (HEAD + "password: hunter2\n", 4, "indented under `accounts`"),
        (HEAD, 2, "has no password"),
        (CLEAN.replace("host", "server"), 2, "Did you mean `host`?"),
        (CLEAN.replace("    user: me@example.org\n", ""), 2, "`user`: this key is missing"),
        (CLEAN.replace("imap.example.org", "imap.example.org:993"), 2, "A port goes in `port`"),
        (CLEAN + "    port: imaps\n", 5, "`port`: give a whole number"),
        (CLEAN + "    port: 70000\n", 5, "from 1 to 65535"),
        (CLEAN + "    mark_read: maybe\n", 5, "true or false"),
        (CLEAN + "    security: none\n", 5, "in the clear"),
        (CLEAN + "    password_env: X\n", 5, "Keep only one"),
        (CLEAN + "    host: other.example.org\n", 5, "already set on line 2"),
        (CLEAN + "    ca_file: gone.pem\n", 5, "/nowhere/gone.pem"),
        (CLEAN + "    junk: Spam\n", 5, "indented under `folders`"),
        (CLEAN + "    folders:\n      junk: inbox\n", 6, "already the inbox"),
        (CLEAN + "    budget: 1%\n", 5, "at the top level"),
        (CLEAN + "budget: 1000\n", 5, "`1 in 1000`"),
        (CLEAN + "settle_hours: 2 days\n", 5, "no unit"),
        (CLEAN + "allow:\n  - a.example\n  - '*'\n", 7, "no wildcards"),
        (CLEAN + CLEAN.removeprefix("accounts:\n"), 5, "listed twice"),
        (HEAD + "    oauth: {client_id: x, token_url: 'http://example.org/'}\n", 4, "https://"),
        (CLEAN + "---\nbudget: 1%\n", 5, "`---`"),
        ("accounts: {host: h.example, user: a, password: a,hunter2}", 1, "single quotes"),
        ("a: &a [*a]", 1, "nested"),
        (f"```yaml\n{CLEAN}```\n", 1, "```"),
        ("", 1, "mailfilter setup"),
        ("accounts: " + "[" * 5000, 1, "nested"),
    ],
)
def test_a_mistake_names_its_line_and_the_fix(text, line, advice):
    message = complaint(text)
    assert message.startswith(f"{PATH}, line {line}: ")
    assert advice in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (None, "mailfilter setup"),
        (b"# x\n# \xe9\n", "line 2: this is not UTF-8"),
        (b"#" * 2**21, "over 1 MiB"),
    ],
    ids=["missing", "latin-1", "huge"],
)
def test_a_file_that_cannot_be_read(tmp_path, content, advice):
    if content:
        (tmp_path / "config.yaml").write_bytes(content)
    with pytest.raises(ConfigError, match=advice):
        load_settings(tmp_path / "config.yaml")


def test_accounts_can_share_keys_through_an_anchor():
    text = "accounts:\n  - &first {host: h.example, user: a, password: x}\n  - <<: *first\n    user: b\n"
    assert [(one.host, one.user) for one in parse(text).accounts] == [("h.example", "a"), ("h.example", "b")]


def test_settings_never_show_a_password():
    assert "hunter2" not in repr(parse(CLEAN))


@pytest.mark.parametrize(
    ("extra", "expected"),
    [("", ("tls", 993)), ("    port: 143\n", ("tls", 143)), ("    security: STARTTLS\n", ("starttls", 143))],
)
def test_the_default_security_and_port(extra, expected):
    [account] = parse(CLEAN + extra).accounts
    assert (account.security, account.port) == expected


@pytest.mark.parametrize("value", ["x", "nan", "''", "[]", "[a, [b]]", "{a: b}", "[{a: b}]", '"\\0"'])
def test_every_key_is_known_and_bears_any_kind_of_value(value):
    starts = {"": "", "accounts": "    ", "folders": "    folders:\n      ", "oauth": "    oauth:\n      "}
    for section, keys in KEYS.items():
        for key in keys:
            try:
                assert parse(f"{CLEAN}{starts[section]}{key}: {value}\n").accounts
            except ConfigError as error:
                assert f"`{key}` does not belong" not in str(error)
                assert f"unknown key `{key}`" not in str(error)
                assert "not a valid value" not in str(error)
