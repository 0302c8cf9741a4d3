"""Add an account to the config, or a secret to an account. Nothing is saved until the server accepts it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mailfilter.app.setup.mailbox import Mailbox
from mailfilter.app.setup.providers import Provider
from mailfilter.config import Account, ConfigError, Settings
from mailfilter.config.document import read_text
from mailfilter.config.load import parse_settings
from mailfilter.config.settings import SECRET_SOURCES
from mailfilter.config.write import new_config, with_account, with_key
from mailfilter.credentials.oauth import Authority, Grant, GrantRefusedError
from mailfilter.credentials.refusals import PERSONAL_TENANT
from mailfilter.credentials.secret import Credential, store_in_keyring
from mailfilter.credentials.tokens import save_grant
from mailfilter.errors import CredentialError, MailfilterError
from mailfilter.files import write_whole
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import TURN_IMAP_ON, LoginRefusedError, NoMailboxError, RefusedError
from mailfilter.imap.folders import map_folders
from mailfilter.imap.server import Server

Consent = Callable[[Authority, Account], Grant]  # leads the owner through the provider's sign-in


class MistypedServerError(MailfilterError):
    """A host, port or security that no config would take."""


@dataclass(slots=True)
class Draft:
    """An account on its way into the config."""

    provider: Provider | None
    keys: dict[str, Any]
    password: str | None = field(default=None, repr=False)  # typed, and not yet kept anywhere

    def turn_personal(self, error: CredentialError) -> bool:
        """Take the tenant for personal accounts, if the refusal points there and it is still untried.

        An address on the owner's own domain looks like a firm's until Microsoft says otherwise.
        """
        if not isinstance(error, GrantRefusedError) or not error.refusal.try_personal:
            return False
        if self.keys["oauth"]["tenant"] == PERSONAL_TENANT:
            return False
        self.keys["oauth"]["tenant"] = PERSONAL_TENANT
        return True


class ConfigFile:
    """The config as it would be with one more account."""

    def __init__(self, path: Path, *, add: bool) -> None:
        self.path = path
        self._kept = read_text(path) if add else None
        self.before = parse_settings(self._kept, path) if self._kept is not None else None
        self.others = self.before.accounts if self.before else ()
        self.top_keys: dict[str, str] = {}
        self._carers: dict[int, str] = {}  # by the index of the account that is looked after

    def log_in(self, draft: Draft, consent: Consent, ask_password: Callable[[Draft], None]) -> Mailbox:
        settings = self._preview(draft)
        account = settings.accounts[-1]
        if account.oauth:
            sign_in(account, settings.account_dir(account), consent)
        if account.password_command:  # it runs in the config's folder
            self._make_folder()
        if account.password_keyring and draft.password is None:
            ask_password(draft)
        with self._connect(draft) as session:
            listing = session.list_folders()
        return Mailbox(listing, map_folders(listing, account.folders, {}))

    def is_empty(self, draft: Draft, folder: str) -> bool:
        try:
            with self._connect(draft) as session:
                return session.summary(folder).count == 0
        except RefusedError:
            return False

    def check_folders(self, draft: Draft, mailbox: Mailbox) -> None:
        """Refuse folders that would stop the first run."""
        folders = self._preview(draft).accounts[-1].folders
        problems = map_folders(mailbox.listing, folders, {}).problems
        if problems:
            raise MailfilterError("\n".join(problems))

    def _connect(self, draft: Draft) -> AbstractContextManager[Server]:
        settings = self._preview(draft)
        account = settings.accounts[-1]
        typed = Credential("password", draft.password) if draft.password else None
        return connect(account, typed or settings.account_dir(account))

    def set_carers(self, draft: Draft, looked_after_by: str | None, looks_after: Collection[str]) -> None:
        self._carers = {}
        settings = self._preview(draft)
        new_name = settings.accounts[-1].name
        carers_by_ward = {settings.select(name)[0].name: new_name for name in looks_after}
        if looked_after_by:
            carers_by_ward[new_name] = settings.select(looked_after_by)[0].name
        for index, account in enumerate(settings.accounts):
            if account.name in carers_by_ward:
                self._carers[index] = carers_by_ward[account.name]
        try:
            self._preview(draft)
        except ConfigError as error:  # its line numbers are those of a file that does not exist
            raise MailfilterError(f"Nothing was saved: {error.problems[0].text}") from None

    def save(self, draft: Draft) -> Iterator[str]:
        """Yield a sentence for each file."""
        path = self.path
        self._make_folder()
        if draft.password and "password_keyring" in draft.keys:
            store_in_keyring(self._preview(draft).accounts[-1], draft.password)
        elif draft.password:
            # Apart from the config, so that the config can be shown to others.
            name = re.sub(r"[^\w.@-]", "_", draft.keys["user"], flags=re.ASCII)[:100]
            file = write_whole(_unused(path.with_name(f"{name}.password")), f"{draft.password}\n".encode())
            draft.keys["password_file"] = file.name
            yield f"The password is in {file}, which only you can read."
        if self._kept is None and path.exists():
            backup = write_whole(_unused(path.with_name(f"{path.name}.old")), path.read_bytes())
            yield f"Kept the earlier config as {backup}"
        text = self._text(draft.keys | {"digest": "weekly"})
        write_whole(path.resolve(), text.encode())  # through a link, as dotfile managers make
        yield f"Wrote {path}"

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
        """The settings as they would be with the draft, whose account comes last."""
        keys = dict(draft.keys)
        if not any(source in keys for source in SECRET_SOURCES):
            keys["password_keyring"] = True  # a typed password is kept nowhere yet, so this stands in
        try:
            account = parse_settings(new_config(keys), self.path).accounts[0]
        except ConfigError as error:  # its line numbers are those of a file that does not exist
            problem = error.problems[0]
            if problem.key in ("host", "port", "security"):
                raise MistypedServerError(problem.text[0].upper() + problem.text[1:]) from None
            raise MailfilterError(str(problem)) from None
        if account.mailbox in (other.mailbox for other in self.others):
            raise MailfilterError(
                f"{self.path} already has {account.user}. Run mailfilter check to try it, "
                "or mailfilter setup --replace to start afresh; its lessons stay."
            )
        return parse_settings(self._text(keys), self.path)


def _unused(path: Path) -> Path:
    """The path itself, or else the first of PATH.2, PATH.3 and so on that is free."""
    candidate = path
    number = 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.name}.{number}")
    return candidate


def keep_password(account: Account, password: str) -> None:
    """Put it in the keyring, if the server accepts it."""
    with connect(account, Credential("password", password)):
        store_in_keyring(account, password)


def sign_in(account: Account, account_dir: Path, consent: Consent) -> None:
    """Get OAuth tokens, and keep them if the server accepts them."""
    authority = Authority.of(account)
    grant = consent(authority, account)
    try:
        # A browser is often signed in to some other account, whose tokens must not replace good ones.
        with connect(account, Credential("oauth", grant.access_token)) as session:
            session.list_folders()  # Microsoft may take the login, and refuse only what follows
            save_grant(authority, grant, account_dir)
    except (LoginRefusedError, NoMailboxError):
        where = f": {TURN_IMAP_ON}" if authority.tenant else ""
        raise CredentialError(
            f"You signed in, but {account.host} refused the token for {account.user}. Either the browser was "
            f"signed in as someone else, or IMAP is off. Check that IMAP is turned on{where}. "
            "Then run mailfilter login, and sign in as that very account in a private browser window."
        ) from None
