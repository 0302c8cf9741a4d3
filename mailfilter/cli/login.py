"""`mailfilter login`: sign in with OAuth, or put a password in the system keyring."""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.setup_prompts import ask
from mailfilter.errors import MailfilterError
from mailfilter.text import printable

if TYPE_CHECKING:
    from mailfilter.config import Account
    from mailfilter.credentials.oauth import Authority, Grant

BROWSER_SECONDS = 900


flow_option = click.option(
    "--flow",
    type=click.Choice(["device", "browser"]),
    help="How to sign in with OAuth. Default: with a device code where the provider offers one.",
)


@click.command("login")
@flow_option
@click.option("--no-browser", is_flag=True, help="Print the address, but open no browser.")
@account_option
@config_option
def command(flow: str | None, no_browser: bool, account_name: str | None, config_path: Path | None) -> None:
    """Sign in with OAuth, or put a password in the system keyring.

    It works over SSH too. Nothing is saved until the mail server has accepted it.

    \b
    Examples:
      mailfilter login
      mailfilter login --account work --flow browser
    """
    from mailfilter.app.control import reload_daemon
    from mailfilter.config import load_settings
    from mailfilter.credentials.secret import Credential, store_in_keyring
    from mailfilter.imap.connect import connect

    settings = load_settings(config_path)
    accounts = [
        account for account in settings.select(account_name) if account.oauth or account.password_keyring
    ]
    if not accounts:
        raise MailfilterError(
            "login is for accounts with `oauth` or `password_keyring`. "
            f"To change another password, change it where {settings.path} says it is kept."
        )
    for account in accounts:
        if account.oauth:
            sign_in(account, settings.account_dir(account), flow, open_browser=not no_browser)
        else:
            question = printable(f"Password for {account.user} at {account.host}")
            password = ask(question, "standard input", secret=True)
            with connect(account, Credential("password", password)):
                store_in_keyring(account, password)
        click.echo(printable(f"{account.name} is signed in."))
        reload_daemon(settings.state_dir)


def sign_in(
    account: "Account", account_dir: Path, flow: str | None = None, *, open_browser: bool = True
) -> None:
    from mailfilter.credentials.oauth import Authority
    from mailfilter.credentials.secret import Credential
    from mailfilter.credentials.tokens import save_grant
    from mailfilter.imap.connect import connect
    from mailfilter.imap.errors import LoginRefusedError

    authority = Authority.of(account)
    flow = flow or ("device" if authority.device_url else "browser")
    if not (authority.device_url if flow == "device" else authority.authorization_url):
        raise MailfilterError(f"This provider has no {flow} flow. Leave out --flow.")
    click.echo(printable(f"Sign in as {account.user}."))
    grant = (
        _with_device_code(authority) if flow == "device" else _in_browser(authority, account, open_browser)
    )
    try:
        # A browser is often signed in to some other account, whose tokens must not replace good ones.
        with connect(account, Credential("oauth", grant.access_token)):
            save_grant(authority, grant, account_dir)
    except LoginRefusedError:
        raise MailfilterError(
            f"You signed in, but {account.host} refused the token for {account.user}. "
            "Sign in as that very account, and check that IMAP is turned on for it."
        ) from None


def _with_device_code(authority: "Authority") -> "Grant":
    from mailfilter.credentials.flows import DeviceFlow

    flow = DeviceFlow(authority)
    click.echo(printable(f"On any device, open {flow.url} and enter the code {flow.user_code}"))
    return flow.wait()


def _in_browser(authority: "Authority", account: "Account", open_browser: bool) -> "Grant":
    import select
    import threading
    import webbrowser

    from mailfilter.credentials.flows import TOO_LATE, BrowserFlow

    with BrowserFlow(authority, account.user) as flow:
        click.echo(
            f"Open this address in a browser:\n\n{flow.url}\n\n"
            "If the browser is on another machine, it ends on a page that does not load.\n"
            "Copy that page's address, paste it here and press Enter."
        )
        # With no display, webbrowser would start a text browser on this terminal.
        has_display = (
            sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        )
        if open_browser and has_display:
            threading.Thread(target=webbrowser.open, args=[flow.url], daemon=True).start()
        keyboard, deadline = [sys.stdin], time.monotonic() + BROWSER_SECONDS
        while time.monotonic() < deadline:
            if grant := flow.wait(0.1):
                return grant
            if select.select(keyboard, [], [], 0)[0]:
                if not (line := sys.stdin.readline()):
                    keyboard = []
                elif line.strip() and not flow.accept(line):
                    click.echo("That is not the answer to this sign-in. Paste the whole address.")
    raise MailfilterError(TOO_LATE)
