"""`mailfilter login`"""

import click

from mailfilter.app.background.control import signal_daemon
from mailfilter.app.setup.adding import keep_password, sign_in
from mailfilter.cli.options import Accounts, for_accounts
from mailfilter.cli.setup.consent import consent_by, flow_option
from mailfilter.cli.terminal import ask, on_terminal, say
from mailfilter.config import Settings
from mailfilter.errors import MailfilterError
from mailfilter.text import printable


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
    accounts = [account for account in accounts if account.oauth or account.password_keyring]
    if not accounts:
        advice = f"To change another password, change it where {settings.path} says it is kept."
        raise MailfilterError(f"login is for accounts with `oauth` or `password_keyring`. {advice}")
    for account in accounts:
        if account.oauth:
            consent = consent_by(flow, may_ask=on_terminal(), open_browser=not no_browser)
            sign_in(account, settings.account_dir(account), consent)
        else:
            question = printable(f"Password for {account.user} at {account.host}")
            keep_password(account, ask(question, "standard input", secret=True))
        say(f"{account.name} is signed in.")
        signal_daemon(settings.state_dir)
