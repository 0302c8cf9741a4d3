"""Signing in and refreshing, against an authorization server on loopback."""

import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml

from mailfilter.config import load_settings
from mailfilter.credentials import flows
from mailfilter.credentials.flows import BrowserFlow, DeviceFlow
from mailfilter.credentials.oauth import Authority, Grant
from mailfilter.credentials.secret import obtain
from mailfilter.credentials.tokens import TOKEN_FILE, save_grant
from mailfilter.errors import CredentialError
from tests.credentials.authority import CLIENT_SECRET, USER_CODE, AuthorizationServer, visit

OBTAIN = """
import pathlib, resource, sys
from mailfilter.config import load_settings
from mailfilter.credentials.secret import obtain
import mailfilter.credentials.tokens
settings = load_settings(pathlib.Path(sys.argv[1]))
[account] = settings.accounts
{before}
for _ in range(5):
    obtain(account, settings.account_dir(account))
"""


class Client:
    def __init__(self, folder, oauth):
        self.config = folder / "config.yaml"
        account = {"host": "h.example", "user": "me", "oauth": oauth}
        self.config.write_text(yaml.safe_dump({"state_dir": "state", "accounts": [account]}))
        settings = load_settings(self.config)
        [self.account] = settings.accounts
        self.folder, self.authority = settings.account_dir(self.account), Authority.of(self.account)

    def sign_in(self):
        save_grant(self.authority, DeviceFlow(self.authority).wait(), self.folder)

    def token(self):
        return obtain(self.account, self.folder).secret

    def process(self, before=""):
        command = [sys.executable, "-B", "-c", OBTAIN.format(before=before), self.config]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )


@pytest.fixture
def server():
    with AuthorizationServer() as server:
        yield server


@pytest.fixture
def client(server, tmp_path):
    return Client(tmp_path, server.keys("device"))


@pytest.fixture
def expired(server, client):
    """A client that is signed in, and must refresh for each login."""
    server.lifetime = 0
    client.sign_in()
    return client


def test_the_device_flow_waits_and_slows_down(server, client, monkeypatch):
    monkeypatch.setattr(flows, "SLOW_DOWN_SECONDS", 0.05)
    server.next_answers = [
        (400, {"error": "authorization_pending"}),
        (400, {"error": "slow_down"}),
        (502, b""),
    ]
    flow = DeviceFlow(client.authority)
    assert flow.user_code == USER_CODE
    assert flow.wait().access_token in server.access_tokens
    assert flow.interval == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("error", "said"), [("expired_token", "in time"), ("access_denied", "access_denied")]
)
def test_a_device_flow_that_is_not_completed(server, client, error, said):
    server.next_answers = [(400, {"error": error})]
    with pytest.raises(CredentialError, match=said):
        client.sign_in()


def test_the_browser_flow_takes_only_the_answer_to_its_own_request(server, tmp_path, capfd):
    client = Client(tmp_path, server.keys("browser") | {"provider": "google"})
    with BrowserFlow(client.authority, "me") as flow:
        asked = dict(parse_qsl(urlsplit(flow.url).query))
        assert (asked["access_type"], asked["login_hint"]) == ("offline", "me")
        assert CLIENT_SECRET not in flow.url
        assert visit(f"{flow.redirect_uri}favicon.ico") == 404
        assert visit(f"{flow.redirect_uri}?state=earlier&code=x") == 404
        assert flow.wait(0) is None
        assert visit(server.consent(flow.url)) == 200
        assert flow.wait(5).refresh_token in server.refresh_tokens
    assert capfd.readouterr() == ("", "")


def test_consent_that_is_denied(server, tmp_path):
    with BrowserFlow(Client(tmp_path, server.keys("browser")).authority, "me") as flow:
        visit(f"{flow.redirect_uri}?state={flow.state}&error=access_denied")
        with pytest.raises(CredentialError, match="access_denied"):
            flow.wait(5)


def test_a_young_token_is_reused(server, client):
    client.sign_in()
    assert client.token() == client.token()
    assert len(server.requests) == 1


@pytest.mark.parametrize("rotates", [True, False])
def test_tokens_refresh_and_stay_private(server, expired, rotates):
    server.rotates = rotates
    tokens = {expired.token() for _ in range(3)}
    assert len(tokens & server.access_tokens.keys()) == 3
    files = [expired.folder.parent, expired.folder, *expired.folder.iterdir()]
    assert [file for file in files if file.stat().st_mode & 0o077] == []


def test_two_processes_never_spend_one_refresh_token_twice(server, expired):
    server.delay = 0.02
    processes = [expired.process("print(flush=True); input()") for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"go\n")
        process.stdin.flush()
    assert [process.communicate()[1] for process in processes] == [b"", b""]
    assert len({form["refresh_token"] for form in server.requests[1:]}) == 10


def test_a_full_disk_does_not_spend_the_refresh_token(server, expired):
    process = expired.process("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert b"Cannot keep the tokens" in process.communicate()[1]
    assert expired.token() in server.access_tokens


def test_a_revoked_grant_says_to_log_in_and_shows_no_secret(server, expired):
    server.refresh_tokens.clear()
    with pytest.raises(CredentialError, match="run mailfilter login") as caught:
        expired.token()
    assert not caught.value.temporary
    assert "refresh-" not in str(caught.value) and CLIENT_SECRET not in str(caught.value)


@pytest.mark.parametrize(
    "answer",
    [
        (503, b"<html>"),
        (200, b"<html>Hotel Wi-Fi"),
        (200, {}),
        (429, {"error": "x"}),
        (400, {"error": "server_error"}),
    ],
)
def test_an_outage_is_temporary_and_loses_nothing(server, expired, answer):
    server.next_answers = [answer]
    with pytest.raises(CredentialError) as caught:
        expired.token()
    assert caught.value.temporary
    assert expired.token() in server.access_tokens


def test_a_missing_or_damaged_token_file(client):
    with pytest.raises(CredentialError, match=r"not signed in.*run mailfilter login"):
        client.token()
    client.sign_in()
    (client.folder / TOKEN_FILE).write_text("{")
    with pytest.raises(CredentialError, match=r"damaged.*run mailfilter login"):
        client.token()


def test_a_token_goes_only_to_the_server_that_gave_it(server, expired, tmp_path):
    with AuthorizationServer() as other:
        with pytest.raises(CredentialError, match="keys have changed"):
            Client(tmp_path, other.keys("device")).token()
        assert other.requests == []


def test_a_grant_that_cannot_be_refreshed_is_not_kept(client):
    with pytest.raises(CredentialError, match="offline_access"):
        save_grant(client.authority, Grant("access", "", 3600), client.folder)


def test_presets_and_own_endpoints(server, tmp_path):
    microsoft = Client(tmp_path, {"provider": "Microsoft", "client_id": "x", "tenant": "t.example"}).authority
    assert microsoft.device_url == "https://login.microsoftonline.com/t.example/oauth2/v2.0/devicecode"
    assert Client(tmp_path, {"provider": "google", "client_id": "x"}).authority.device_url is None
    assert Client(tmp_path, server.keys("browser") | {"provider": "microsoft"}).authority.device_url is None
