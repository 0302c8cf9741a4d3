"""`setup` and `login` for a Microsoft mailbox, against an imitation of its sign-in and Dovecot's XOAUTH2."""

import imaplib
import os
import pty
import webbrowser

import pytest

from mailfilter.app.setup.microsoft import tenant_of
from mailfilter.config import load_settings
from mailfilter.credentials import oauth
from mailfilter.credentials.refusals import REFUSALS
from mailfilter.imap.errors import translated
from mailfilter.imap.session import Session
from tests.credentials.authority import CLIENT_ID, USER_CODE
from tests.credentials.microsoft import FIRM, Microsoft, refusal
from tests.support.servers import HOST, Dovecot

CONSENT = f"https://login.microsoftonline.com/{FIRM}/v2.0/adminconsent?client_id={CLIENT_ID}&scope=mail"


@pytest.fixture(scope="module")
def servers():
    with Microsoft() as microsoft, Dovecot(oauth_url=f"{microsoft.url}/introspect") as dovecot:
        yield microsoft, dovecot


@pytest.fixture
def microsoft(servers, monkeypatch):
    microsoft = servers[0]
    microsoft.reset(f"me@{FIRM}")
    monkeypatch.setitem(oauth.PRESETS, "microsoft", microsoft.preset())
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(webbrowser, "open", microsoft.browse)
    return microsoft


@pytest.fixture
def config(home):
    return home / ".config/mailfilter/config.yaml"


@pytest.fixture
def typed():
    """Standard input that is a real terminal, on which these lines were typed."""
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal, "rb") as stdin:

        def type_in(*lines):
            keys.write("".join(f"{line}\n" for line in lines).encode())
            return stdin

        yield type_in


@pytest.fixture
def set_up(cli, servers, microsoft):
    def run(*flags, address=f"me@{FIRM}", client_id=CLIENT_ID, **options):
        microsoft.user = address
        server = ["--host", HOST, "--port", servers[1].port, "--ca-file", servers[1].ca_file]
        account = ["--address", address, "--provider", "microsoft"]
        account += ["--client-id", client_id] if client_id else []
        return cli("setup", *account, *server, "--yes", "--no-backtest", "--no-service", *flags, **options)

    return run


def tenant_in(config):
    return load_settings(config).accounts[0].oauth.tenant


@pytest.mark.parametrize(
    ("address", "tenant"),
    [
        ("Me@Outlook.COM", "consumers"),
        ("me@hotmail.co.th", "consumers"),
        ("me@live.com.my", "consumers"),
        ("me@outlook.sk", "consumers"),
        ("me@msn.com", "consumers"),
        ("me@live.firm.de", "live.firm.de"),
        ("me@outlook.example", "outlook.example"),
        ("me@firm.onmicrosoft.com", "firm.onmicrosoft.com"),
        ("me@bücher.example", "xn--bcher-kva.example"),
        ("me@a/b", "organizations"),
        ("me", "organizations"),
    ],
)
def test_the_tenant_of_an_address(address, tenant):
    assert tenant_of(address) == tenant


@pytest.mark.parametrize(
    ("address", "audience", "flags", "tenant"),
    [
        ("me@hotmail.fr", "personal", [], "consumers"),
        (f"me@{FIRM}", "firm", [], FIRM),
        ("me@family.example", "both", [], "consumers"),
        (f"me@{FIRM}", "personal", [], "consumers"),
        ("me@hotmail.fr", "both", ["--tenant", "common"], "common"),
    ],
)
def test_setup_finds_the_tenant(set_up, microsoft, config, address, audience, flags, tenant):
    microsoft.audience = audience
    set_up(*flags, address=address)
    assert tenant_in(config) == microsoft.tenants[-1] == tenant


def test_a_config_without_a_tenant_keeps_common(set_up, microsoft, config, cli):
    set_up()
    config.write_text("".join(line for line in config.read_text().splitlines(True) if "tenant:" not in line))
    cli("login")
    assert microsoft.tenants[-1] == "common"
    microsoft.audience = "firm"
    assert "Directory (tenant) ID" in cli("login", exit_code=1)


def test_without_a_client_id_setup_says_how_to_get_one(set_up):
    output = set_up(address="me@outlook.com", client_id=None, input=f"{CLIENT_ID}\n")
    for step in ("payment card", "New registration", "http://localhost", "public client flows", "Logged in"):
        assert step in output


