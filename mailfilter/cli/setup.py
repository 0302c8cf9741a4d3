"""`mailfilter setup`: from an address and a password to a config and a running service."""

from pathlib import Path
from typing import Any

import click

from mailfilter.app.providers import PROVIDERS
from mailfilter.cli.login import flow_option
from mailfilter.cli.options import config_option

FILE = click.Path(dir_okay=False, path_type=Path)


def _refuse_password(_context: click.Context, _option: click.Parameter, given: str | None) -> None:
    if given is not None:
        raise click.UsageError(
            "A password is never taken as an argument, which others on this machine can see. "
            "Let setup ask, or use --password-file, --password-command or --password-env."
        )


@click.command("setup")
@click.option("--address", "--email", "address", metavar="ADDRESS", help="Your email address.")
@click.option(
    "--provider",
    type=click.Choice(list(PROVIDERS), case_sensitive=False),
    metavar="NAME",
    help=f"Who hosts your own domain: {', '.join(PROVIDERS)}.",
)
@click.option("--host", metavar="HOST", help="The IMAP server, if the provider is another.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="PORT", help="Default: 993.")
@click.option(
    "--security",
    type=click.Choice(["tls", "starttls", "none"], case_sensitive=False),
    help="Default: starttls on ports 143 and 1143, else tls.",
)
@click.option("--ca-file", type=FILE, help="A certificate to trust, for a private server or Bridge.")
@click.option("--user", metavar="NAME", help="The login name, if it is not the address.")
@click.option("--password-file", type=FILE, help="Read the password from this file.")
@click.option("--password-command", metavar="COMMAND", help="A command that prints the password.")
@click.option("--password-env", metavar="VARIABLE", help="Read the password from this variable.")
@click.option("--password", hidden=True, expose_value=False, callback=_refuse_password)
@click.option("--keyring", is_flag=True, help="Keep the password in the system keyring, not in a file.")
@click.option("--client-id", metavar="ID", help="Use OAuth, with this client id from Google or Microsoft.")
@click.option("--client-secret-file", type=FILE, help="A file that holds Google's client secret.")
@click.option("--tenant", metavar="ID", help="The Microsoft tenant, for an app that serves only one.")
@flow_option
@click.option("--junk", metavar="FOLDER", help="The folder for spam, if it is not found by itself.")
@click.option("--add/--replace", default=None, help="If there is a config: add to it, or back it up.")
@click.option("--backtest/--no-backtest", default=True, help="Try the filter on your existing mail.")
@click.option("--service/--no-service", default=None, help="Start filtering in the background.")
@click.option("--yes", "-y", is_flag=True, help="Short for --add --service.")
@config_option
def command(yes: bool, **flags: Any) -> None:
    """Connect a mailbox, write the config and start the service.

    It asks for whatever the options leave open. Run it again to add an account.

    \b
    Examples:
      mailfilter setup
      mailfilter setup --address me@example.org --provider fastmail
      mailfilter setup --address me@example.org --host imap.example.org \\
          --password-file ~/mail.password --yes
    """
    from mailfilter.cli.setup_account import Flags
    from mailfilter.cli.setup_steps import set_up

    flags |= {key: True for key in ("add", "service") if yes and flags[key] is None}
    set_up(Flags(**flags))
