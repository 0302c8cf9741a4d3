"""`mailfilter forget`"""

import sys
from pathlib import Path

import click

from mailfilter.app.choosing import find_messages
from mailfilter.app.forget import forget
from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.times import Moment
from mailfilter.config import Account, load_settings
from mailfilter.config.values import sender_entry
from mailfilter.text import counted, printable

ASKS_ABOVE = 50


@click.command("forget")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--sender", metavar="ADDRESS", help="All lessons from this address, and the trust in it.")
@click.option("--since", type=Moment(), help="All lessons taken since then: 2h, 3d, yesterday, 2026-03-01.")
@click.option("-y", "--yes", is_flag=True, help=f"Do not ask before dropping over {ASKS_ABOVE} lessons.")
@account_option
@config_option
def command(
    ids: tuple[str, ...],
    sender: str | None,
    since: float | None,
    yes: bool,
    account_name: str | None,
    config_path: Path | None,
) -> None:
    """Drop lessons, as if they had never been learned.

    No mail moves. A forgotten message teaches nothing more, unless you move it into or out of Junk again.

    \b
    Examples:
      mailfilter forget 3fa4c81d07
      mailfilter forget --sender news@shop.example
      mailfilter forget --since 2h
    """
    if bool(ids) == (sender is not None or since is not None):
        raise click.UsageError("Give either ids from mailfilter history, or --sender or --since.")
    if sender is not None and "@" not in (sender := sender_entry(sender) or ""):
        raise click.BadParameter("give a whole address, such as news@shop.example.", param_hint="--sender")

    def confirm(account: Account, count: int) -> None:
        if count > ASKS_ABOVE and not yes and sys.stdin.isatty():
            click.confirm(printable(f"{account.name}: drop {count:,} lessons for good?"), abort=True)

    settings = load_settings(config_path)
    named = find_messages(settings, account_name, ids)
    for account in named or settings.select(account_name):
        count = forget(settings, account, named.get(account, ()), sender, since, confirm)
        click.echo(printable(f"{account.name}: forgot {counted(count, 'lesson')}."))
