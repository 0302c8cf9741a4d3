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
        given = {key: [names] if isinstance(names, str) else names or () for key, names in vars(self).items()}
        return [(key, name) for key, names in given.items() for name in dict.fromkeys(names)]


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
        return self.user.lower(), self.host, self.port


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
        return next((one for one in self.accounts if one.name == account.looked_after_by), None)

    def wards_of(self, carer: Account) -> list[Account]:
        return [one for one in self.accounts if one.looked_after_by == carer.name]

    def language_of(self, account: Account) -> Language:
        return account.language or self.language

    def select(self, name: str | None) -> tuple[Account, ...]:
        """The accounts that `--account` means: all of them, or those of that name or else that user."""
        if name is None:
            return self.accounts
        for key in ("name", "user"):
            if found := tuple(one for one in self.accounts if getattr(one, key).lower() == name.lower()):
                return found
        names = ", ".join(account.name for account in self.accounts)
        raise MailfilterError(f"{self.path} has no account called {name}. It has: {names}.")

    def account_dir(self, account: Account) -> Path:
        """Where an account's lessons live. Changing its name or port keeps them. A stored format."""
        # Only where ports alone tell accounts apart does a folder's name hold one. Whoever has such a
        # folder keeps it, so that reordering or removing accounts hands no one another's lessons.
        twins = (other for other in self.accounts if other.mailbox[:2] == account.mailbox[:2])
        first = next((other for other in twins if not self._folder(*other.mailbox).exists()), None)
        return self._folder(*account.mailbox[: 2 if first and first.port == account.port else 3])

    def _folder(self, *parts: str | int) -> Path:
        readable = re.sub(r"[^a-z0-9.@+-]", "_", "_".join(map(str, parts)))[:100].lstrip(".-")
        checksum = hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:8]
        return self.state_dir / f"{readable}-{checksum}"


SECRET_SOURCES = [one.name for one in fields(Account) if one.name.startswith(("password", "oauth"))]
