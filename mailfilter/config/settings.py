"""Every config key and its default. docs/configuration.md describes them."""

import hashlib
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from mailfilter.errors import MailfilterError
from mailfilter.language import ENGLISH, Language


@dataclass(frozen=True, kw_only=True)
class Folders:
    junk: str | None = None
    trash: str | None = None
    sent: str | None = None
    archive: str | None = None
    unsure: str | None = None
    train_spam: str | None = None
    train_ham: str | None = None
    block: str | None = None
    allow: str | None = None
    later: str | None = None
    watch: tuple[str, ...] = ()
    filing: tuple[str, ...] = ()

    def named(self) -> list[tuple[str, str]]:
        """Each folder's key and name."""
        named = []
        for key, value in vars(self).items():
            if isinstance(value, str):
                named.append((key, value))
            elif value:
                named += [(key, name) for name in dict.fromkeys(value)]
        return named


@dataclass(frozen=True, kw_only=True)
class OAuth:
    provider: Literal["google", "microsoft"] | None = None
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    tenant: str = "common"
    token_url: str | None = None
    authorization_url: str | None = None
    device_url: str | None = None
    scope: str | None = None


@dataclass(frozen=True, kw_only=True)
class Account:
    host: str
    user: str
    name: str
    security: Literal["tls", "starttls", "none"] = "tls"
    port: int
    ca_file: Path | None = None
    password: str | None = field(default=None, repr=False)
    password_file: Path | None = None
    password_command: str | None = field(default=None, repr=False)
    password_env: str | None = None
    password_credential: str | None = None
    password_keyring: bool = False
    oauth: OAuth | None = None
    folders: Folders = field(default_factory=Folders)
    mark_read: bool = False
    watch_only: bool = False
    rescue: bool = True
    digest: Literal["off", "daily", "weekly"] = "off"  # but weekly where a carer is named
    language: Language | None = None  # see Settings.language_of
    looked_after_by: str | None = None  # once loaded, exactly the carer's `name`
    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    authserv_id: str | None = None

    @property
    def mailbox(self) -> tuple[str, str, int]:
        """What no two accounts may share."""
        return self.user.lower(), self.host, self.port


def accounts_called(name: str, accounts: tuple[Account, ...]) -> tuple[Account, ...]:
    """Those of that name, or else those of that user, in any case."""
    by_name = tuple(account for account in accounts if account.name.lower() == name.lower())
    by_user = tuple(account for account in accounts if account.user.lower() == name.lower())
    return by_name or by_user


@dataclass(frozen=True, kw_only=True)
class Settings:
    path: Path  # of the config; not a key in it
    state_dir: Path
    settle_hours: float = 48
    starter: Path | Literal["shipped", "none"] = "shipped"
    budget: float = 0.001
    poll_seconds: float = 60
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    alert_command: str | None = field(default=None, repr=False)
    household: bool = False
    language: Language = ENGLISH
    accounts: tuple[Account, ...]

    def carer_of(self, account: Account) -> Account | None:
        return next((carer for carer in self.accounts if carer.name == account.looked_after_by), None)

    def wards_of(self, carer: Account) -> list[Account]:
        return [ward for ward in self.accounts if ward.looked_after_by == carer.name]

    def language_of(self, account: Account) -> Language:
        return account.language or self.language

    def select(self, name: str | None) -> tuple[Account, ...]:
        """The accounts that `--account` means: all of them, or those of that name or else that user."""
        if name is None:
            return self.accounts
        if selected := accounts_called(name, self.accounts):
            return selected
        names = ", ".join(account.name for account in self.accounts)
        raise MailfilterError(f"{self.path} has no account called {name}. It has: {names}.")

    def account_dir(self, account: Account) -> Path:
        """Where an account's lessons live. Changing its name or port keeps them. A stored format."""
        # Only where ports alone tell accounts apart does a folder's name hold one. Whoever has such a
        # folder keeps it, so that reordering or removing accounts hands no one another's lessons.
        user, host, port = account.mailbox
        if port == self._port_left_unnamed(user, host):
            return self._folder(user, host)
        return self._folder(user, host, port)

    def _port_left_unnamed(self, user: str, host: str) -> int | None:
        """That of the first such account that has no folder with its port in the name."""
        for account in self.accounts:
            is_twin = account.user.lower() == user and account.host == host
            if is_twin and not self._folder(user, host, account.port).exists():
                return account.port
        return None

    def _folder(self, *parts: str | int) -> Path:
        """Its name can be read, and a checksum tells apart those that read alike."""
        texts = [str(part) for part in parts]
        safe = re.sub(r"[^a-z0-9.@+-]", "_", "_".join(texts))
        readable = safe[:100].lstrip(".-")
        checksum = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:8]
        return self.state_dir / f"{readable}-{checksum}"


SECRET_SOURCES = [key.name for key in fields(Account) if key.name.startswith(("password", "oauth"))]
