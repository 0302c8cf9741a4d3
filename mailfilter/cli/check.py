"""`mailfilter check`: try each thing that filtering needs, and name the fix for the first that fails."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mailfilter.cli.options import account_option, config_option
from mailfilter.errors import MailfilterError
from mailfilter.text import counted, printable

if TYPE_CHECKING:
    from mailfilter.config import Account, Settings
    from mailfilter.imap.folders import Layout
    from mailfilter.imap.session import Session

COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


class StepFailedError(Exception):
    """Already reported."""


@click.command("check")
@account_option
@config_option
def command(account_name: str | None, config_path: Path | None) -> None:
    """Test the config, connection, login, folders and model.

    It changes no mail and no lesson. It names the fix for the first step that fails, and then exits 1.

    \b
    Examples:
      mailfilter check
      mailfilter check --account work
    """
    from mailfilter.config import load_settings

    try:
        with _step("config"):
            settings = load_settings(config_path)
            accounts = settings.select(account_name)
    except StepFailedError:
        raise click.exceptions.Exit(1) from None
    _say("ok", "config", f"{settings.path}, {counted(len(settings.accounts), 'account')}")
    for warning in _exposed_files(settings):
        _say("warn", "config", warning)
    if not all([_passes(settings, account) for account in accounts]):  # noqa: C419  every account is tried
        raise click.exceptions.Exit(1)


def _say(outcome: str, step: str, detail: str) -> None:
    lines = ("\n" + " " * 18).join(map(printable, detail.split("\n")))
    click.echo(f"{click.style(f'{outcome:4}', fg=COLOURS[outcome])}  {step:11} {lines}")


@contextmanager
def _step(name: str) -> Iterator[None]:
    try:
        yield
    except (MailfilterError, OSError) as error:
        _say("FAIL", name, str(error))
        raise StepFailedError from None


def _exposed_files(settings: "Settings") -> Iterator[str]:
    holds_password = any(account.password for account in settings.accounts)
    # Whoever can write the config can have a password_command run as its owner.
    forbidden = {settings.path: 0o006 if holds_password else 0o002}
    forbidden |= {account.password_file: 0o006 for account in settings.accounts if account.password_file}
    for path, bits in forbidden.items():
        if os.path.isfile(path) and path.stat().st_mode & bits:  # noqa: PTH113  is_file raises if unreachable
            yield f"{path} is open to other users. Run chmod 600 on it."


def _passes(settings: "Settings", account: "Account") -> bool:
    click.echo(f"\n{printable(account.name)}")
    try:
        session = _log_in(settings, account)
        with _step("folders"), session:
            _check_folders(session, account, settings.account_dir(account))
        with _step("state"):
            _check_state(settings.account_dir(account))
        with _step("model"):
            _check_model(settings, account)
    except StepFailedError:
        return False
    return True


def _log_in(settings: "Settings", account: "Account") -> "Session":
    from mailfilter.credentials.secret import obtain
    from mailfilter.imap.connect import connect
    from mailfilter.imap.errors import CertificateError, ImapError, LoginRefusedError

    with _step("secret"):
        credential = obtain(account, settings.account_dir(account))
    trust = f"verified with {account.ca_file}" if account.ca_file else "verified"
    steps = {
        "connection": f"{account.host}, port {account.port}",
        "certificate": "none, on localhost" if account.security == "none" else trust,
        "login": f"{account.user}, with {'OAuth' if account.oauth else 'a password'}",
    }
    try:
        session = connect(account, credential)
    except ImapError as error:
        names = list(steps)
        passed = {CertificateError: 1, LoginRefusedError: 2}.get(type(error), 0)
        for name in names[:passed]:
            _say("ok", name, steps[name])
        with _step(names[passed]):
            raise
    for name, detail in steps.items():
        _say("ok", name, detail)
    return session


def _check_folders(session: "Session", account: "Account", account_dir: Path) -> None:
    from mailfilter.imap.folders import find_layout
    from mailfilter.store.database import StateError
    from mailfilter.store.state import open_store

    listing = session.list_folders()
    renames = {}
    with suppress(StateError), open_store(account_dir, "read") as store:  # the next step reports that
        renames = store.folders.renames()
    layout = find_layout(listing, account.folders, renames)
    if layout.problems:
        raise MailfilterError("\n".join(layout.problems))
    for name in filter(None, ["INBOX", layout.junk]):
        session.open(name)
    _say("ok", "folders", describe_folders(layout))
    others = [folder.name for folder in listing]
    for name in layout.missing.values():
        for close in get_close_matches(name, others, 1, 0.75):
            _say("warn", "folders", f"{name} will be created. Did you mean {close}?")


def describe_folders(layout: "Layout") -> str:
    from mailfilter.domain.places import Role

    found = {role: layout.first(role) for role in Role} | dict.fromkeys([Role.INBOX, Role.OTHER, Role.ALL])
    found |= {role: f"{name} (to be created)" for role, name in layout.missing.items()}
    return ", ".join(f"{role}: {name}" for role, name in found.items() if name)


def _check_state(account_dir: Path) -> None:
    from mailfilter.store.state import open_store

    nearest = next(folder for folder in (account_dir, *account_dir.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise MailfilterError(f"Cannot write in {nearest}. Correct its owner, or choose another `state_dir`.")
    with open_store(account_dir, "read") as store:
        store.db.check()
    _say("ok", "state", str(account_dir))


def _check_model(settings: "Settings", account: "Account") -> None:
    from mailfilter.account.learn.models import load_starter, model_in_force
    from mailfilter.store.state import MODEL_NAME, open_store

    with open_store(settings.account_dir(account), "read") as store:
        starter, model = load_starter(settings), model_in_force(settings, store)
    if (settings.account_dir(account) / MODEL_NAME).exists():
        _say("ok", "model", f"your own, {counted(len(model.keys), 'token')}")
    else:
        _say(
            "ok",
            "model",
            f"{'the starter' if starter else 'none'}, until the first run learns from your folders",
        )