@pytest.mark.parametrize(
    ("state", "flags", "options", "step"),
    [
        ({}, [], {"client_id": "mistyped"}, 'Check that --client-id is the "Application (client) ID"'),
        ({}, ["--tenant", "wröng.example"], {}, "set --tenant to consumers"),
        ({"audience": "firm"}, [], {"address": "me@live.de"}, "not open to personal accounts"),
        ({"audience": "personal"}, ["--tenant", FIRM], {}, "only for personal accounts"),
        ({"is_public": False}, [], {}, 'turn on "Allow public client flows"'),
        ({"blocks_codes": True}, ["--flow", "device"], {}, "run mailfilter setup --flow browser"),
        ({"next_answers": [refusal("invalid_grant", 90094)]}, [], {}, CONSENT),
        ({"next_answers": [refusal("invalid_grant", 50020)]}, [], {}, "private browser window"),
        ({"next_answers": [refusal("authorization_declined", 70000)]}, [], {}, "not given access"),
        ({"next_answers": [refusal("expired_token", 70019)]}, [], {}, "not finished in time"),
    ],
)
def test_a_refusal_in_setup_names_the_next_step(set_up, microsoft, config, state, flags, options, step):
    vars(microsoft).update(state)
    output = set_up(*flags, **options, exit_code=1)
    assert step in output and "AADSTS" in output
    assert "mailfilter login" not in output and "Trace ID" not in output and "`" not in output
    assert not config.exists()


def test_a_blocked_code_leads_to_the_browser(set_up, microsoft, cli, typed):
    microsoft.blocks_codes = True
    assert "Try the browser" in set_up(input=typed())
    output = cli("login", input=typed(""))
    assert USER_CODE in output and "Try the browser" in output and "is signed in" in output

    microsoft.redirects_with = refusal("access_denied", 53003)
    assert "send your administrator" in cli("login", input=typed(""), exit_code=1)


def test_the_browser_is_a_choice_on_a_terminal(set_up, cli, typed):
    set_up()
    output = cli("login", input=typed("browser"))
    assert "is signed in" in output and USER_CODE not in output


def test_refusals_that_the_browser_brings_back(set_up, microsoft, typed):
    microsoft.redirects_with = refusal("access_denied", 65004, "No {client_id} \x1b[2J")
    output = set_up("--flow", "browser", input=typed(), exit_code=1)
    assert CONSENT in output and "No {client_id} ?[2J" in output
    assert "administrator" not in set_up(
        "--flow", "browser", address="me@msn.com", input=typed(), exit_code=1
    )


@pytest.mark.parametrize(
    ("flow", "page", "step"),
    [
        ("browser", "AADSTS50011: hunter2 does not match", "add the redirect address http://localhost"),
        ("browser", "The input parameter 'redirect_uri' is not valid.", "add the redirect address"),
        ("device", "Need admin approval", CONSENT),
        ("device", "Error Code: 53003", "--flow browser"),
    ],
)
def test_a_refusal_that_only_the_page_shows(set_up, monkeypatch, typed, flow, page, step):
    monkeypatch.delenv("DISPLAY")
    output = set_up("--flow", flow, input=typed("what now?", page), exit_code=1)
    assert step in output and "hunter2" not in output


def test_a_refused_refresh_names_the_next_step(set_up, microsoft, cli):
    microsoft.lifetime = 0
    set_up()
    steps = {700082: "has expired", 530036: "login --flow browser", 65001: CONSENT, 1234567: "has expired"}
    for number, step in steps.items():
        echo = " ".join(microsoft.refresh_tokens)
        microsoft.next_answers = [refusal("invalid_grant", number, echo)] * 3
        output = cli("run", "--once", exit_code=1)
        assert step in output and "refresh-" not in output


def test_a_token_that_opens_no_mailbox_is_not_kept(set_up, microsoft, cli, home, monkeypatch):
    set_up()
    [tokens] = home.rglob("oauth.json")
    good = tokens.read_bytes()
    microsoft.user = f"someone-else@{FIRM}"
    assert "signed in as someone else" in cli("login", exit_code=1)

    def not_connected(_session):
        with translated(HOST, "list the folders"):
            raise imaplib.IMAP4.error("User is authenticated but not connected.")

    microsoft.user = f"me@{FIRM}"
    monkeypatch.setattr(Session, "list_folders", not_connected)
    assert "Forwarding and IMAP" in cli("login", exit_code=1)
    assert tokens.read_bytes() == good


def test_no_number_has_two_meanings():
    numbers = [number for one in REFUSALS for number in one.numbers]
    assert len(numbers) == len(set(numbers))
