"""`mailfilter sweep`"""

import shlex
import sys
import time
from pathlib import Path

import click

from mailfilter.app.sweep import find_suspects, move_suspects
from mailfilter.cli.backtest import SCORES
from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.times import Moment, local
from mailfilter.config import load_settings
from mailfilter.text import counted, printable


@click.command("sweep")
@click.option("--since", type=Moment(), help="Only mail that came since then: 30d, 2026-03-01.")
@click.option("--later", is_flag=True, help="Move the inbox's mailings to Later instead, read ones too.")
@click.option("-y", "--yes", is_flag=True, help="Move without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@account_option
@config_option
def command(
    since: float | None,
    later: bool,
    yes: bool,
    dry_run: bool,
    account_name: str | None,
    config_path: Path | None,
) -> None:
    """Sort the backlog of unread mail, after a preview.

    Mail that you answered, flagged, rescued or put back with undo is left alone. So is mail that you read,
    except with --later.

    \b
    Examples:
      mailfilter sweep
      mailfilter sweep --since 90d --yes
      mailfilter sweep --later
    """
    settings = load_settings(config_path)
    for account in settings.select(account_name):
        name = printable(account.name)
        found = find_suspects(settings, account, since or 0, later=later)
        for entry, decision in found:
            what = printable(f"{entry.sender}: {entry.subject}", 120)
            why = "" if later else f"{decision.rule or f'{decision.score:+.1f}':>9}"
            click.echo(f"{why}  {local(entry.received)}  {what}")
        if not found:
            click.echo(f"{name}: found no {'mailings to move' if later else 'spam among the unread mail'}.")
            continue
        where = "Later." if later else f"Junk, the least sure listed last.\n{SCORES}"
        count = counted(len(found), "mailing" if later else "unread message")
        click.echo(f"{name}: {count} would move to {where}")
        if dry_run or account.watch_only or not (yes or _is_confirmed()):
            hint = (
                "watch_only is on"
                if account.watch_only
                else f"to move them, run mailfilter sweep{' --later' * later} --yes"
            )
            click.echo(f"Nothing was moved: {hint}.")
            continue
        since_now = time.strftime("%Y-%m-%d %H:%M:%S")
        moved = move_suspects(settings, account, found, later=later)
        click.echo(f"Moved {counted(moved, 'message')}. To put them back:")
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
