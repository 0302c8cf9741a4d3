"""Try each thing that filtering needs, and name the fix for the first that fails."""

import os
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, NamedTuple

from mailfilter.account.learn.models import load_starter, model_in_force
from mailfilter.app.setup.providers import by_host
from mailfilter.config import Account, Settings, load_settings
from mailfilter.credentials.secret import obtain
from mailfilter.domain.places import Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import CertificateError, ImapError, LoginRefusedError
from mailfilter.imap.folders import FolderMap, map_folders
from mailfilter.imap.server import Server
from mailfilter.store.database import StateError
from mailfilter.store.state import MODEL_NAME, open_store
from mailfilter.text import counted


class Finding(NamedTuple):
    outcome: Literal["ok", "note", "warn", "FAIL"]
    step: str
    detail: str


def try_everything(config_path: Path | None, name: str | None) -> Iterator[tuple[str | None, Finding]]:
    """Each with the name of the account that it is about. Every account is tried."""
    try:
        settings = load_settings(config_path)
        accounts = settings.select(name)
    except (MailfilterError, OSError) as error:
        yield None, Finding("FAIL", "config", str(error))
        return
    yield None, Finding("ok", "config", f"{settings.path}, {counted(len(settings.accounts), 'account')}")
    yield from ((None, Finding("warn", "config", warning)) for warning in _exposed_files(settings))
    yield from ((account.name, found) for account in accounts for found in _try_account(settings, account))


def describe_folders(folder_map: FolderMap) -> str:
    found = {role: folder_map.first(role) for role in Role}
    found[Role.FILING] = " and ".join(name for name, role in folder_map.roles.items() if role is Role.FILING)
    found |= {role: f"{name} (to be created)" for role, name in folder_map.missing.items()}
    if folder_map.missing_parents:
        to_come = f"whatever you put under {' and '.join(folder_map.missing_parents)} (to be created)"
        found[Role.FILING] = " and ".join(filter(None, [found[Role.FILING], to_come]))
    found |= dict.fromkeys([Role.INBOX, Role.OTHER, Role.ALL])  # these go without saying
    return ", ".join(f"{role}: {name}" for role, name in found.items() if name)


def _exposed_files(settings: Settings) -> Iterator[str]:
    holds_password = any(account.password for account in settings.accounts)
    # Whoever can write the config can have a password_command run as its owner.
    forbidden = {settings.path: 0o006 if holds_password else 0o002}
    forbidden |= {account.password_file: 0o006 for account in settings.accounts if account.password_file}
    for path, bits in forbidden.items():
        if os.path.isfile(path) and path.stat().st_mode & bits:
            yield f"{path} is open to other users. Run chmod 600 on it."


def _try_account(settings: Settings, account: Account) -> Iterator[Finding]:
    if (provider := by_host(account.host)) and provider.caution:
        yield Finding("note", "provider", provider.caution)
    trust = f"verified with {account.ca_file}" if account.ca_file else "verified"
    connecting = [
        Finding("ok", "connection", f"{account.host}, port {account.port}"),
        Finding("ok", "certificate", "none, on localhost" if account.security == "none" else trust),
        Finding("ok", "login", f"{account.user}, with {'OAuth' if account.oauth else 'a password'}"),
    ]
    folder, step = settings.account_dir(account), "secret"
    try:
        credential = obtain(account, folder)
        step = "connection"
        with connect(account, credential) as session:
            yield from connecting
            step = "folders"
            yield from _try_folders(session, account, folder)
        step = "state"
        yield _try_state(folder)
        step = "model"
        yield _try_model(settings, folder)
    except (MailfilterError, OSError) as error:
        if step == "connection" and isinstance(error, ImapError):
            passed = isinstance(error, CertificateError) + 2 * isinstance(error, LoginRefusedError)
            yield from connecting[:passed]
            step = connecting[passed].step
        yield Finding("FAIL", step, str(error))


def _try_folders(server: Server, account: Account, account_dir: Path) -> Iterator[Finding]:
    listing, renames = server.list_folders(), {}
    with suppress(StateError), open_store(account_dir, "read") as store:  # the next step reports that
        renames = store.folders.renames()
    folder_map = map_folders(listing, account.folders, renames)
    if folder_map.problems:
        raise MailfilterError("\n".join(folder_map.problems))
    for name in filter(None, ["INBOX", folder_map.junk]):
        server.open(name)
    yield Finding("ok", "folders", describe_folders(folder_map))
    for name in (*folder_map.missing.values(), *folder_map.missing_parents):
        for close in get_close_matches(name, [folder.name for folder in listing], 1, 0.75):
            yield Finding("warn", "folders", f"{name} will be created. Did you mean {close}?")


def _try_state(account_dir: Path) -> Finding:
    nearest = next(folder for folder in (account_dir, *account_dir.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise MailfilterError(f"Cannot write in {nearest}. Correct its owner, or choose another `state_dir`.")
    with open_store(account_dir, "read") as store:
        store.db.check()
    return Finding("ok", "state", str(account_dir))


def _try_model(settings: Settings, account_dir: Path) -> Finding:
    with open_store(account_dir, "read") as store:
        load_starter(settings)  # the next fit needs it
        model = model_in_force(settings, store)
    if (account_dir / MODEL_NAME).exists():
        return Finding("ok", "model", f"your own, {counted(len(model.keys), 'token')}")
    first = "none" if settings.starter == "none" else "the starter"
    return Finding("ok", "model", f"{first}, until the first run learns from your folders")
