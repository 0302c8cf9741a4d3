"""`mailfilter check`"""

import platform
import textwrap
from importlib.metadata import version
from pathlib import Path

import click

from mailfilter.app.setup.check import try_everything
from mailfilter.app.setup.finding import Finding
from mailfilter.cli.options import account_option, config_option
from mailfilter.text import printable

COLOURS = {"ok": "green", "note": "blue", "warn": "yellow", "FAIL": "red"}


@click.command()
@click.option("--report", is_flag=True, help="Leave out all that is personal, for pasting into a bug report.")
@account_option
@config_option
def check(report: bool, account: str | None, config_path: Path | None) -> None:
    """Test the config, the login, and what the provider can do.

    It changes no mail and no lesson. It says which features will not work with your provider. It names the
    fix for the first step that fails, and then exits 1.

    \b
    Examples:
      mailfilter check
      mailfilter check --account work
      mailfilter check --report
    """
    if report:
        python = f"Python {platform.python_version()} on {platform.system()}"
        click.echo(f"mailfilter {version('imap-mailfilter')}, {python}")
    names: list[str] = []
    has_failed = False
    for name, finding in try_everything(config_path, account):
        if name and name not in names:
            names.append(name)
            click.echo(f"\nAccount {len(names)}" if report else f"\n{printable(name)}")
        _show(finding, finding.public if report else finding.detail)
        has_failed |= finding.outcome == "FAIL"
    if has_failed:
        raise click.exceptions.Exit(1)


def _show(finding: Finding, text: str) -> None:
    if not text and finding.outcome == "note":  # it is for the other kind of output
        return
    outcome = click.style(f"{finding.outcome:4}", fg=COLOURS[finding.outcome])
    lines = "\n".join(printable(line) for line in text.split("\n"))
    hanging = textwrap.indent(lines, " " * 18).lstrip()  # further lines begin under the first
    click.echo(f"{outcome}  {finding.step:11} {hanging}".rstrip())
