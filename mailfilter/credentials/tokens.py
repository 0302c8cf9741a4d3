"""Keep an account's OAuth tokens: private, never half written, and refreshed by one process at a time."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mailfilter.config import Account
from mailfilter.credentials.oauth import Authority, Grant
from mailfilter.errors import CredentialError
from mailfilter.files import locked, make_private_folder, replacing, write_whole

TOKEN_FILE = "oauth.json"
# Microsoft ends a session when its token does, so a login wants a young token. A short reuse still
# spares the server a request for each reconnection in a burst.
REUSE_SECONDS = 300
ROOM_BYTES = 16 * 1024


@dataclass(frozen=True, slots=True)
class SavedTokens:
    """The token file. A stored format."""

    client_id: str
    token_url: str
    refresh_token: str = field(repr=False)
    access_token: str = field(repr=False)
    obtained: float
    lifetime: float


def access_token(account: Account, account_dir: Path) -> str:
    """The saved token while it is young, or else a new one."""
    authority = Authority.of(account)
    path = account_dir / TOKEN_FILE
    if not path.exists():
        raise CredentialError(f"{account.name} is not signed in. To sign in, run mailfilter login.")
    # A rotating refresh token works once: whoever waits here must read the file after the lock is theirs.
    with _locked(account_dir):
        saved = _read(path, authority)
        age = time.time() - saved.obtained
        if 0 <= age < min(REUSE_SECONDS, saved.lifetime / 2):
            return saved.access_token
        with replacing(path) as file:
            # A full disk must show now, while the old refresh token is still good.
            file.write(b" " * ROOM_BYTES)
            file.flush()
            file.seek(0)
            grant = authority.refresh(saved.refresh_token)
            file.write(_encode(authority, grant))
            file.truncate()
        return grant.access_token


def save_grant(authority: Authority, grant: Grant, account_dir: Path) -> None:
    if not grant.refresh_token:
        raise CredentialError(
            "The authorization server gave no refresh token, so the sign-in would soon end. "
            "Add offline_access to `scope` under `oauth`, and run mailfilter login."
        )
    make_private_folder(account_dir.parent)
    make_private_folder(account_dir)
    with _locked(account_dir):
        write_whole(account_dir / TOKEN_FILE, _encode(authority, grant))


@contextmanager
def _locked(account_dir: Path) -> Iterator[None]:
    try:
        with locked(account_dir / "oauth.lock"):
            yield
    except OSError as error:
        raise CredentialError(
            f"Cannot keep the tokens in {account_dir}: {error.strerror}. Check its space and its owner.",
            temporary=True,
        ) from None


def _encode(authority: Authority, grant: Grant) -> bytes:
    saved = SavedTokens(authority.client_id, authority.token_url, obtained=time.time(), **asdict(grant))
    return json.dumps(asdict(saved), indent=2).encode()


def _read(path: Path, authority: Authority) -> SavedTokens:
    try:
        saved = SavedTokens(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise CredentialError(f"{path} is damaged. To sign in again, run mailfilter login.") from None
    if (saved.client_id, saved.token_url) != (authority.client_id, authority.token_url):
        raise CredentialError("The `oauth` keys have changed. To sign in again, run mailfilter login.")
    return saved
