"""The steps of `setup`. Nothing is saved until the server has accepted the login."""

import itertools
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from mailfilter.app import units
from mailfilter.app.control import reload_daemon
from mailfilter.cli.backtest import show_backtest
from mailfilter.cli.check import describe_folders
from mailfilter.cli.login import sign_in
from mailfilter.cli.service import install
from mailfilter.cli.setup_account import (
    Draft,
    Flags,
    ask_address,
    ask_certificate,
    ask_login_again,
    ask_password,
    ask_server,
    ask_server_again,
    choose_login,
)
from mailfilter.cli.setup_prompts import confirm, on_terminal
from mailfilter.config import ConfigError, Settings, load_settings
from mailfilter.config.document import read_text
from mailfilter.config.load import config_path_of, parse_settings
from mailfilter.config.settings import SECRET_SOURCES
from mailfilter.config.write import new_config, with_account
from mailfilter.credentials.secret import Credential, obtain, store_in_keyring
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import CertificateError, LoginRefusedError, UnreachableError
from mailfilter.imap.folders import find_layout
from mailfilter.paths import default_config_path
from mailfilter.text import printable

# Few enough that a provider does not lock the account.
LOGIN_ATTEMPTS = 3


class MistypedServerError(MailfilterError):
    """A host, port or security that no config would take."""


class ConfigFile:
    """The config as it would be with one more account."""

    def __init__(self, path: Path, *, add: bool) -> None:
        self.path = path
        self.kept = read_text(path) if add else None
        self.others = parse_settings(self.kept, path).accounts if self.kept is not None else ()

    def make_folder(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    def text(self, keys: Mapping[str, object]) -> str:
        return new_config(keys) if self.kept is None else with_account(self.kept, keys, self.path)

    def preview(self, draft: Draft) -> Settings:
        # A typed password is kept nowhere yet, so the keyring stands in as its source.
        keys = draft.keys | ({} if draft.keys.keys() & set(SECRET_SOURCES) else {"password_keyring": True})
        try:
            account = parse_settings(new_config(keys), self.path).accounts[0]
        except ConfigError as error:  # its line numbers are those of a file that does not exist
            problem = re.sub(r"(?m)^.*?, line \d+: ", "", str(error))
            is_server = re.match("`(host|port|security)`", problem)
            raise (MistypedServerError if is_server else MailfilterError)(problem) from None
        if account.mailbox in (other.mailbox for other in self.others):
            raise MailfilterError(
                f"{self.path} already has {account.user}. Run mailfilter check to try it, "
                "or mailfilter setup --replace to start afresh; its lessons stay."
            )
        return parse_settings(self.text(keys), self.path)


def set_up(flags: Flags) -> None:
    path = config_path_of(flags.config_path)
    config = ConfigFile(path, add=path.exists() and _adds(path, flags))
    draft = _find_working_login(config, flags)
    _save(config, draft)
    settings = load_settings(path)
    if flags.backtest:
        click.echo("\nTrying the filter on your existing mail. This moves nothing; Ctrl-C skips it.")
        try:
            show_backtest(settings, settings.accounts[-1])
        except (MailfilterError, KeyboardInterrupt) as error:
            click.echo(printable(f"No backtest. {error}"))
    click.echo()
    _offer_service(settings, flags)


def _adds(path: Path, flags: Flags) -> bool:
    if flags.add is not None:
        return flags.add
    if not confirm(printable(f"There is a config at {path}. Add an account to it?"), "--add"):
        raise MailfilterError("Nothing was changed. Use --add, or --replace to back it up and start afresh.")
    return True


def _find_working_login(config: ConfigFile, flags: Flags) -> Draft:
    draft = ask_server(ask_address(flags), flags)
    choose_login(draft, flags)
    logins_left = LOGIN_ATTEMPTS
    while True:
        try:
            _log_in(config, draft, flags.flow)
            return draft
        except (MistypedServerError, UnreachableError, CertificateError, LoginRefusedError) as error:
            if is_refused := isinstance(error, LoginRefusedError):
                logins_left = logins_left - 1 if draft.password else 0
            if not logins_left or not on_terminal():
                raise MailfilterError(f"{error}\nNothing was saved.") from None
            click.echo(printable(str(error)))
            if is_refused:
                ask_login_again(draft)
            elif not (isinstance(error, CertificateError) and ask_certificate(draft, or_skip=True)):
                ask_server_again(draft)


def _log_in(config: ConfigFile, draft: Draft, flow: str | None) -> None:
    settings = config.preview(draft)
    account = settings.accounts[-1]
    if account.oauth:
        sign_in(account, settings.account_dir(account), flow)
    if account.password_command:  # it runs in the config's folder
        config.make_folder()
    if account.password_keyring and draft.password is None:
        ask_password(draft)
    typed = Credential("password", draft.password) if draft.password else None
    with connect(account, typed or obtain(account, settings.account_dir(account))) as session:
        layout = find_layout(session.list_folders(), account.folders)
    click.echo(printable(f"Logged in. Folders: {describe_folders(layout)}"))


def _save(config: ConfigFile, draft: Draft) -> None:
    path = config.path
    config.make_folder()
    if draft.password and "password_keyring" in draft.keys:
        store_in_keyring(config.preview(draft).accounts[-1], draft.password)
    elif draft.password:
        # Apart from the config, so that the config can be shown to others.
        name = re.sub(r"[^\w.@-]", "_", str(draft.keys["user"]), flags=re.ASCII)[:100]
        file = _write(_unused(path.with_name(f"{name}.password")), f"{draft.password}\n".encode())
        draft.keys["password_file"] = file.name
        click.echo(printable(f"The password is in {file}, which only you can read."))
    if config.kept is None and path.exists():
        backup = _write(_unused(path.with_name(f"{path.name}.old")), path.read_bytes())
        click.echo(printable(f"Kept the earlier config as {backup}"))
    _write(path.resolve(), config.text(draft.keys).encode())  # through a link, as dotfile managers make
    click.echo(printable(f"Wrote {path}"))


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as file:
        file.write(content)
    return path


def _unused(path: Path) -> Path:
    numbered: Iterator[Path] = (path.with_name(f"{path.name}.{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())


def _offer_service(settings: Settings, flags: Flags) -> None:
    suffix = "" if settings.path == default_config_path() else f" --config {shlex.quote(str(settings.path))}"
    has_systemd = units.has_user_manager()
    question = "Install and start the service?" if has_systemd else "Start filtering in the background?"
    if reload_daemon(settings.state_dir):
        click.echo("mailfilter is already running, and was told to read the config again.")
    elif not (confirm(question, "--service") if flags.service is None else flags.service):
        start = "service install" if has_systemd else "run --detach"
        click.echo(printable(f"Nothing is filtered yet. To start: mailfilter {start}{suffix}"))
        return
    elif has_systemd:
        install(settings, start=True)
    else:
        _start_detached(settings)
        click.echo(
            printable(f"With no systemd here, start it after each boot: mailfilter run --detach{suffix}")
        )
    click.echo("To correct it, move mail into or out of Junk in any mail client.")
    click.echo(printable(f"To see it work: mailfilter status{suffix}"))


def _start_detached(settings: Settings) -> None:
    # A fork of this process would carry the backtest's libraries and mail in memory for good.
    command = [*units.own_command(), "run", "--detach", "--config", str(settings.path)]
    if status := subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode:
        raise click.exceptions.Exit(status)
