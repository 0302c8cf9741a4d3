"""`mailfilter check`"""

from pathlib import Path

import click

from mailfilter.app.setup.check import try_everything
from mailfilter.cli.options import account_option, config_option
from mailfilter.text import printable

COLOURS = {"ok": "green", "note": "blue", "warn": "yellow", "FAIL": "red"}


@click.command()
@account_option
@config_option
def check(account: str | None, config_path: Path | None) -> None:
    """Test the config, connection, login, folders and model.

    It changes no mail and no lesson. It names the fix for the first step that fails, and then exits 1.

    \b
    Examples:
      mailfilter check
      mailfilter check --account work
    """
    heading, has_failed = None, False
    for name, (outcome, step, detail) in try_everything(config_path, account):
        if name and name != heading:
            click.echo(f"\n{printable(heading := name)}")
        lines = ("\n" + " " * 18).join(map(printable, detail.split("\n")))
        click.echo(f"{click.style(f'{outcome:4}', fg=COLOURS[outcome])}  {step:11} {lines}")
        has_failed |= outcome == "FAIL"
    if has_failed:
        raise click.exceptions.Exit(1)
