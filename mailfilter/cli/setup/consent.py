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
    """How to get the owner's consent. `wanted` is the flow that --flow names, if it is given."""
    chosen = wanted  # kept, so that a second attempt does not ask again

    def consent(authority: Authority, account: Account) -> Grant:
        nonlocal chosen
        chosen = chosen or _choose_flow(authority, may_ask)
        url = authority.device_url if chosen == "device" else authority.authorization_url
        if not url:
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
    flow: str = click.prompt(
        "Sign in by", "device", type=click.Choice(["device", "browser"], case_sensitive=False)
    )
    return flow


def _with_code(authority: Authority) -> Grant:
    device = DeviceFlow(authority)
    say(f"On any device, open {device.url} and enter the code {device.user_code}")
    if not (authority.tenant and on_terminal()):  # a pipe holds the answers to later questions
        return device.wait()
    click.echo(PASTE_THE_ERROR)
    return device.wait(pause=partial(_listen_for_refusal, authority))


def _listen_for_refusal(authority: Authority, seconds: float) -> None:
    """Wait so long, unless the owner pastes an error from the provider's page."""
    until = time.monotonic() + seconds
    while True:
        left = until - time.monotonic()
        if left <= 0 or not _has_input(within=left):
            return
        line = sys.stdin.readline()
        if not line:  # the input has ended
            time.sleep(left)
        elif line.strip():
            _raise_if_refusal(authority, line)
            click.echo("That names no error. Look for AADSTS and a number, perhaps under More details.")


def _has_input(*, within: float) -> bool:
    readable, _, _ = select.select([sys.stdin], [], [], within)
    return bool(readable)


def _raise_if_refusal(authority: Authority, typed: str) -> None:
    if not authority.tenant:  # only Microsoft's errors are known
        return
    if words := copied_from_page(typed):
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
        if open_browser and _has_display():
            threading.Thread(target=webbrowser.open, args=[flow.url], daemon=True).start()
        return _await_grant(authority, flow)


def _has_display() -> bool:
    """With no display, webbrowser would start a text browser on this terminal."""
    return sys.platform == "darwin" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _await_grant(authority: Authority, flow: BrowserFlow) -> Grant:
    """The answer comes from the browser, or as an address that the owner pastes."""
    deadline = time.monotonic() + BROWSER_SECONDS
    has_input_ended = False
    while time.monotonic() < deadline:
        if grant := flow.wait(0.1):
            return grant
        if has_input_ended or not _has_input(within=0):
            continue
        line = sys.stdin.readline()
        if not line:
            has_input_ended = True
        elif line.strip() and not flow.accept(line):
            _raise_if_refusal(authority, line)
            click.echo("That is not the answer to this sign-in. Paste the whole address.")
    raise CredentialError(TOO_LATE)
