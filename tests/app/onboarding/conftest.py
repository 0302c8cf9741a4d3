"""A home folder and a systemctl of the test's own, and no way off this machine."""

import os
import socket

import keyring
import pytest
from click.testing import CliRunner

from mailfilter.app.setup.system_language import LOCALE_VARIABLES
from mailfilter.cli.main import mailfilter
from tests.credentials.authority import AuthorizationServer
from tests.support.owner import process_state_kept
from tests.support.servers import HOST, Dovecot

SYSTEMCTL = """#!/bin/sh
echo "$*" >> "$0.calls"
if grep -qx -e "$2" -e everything "$0.fails"; then echo "$2 did not work" >&2; exit 1; fi
"""


class Systemctl:
    """Records its calls. It starts out as on a machine where systemd cannot be reached."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, script in {"systemctl": SYSTEMCTL, "loginctl": "#!/bin/sh\necho no\n"}.items():
            (folder / name).write_text(script)
            (folder / name).chmod(0o755)
        self.fail("everything")

    def fail(self, *verbs):
        (self.folder / "systemctl.fails").write_text("\n".join(verbs))

    def calls(self):
        return (self.folder / "systemctl.calls").read_text().splitlines()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "MAILFILTER_CONFIG", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for name in LOCALE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def systemctl(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return Systemctl(tmp_path / "bin")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host in (HOST, "localhost")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def owner(new_owner, dovecot):
    """One for whom no pass has been made."""
    return new_owner(dovecot)


@pytest.fixture
def cli():
    def run(*arguments, input=None, exit_code=0):
        with process_state_kept():
            result = CliRunner().invoke(mailfilter, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


@pytest.fixture
def stored_passwords(monkeypatch):
    stored = {}

    class InMemory(keyring.backend.KeyringBackend):
        priority = 0

        def get_password(self, service, name):
            return stored.get((service, name))

        def set_password(self, service, name, password):
            stored[service, name] = password

    monkeypatch.setattr(keyring.core, "_keyring_backend", InMemory())
    return stored


@pytest.fixture(scope="session")
def oauth_servers():
    with AuthorizationServer() as authority, Dovecot(oauth_url=f"{authority.url}/introspect") as dovecot:
        yield authority, dovecot


@pytest.fixture
def oauth_owner(oauth_servers, new_owner):
    authority, dovecot = oauth_servers
    owner = new_owner(dovecot)
    authority.reset(owner.user)
    owner.authority = authority
    owner.configure(account={"password": None, "oauth": authority.keys("device")})
    return owner
