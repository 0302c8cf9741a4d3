"""Add an account to the config. Nothing is saved until the server has accepted the login."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mailfilter.app.login import Consent, sign_in
from mailfilter.app.providers import Provider
from mailfilter.app.service import own_command
from mailfilter.children import program
from mailfilter.config import ConfigError, Settings
from mailfilter.config.document import read_text
from mailfilter.config.load import parse_settings
from mailfilter.config.settings import SECRET_SOURCES
from mailfilter.config.write import new_config, with_account, with_key
from mailfilter.credentials.secret import Credential, obtain, store_in_keyring
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.imap.connect import connect
from mailfilter.imap.folders import FolderMap, map_folders


class MistypedServerError(MailfilterError):
    """A host, port or security that no config would take."""


@dataclass(slots=True)
class Draft:
    """An account on its way into the config."""

    provider: Provider | None
    keys: dict[str, Any]
    password: str | None = field(default=None, repr=False)  # typed, and not yet kept anywhere


class Saved(NamedTuple):
    password_file: Path | None
    backup: Path | None


class ConfigFile:
    """The config as it would be with one more account."""

    def __init__(self, path: Path, *, add: bool) -> None:
        self.path = path
        self._kept = read_text(path) if add else None
        self.before = parse_settings(self._kept, path) if self._kept is not None else None
        self.others = self.before.accounts if self.before else ()
        self.top_keys: dict[str, str] = {}
        self._carers: dict[int, str] = {}  # by the index of the account that is looked after

    def log_in(
        self, draft: Draft, consent: Consent, ask_password: Callable[[Draft], None]
    ) -> tuple[FolderMap, list[str]]:
        """Return the folders' roles, and the names of all."""
        settings = self._preview(draft)
        account = settings.accounts[-1]
        if account.oauth:
            sign_in(account, settings.account_dir(account), consent)
        if account.password_command:  # it runs in the config's folder
            self._make_folder()
        if account.password_keyring and draft.password is None:
            ask_password(draft)
        typed = Credential("password", draft.password) if draft.password else None
        with connect(account, typed or obtain(account, settings.account_dir(account))) as session:
            listing = session.list_folders()
        return map_folders(listing, account.folders), [folder.leaf for folder in listing]

    def set_carers(self, draft: Draft, looked_after_by: str | None, looks_after: Collection[str]) -> None:
        self._carers = {}
        settings = self._preview(draft)
        carers = {settings.select(name)[0].name: settings.accounts[-1].name for name in looks_after}
        if looked_after_by:
            carers[settings.accounts[-1].name] = settings.select(looked_after_by)[0].name
        self._carers = {i: carers[one.name] for i, one in enumerate(settings.accounts) if one.name in carers}
        try:
            self._preview(draft)
        except ConfigError as error:  # its line numbers are those of a file that does not exist
            raise MailfilterError(f"Nothing was saved: {error.problems[0].text}") from None

    def save(self, draft: Draft) -> Saved:
        path, password_file, backup = self.path, None, None
        self._make_folder()
        if draft.password and "password_keyring" in draft.keys:
            store_in_keyring(self._preview(draft).accounts[-1], draft.password)
        elif draft.password:
            # Apart from the config, so that the config can be shown to others.
            name = re.sub(r"[^\w.@-]", "_", draft.keys["user"], flags=re.ASCII)[:100]
            password_file = _write(
                _unused(path.with_name(f"{name}.password")), f"{draft.password}\n".encode()
            )
            draft.keys["password_file"] = password_file.name
        if self._kept is None and path.exists():
            backup = _write(_unused(path.with_name(f"{path.name}.old")), path.read_bytes())
        text = self._text(draft.keys | {"digest": "weekly"})
        _write(path.resolve(), text.encode())  # through a link, as dotfile managers make
        return Saved(password_file, backup)

    def _make_folder(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _text(self, keys: Mapping[str, object]) -> str:
        text = new_config(keys) if self._kept is None else with_account(self._kept, keys, self.path)
        for key, value in self.top_keys.items():
            text = with_key(text, None, key, value, self.path)
        for index, carer in self._carers.items():
            text = with_key(text, index, "looked_after_by", carer, self.path)
        return text

    def _preview(self, draft: Draft) -> Settings:
        # A typed password is kept nowhere yet, so the keyring stands in as its source.
        keys = draft.keys | ({} if draft.keys.keys() & set(SECRET_SOURCES) else {"password_keyring": True})
        try:
            account = parse_settings(new_config(keys), self.path).accounts[0]
        except ConfigError as error:  # its line numbers are those of a file that does not exist
            problem = error.problems[0]
            if problem.key in ("host", "port", "security"):
                raise MistypedServerError(problem.text[0].upper() + problem.text[1:]) from None
            raise MailfilterError(
                f"`{problem.key}`: {problem.text}" if problem.key else problem.text
            ) from None
        if account.mailbox in (other.mailbox for other in self.others):
            raise MailfilterError(
                f"{self.path} already has {account.user}. Run mailfilter check to try it, "
                "or mailfilter setup --replace to start afresh; its lessons stay."
            )
        return parse_settings(self._text(keys), self.path)


def add_folders(draft: Draft, roles: Collection[str], taken: Collection[str]) -> None:
    """A folder of the owner's that happens to be called Block must not block everyone in it."""
    for role in roles:
        draft.keys.setdefault("folders", {})[role] = f"mailfilter {role}" if role in taken else role.title()


def start_detached(settings: Settings) -> int:
    # A fork of this process would carry the backtest's libraries and mail in memory for good.
    command = [*own_command(), "run", "--detach", "--config", str(settings.path)]
    with program(command, stdout=None, stderr=None) as launcher:
        return launcher.wait()


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as file:
        file.write(content)
    return path


def _unused(path: Path) -> Path:
    numbered: Iterator[Path] = (path.with_name(f"{path.name}.{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())
