"""`mailfilter sweep`"""

import shlex
import sys
import time
from pathlib import Path

import click

from mailfilter.app.sweep import find_suspects, junk_suspects
from mailfilter.cli.backtest import SCORES
from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.times import Moment, local
from mailfilter.config import load_settings
from mailfilter.text import counted, printable


@click.command("sweep")
@click.option("--since", type=Moment(), help="Only mail that came since then: 30d, 2026-03-01.")
@click.option("-y", "--yes", is_flag=True, help="Move without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@account_option
@config_option
def command(
    since: float | None, yes: bool, dry_run: bool, account_name: str | None, config_path: Path | None
) -> None:
    """Sort the backlog of unread mail, after a preview.

    Mail that you read, answered, flagged, rescued or put back with undo is left alone.

    \b
    Examples:
      mailfilter sweep
      mailfilter sweep --since 90d --yes
    """
    settings = load_settings(config_path)
    for account in settings.select(account_name):
        name = printable(account.name)
        spam = find_suspects(settings, account, since or 0)
        for entry, decision in spam:
            what = printable(f"{entry.sender}: {entry.subject}", 120)
            click.echo(f"{decision.rule or f'{decision.score:+.1f}':>9}  {local(entry.received)}  {what}")
        if not spam:
            click.echo(f"{name}: found no spam among the unread mail.")
            continue
        click.echo(
            f"{name}: {counted(len(spam), 'unread message')} would move to Junk, the least sure listed last."
            f"\n{SCORES}"
        )
        if dry_run or account.watch_only or not (yes or _is_confirmed()):
            hint = "watch_only is on" if account.watch_only else "to move them, run mailfilter sweep --yes"
            click.echo(f"Nothing was moved: {hint}.")
            continue
        since_now = time.strftime("%Y-%m-%d %H:%M:%S")
        click.echo(f"Moved {counted(junk_suspects(settings, account, spam), 'message')}. To put them back:")
        account_flag = f" --account {shlex.quote(account.name)}" if len(settings.accounts) > 1 else ""
        click.echo(printable(f"  mailfilter undo --since '{since_now}'{account_flag}"))


def _is_confirmed() -> bool:
    try:
        return click.confirm("Move them?")
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo()
        return False
