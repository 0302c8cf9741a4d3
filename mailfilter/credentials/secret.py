"""Fetch an account's password or access token from wherever its config says, afresh for each login."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mailfilter.children import program
from mailfilter.config import Account
from mailfilter.config.document import decode
from mailfilter.errors import CredentialError

COMMAND_SECONDS = 60
SECRET_LIMIT = 64 * 1024
KEYRING_SERVICE = "mailfilter"


@dataclass(frozen=True, slots=True)
class Credential:
    kind: Literal["password", "oauth"]
    secret: str = field(repr=False)


def obtain(account: Account, account_dir: Path) -> Credential:
    if account.oauth:
        from mailfilter.credentials.tokens import access_token  # most daemons never need an HTTP client

        return Credential("oauth", access_token(account, account_dir))
    return Credential("password", _password(account))


def _password(account: Account) -> str:
    if account.password:
        return account.password
    if account.password_file:
        return read_secret(account.password_file, "password_file")
    if account.password_command:
        return _from_command(account.password_command)
    if account.password_env:
        return _from_environment(account.password_env)
    if account.password_credential:
        return _from_systemd(account.password_credential)
    return _from_keyring(account)


def _from_environment(variable: str) -> str:
    value = os.environb.get(variable.encode())
    if not value:
        # Not named: people put the password itself here by mistake.
        raise CredentialError(
            "The variable that password_env names is not set. Export it, or use password_file: "
            "a service does not see your shell's variables."
        )
    return _first_line(value, "The variable that password_env names")


def _from_systemd(name: str) -> str:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    if not folder:
        raise CredentialError(
            "password_credential works only under systemd. Add LoadCredential=NAME:/path/to/file to the "
            "unit. In a shell, set CREDENTIALS_DIRECTORY to a folder that holds the file NAME."
        )
    return read_secret(Path(folder, name), "password_credential")


def read_secret(path: Path, key: str) -> str:
    """The first line of a file. Errors call it by the config's `key`."""
    try:
        with path.open("rb") as file:
            return _first_line(file.read(SECRET_LIMIT), f"The {key} {path}")
    except FileNotFoundError:
        # Only the folder is named: people put the password itself here by mistake.
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        raise CredentialError(f"The {key} names no file under {folder}. Correct the path.") from None
    except OSError as error:
        raise CredentialError(f"Cannot read the {key} {path}: {error.strerror}. Correct that.") from None


def _first_line(data: bytes, source: str) -> str:
    """Editors add a line end, and `pass` prints notes below the password. Spaces are kept."""
    try:
        text = decode(data)
    except UnicodeDecodeError:
        raise CredentialError(f"{source} is not UTF-8 text. Save the password as UTF-8.") from None
    line, _, _ = text.lstrip("\r\n").partition("\n")
    secret = line.removesuffix("\r")
    if not secret:
        raise CredentialError(f"{source} is empty. The password should be its first line.")
    return secret


def _from_command(command: str) -> str:
    # What it writes to stderr could hold the secret, so none of that reaches our log.
    try:
        with program(command, stdout=subprocess.PIPE) as process:
            output, _ = process.communicate(timeout=COMMAND_SECONDS)
    except subprocess.TimeoutExpired:
        raise CredentialError(
            f"The password_command gave no answer in {COMMAND_SECONDS} s. It must not ask questions: "
            "unlock the password store first.",
            temporary=True,
        ) from None
    if process.returncode:
        has_run = process.returncode not in (126, 127)  # the shell's "cannot execute" and "not found"
        remedy = "Run it in a shell to see why." if has_run else "Give the program's whole path."
        raise CredentialError(
            f"The password_command failed with status {process.returncode}. {remedy}",
            temporary=has_run,  # a store that is locked at boot opens when its owner logs in
        )
    return _first_line(output, "The output of password_command")


@contextlib.contextmanager
def _keyring() -> Iterator[Any]:
    import keyring.backends.fail

    try:
        # The library looks for a keyring only once, and a desktop's starts at login, perhaps after us.
        if isinstance(keyring.get_keyring(), keyring.backends.fail.Keyring):
            with contextlib.suppress(KeyError):  # it has not looked yet
                keyring.backend.get_all_keyring.reset()
            keyring.core.init_backend()
        yield keyring.get_keyring()
    except Exception as error:  # each back end raises its own kinds
        raise CredentialError(
            f"The system keyring is locked or absent ({type(error).__name__}). "
            "Unlock it, or use password_file.",
            temporary=True,
        ) from None


def _from_keyring(account: Account) -> str:
    with _keyring() as keyring:
        if password := keyring.get_password(KEYRING_SERVICE, _keyring_name(account)):
            return str(password)
    raise CredentialError(f"The keyring has no password for {account.user}. Run mailfilter login.")


def store_in_keyring(account: Account, password: str) -> None:
    with _keyring() as keyring:
        keyring.set_password(KEYRING_SERVICE, _keyring_name(account), password)


def _keyring_name(account: Account) -> str:
    return f"{account.user}/{account.host}"
