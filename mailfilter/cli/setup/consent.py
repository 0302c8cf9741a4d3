"""Lead the owner through a provider's sign-in page, for `setup` and `login`."""

import os
import select
import sys
import threading
import time
import webbrowser
from functools import partial

import click

from mailfilter.app.setup.adding import Consent
from mailfilter.cli.terminal import on_terminal, say
from mailfilter.config import Account
from mailfilter.credentials.flows import BrowserFlow, DeviceFlow
from mailfilter.credentials.oauth import Authority, Grant, GrantRefusedError
from mailfilter.credentials.refusals import TOO_LATE, copied_from_page
from mailfilter.errors import CredentialError, MailfilterError

BROWSER_SECONDS = 900
# Microsoft shows many refusals on its own page, and never tells the program that waits.
PASTE_THE_ERROR = (
    "If Microsoft's page shows an error, paste its text or its AADSTS number here and press Enter."
)

flow_option = click.option(
    "--flow",
    type=click.Choice(["device", "browser"]),
    help="How to sign in with OAuth. Default: with a device code where that is allowed, else in a browser.",
)


def consent_by(wanted: str | None, *, may_ask: bool, open_browser: bool = True) -> Consent:
    chosen = wanted  # kept, so that a second attempt does not ask again

    def consent(authority: Authority, account: Account) -> Grant:
        nonlocal chosen
        chosen = chosen or _choose_flow(authority, may_ask)
        if not (authority.device_url if chosen == "device" else authority.authorization_url):
            raise MailfilterError(f"This provider has no {chosen} flow. Leave out --flow.")
        say(f"Sign in as {account.user}.")
        if chosen == "device":
            try:
                return _with_code(authority)
            except GrantRefusedError as error:
                if wanted or not error.refusal.try_browser or not authority.authorization_url:
                    raise
                say(f"Your organisation blocks signing in with a code ({error.reason}). Try the browser.")
        return _in_browser(authority, account, open_browser)

    return consent


def _choose_flow(authority: Authority, may_ask: bool) -> str:
    if not authority.device_url:
        return "browser"
    if not (may_ask and authority.authorization_url):
        return "device"
    click.echo("You can sign in with a short code on any device, such as a phone, or in a browser here.")
    flow: str = click.prompt("Sign in by", "device", type=click.Choice(["device", "browser"], False))
    return flow


def _with_code(authority: Authority) -> Grant:
    device = DeviceFlow(authority)
    say(f"On any device, open {device.url} and enter the code {device.user_code}")
    if not (authority.tenant and on_terminal()):  # a pipe holds the answers to later questions
        return device.wait()
    click.echo(PASTE_THE_ERROR)
    return device.wait(pause=partial(_listen_for_refusal, authority))


def _listen_for_refusal(authority: Authority, seconds: float) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        if not select.select([sys.stdin], [], [], left)[0]:
            return
        line = sys.stdin.readline()
        if not line:
            time.sleep(left)
        elif line.strip():
            _raise_if_refusal(authority, line)
            click.echo("That names no error. Look for AADSTS and a number, perhaps under More details.")


def _raise_if_refusal(authority: Authority, typed: str) -> None:
    if authority.tenant and (words := copied_from_page(typed)):
        raise GrantRefusedError(authority, "", words)


def _in_browser(authority: Authority, account: Account, open_browser: bool) -> Grant:
    with BrowserFlow(authority, account.user) as flow:
        click.echo(
            f"Open this address in a browser:\n\n{flow.url}\n\n"
            "If the browser is on another machine, it ends on a page that does not load.\n"
            "Copy that page's address, paste it here and press Enter."
        )
        if authority.tenant:
            click.echo(PASTE_THE_ERROR)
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
                    _raise_if_refusal(authority, line)
                    click.echo("That is not the answer to this sign-in. Paste the whole address.")
    raise CredentialError(TOO_LATE)
