"""`mailfilter login`"""

import os
import select
import sys
import threading
import time
import webbrowser

import click

from mailfilter.app.background.control import signal_daemon
from mailfilter.app.setup.adding import Consent, keep_password, sign_in
from mailfilter.cli.options import Accounts, for_accounts
from mailfilter.cli.terminal import ask, say
from mailfilter.config import Account, Settings
from mailfilter.credentials.flows import TOO_LATE, BrowserFlow, DeviceFlow
from mailfilter.credentials.oauth import Authority, Grant
from mailfilter.errors import MailfilterError
from mailfilter.text import printable

BROWSER_SECONDS = 900


flow_option = click.option(
    "--flow",
    type=click.Choice(["device", "browser"]),
    help="How to sign in with OAuth. Default: with a device code where the provider offers one.",
)


@click.command()
@flow_option
@click.option("--no-browser", is_flag=True, help="Print the address, but open no browser.")
@for_accounts
def login(settings: Settings, accounts: Accounts, flow: str | None, no_browser: bool) -> None:
    """Sign in with OAuth, or put a password in the system keyring.

    It works over SSH too. Nothing is saved until the mail server has accepted it.

    \b
    Examples:
      mailfilter login
      mailfilter login --account work --flow browser
    """
    if not (accounts := [one for one in accounts if one.oauth or one.password_keyring]):
        advice = f"To change another password, change it where {settings.path} says it is kept."
        raise MailfilterError(f"login is for accounts with `oauth` or `password_keyring`. {advice}")
    for account in accounts:
        if account.oauth:
            sign_in(account, settings.account_dir(account), consent_by(flow, open_browser=not no_browser))
        else:
            question = printable(f"Password for {account.user} at {account.host}")
            keep_password(account, ask(question, "standard input", secret=True))
        say(f"{account.name} is signed in.")
        signal_daemon(settings.state_dir)


def consent_by(wanted: str | None, *, open_browser: bool = True) -> Consent:
    def consent(authority: Authority, account: Account) -> Grant:
        flow = wanted or ("device" if authority.device_url else "browser")
        if not (authority.device_url if flow == "device" else authority.authorization_url):
            raise MailfilterError(f"This provider has no {flow} flow. Leave out --flow.")
        say(f"Sign in as {account.user}.")
        if flow == "browser":
            return _in_browser(authority, account, open_browser)
        device = DeviceFlow(authority)
        say(f"On any device, open {device.url} and enter the code {device.user_code}")
        return device.wait()

    return consent


def _in_browser(authority: Authority, account: Account, open_browser: bool) -> Grant:
    with BrowserFlow(authority, account.user) as flow:
        click.echo(
            f"Open this address in a browser:\n\n{flow.url}\n\n"
            "If the browser is on another machine, it ends on a page that does not load.\n"
            "Copy that page's address, paste it here and press Enter."
        )
        # With no display, webbrowser would start a text browser on this terminal.
        has_display = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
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
