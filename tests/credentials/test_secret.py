"""A password from each source, and errors that name the fix but never the secret."""

import keyring
import keyring.backends.null
import pytest
import yaml

from mailfilter.config.load import parse_settings
from mailfilter.credentials import secret
from mailfilter.credentials.secret import obtain
from mailfilter.errors import CredentialError


@pytest.fixture
def fetch(tmp_path):
    def fetch(**source):
        text = yaml.safe_dump({"accounts": [{"host": "h.example", "user": "me"} | source]})
        return obtain(parse_settings(text, tmp_path / "config.yaml").accounts[0], tmp_path)

    return fetch


@pytest.mark.parametrize(
    "saved",
    [
        b" 0p\xc3\xa4ss ",
        b" 0p\xc3\xa4ss \nnotes\n",
        " 0päss \r\n".encode("utf-8-sig"),
        " 0päss \r\n".encode("utf-16"),
    ],
)
def test_a_file_gives_its_first_line(fetch, tmp_path, saved):
    (tmp_path / "pw").write_bytes(saved)
    assert fetch(password_file="pw").secret == " 0päss "


@pytest.mark.parametrize("command", ["cat 'my pw' | tr a-z A-Z", ["sed", "s/.*/HUNTER2/", "my pw"]])
def test_a_command_runs_beside_the_config(fetch, tmp_path, command):
    (tmp_path / "my pw").write_text("hunter2\nurl: x\n")
    assert fetch(password_command=command).secret == "HUNTER2"


def test_the_environment(fetch, monkeypatch):
    monkeypatch.setenv("MAIL_PW", "hunter2")
    credential = fetch(password_env="MAIL_PW")
    assert (credential.kind, credential.secret) == ("password", "hunter2")
    assert "hunter2" not in repr(credential)


def test_a_systemd_credential(fetch, monkeypatch, tmp_path):
    (tmp_path / "imap").write_text("hunter2\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert fetch(password_credential="imap").secret == "hunter2"


@pytest.mark.parametrize(
    ("source", "advice", "temporary"),
    [
        ({"password_file": "hunter2"}, "names no file", False),
        ({"password_file": "/dev/null"}, "is empty", False),
        ({"password_file": "."}, "Is a directory", False),
        ({"password_env": "hunter2"}, "is not set", False),
        ({"password_credential": "hunter2"}, "LoadCredential", False),
        ({"password_command": "hunter2"}, "whole path", False),
        ({"password_command": "echo hunter2; echo hunter2 >&2; exit 3"}, "status 3", True),
        ({"password_keyring": True}, "locked or absent", True),
    ],
)
def test_a_source_that_fails(fetch, monkeypatch, capfd, source, advice, temporary):
    monkeypatch.delenv("CREDENTIALS_DIRECTORY", raising=False)
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    with pytest.raises(CredentialError, match=advice) as caught:
        fetch(**source)
    assert caught.value.temporary == temporary
    assert "hunter2" not in str(caught.value) + "".join(capfd.readouterr())


def test_a_keyring_that_starts_after_us_is_found(fetch, monkeypatch, tmp_path):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    monkeypatch.setattr(keyring.backend.get_all_keyring, "saved_result", [], raising=False)
    is_running = False

    class Desktop(keyring.backends.null.Keyring):
        priority = 5

        def get_password(self, service, name):
            return "hunter2"

    viable = [Desktop]
    monkeypatch.setattr(keyring.backend.KeyringBackend, "get_viable_backends", lambda: viable * is_running)
    with pytest.raises(CredentialError, match="absent"):
        fetch(password_keyring=True)
    is_running = True
    assert fetch(password_keyring=True).secret == "hunter2"


def test_a_command_that_hangs_is_ended(fetch, monkeypatch):
    monkeypatch.setattr(secret, "COMMAND_SECONDS", 0.1)
    with pytest.raises(CredentialError, match="no answer"):
        fetch(password_command="sleep 600 | cat")
