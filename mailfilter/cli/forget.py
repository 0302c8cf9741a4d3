"""`mailfilter forget`"""

import sys
from email.utils import parseaddr
from pathlib import Path

import click

from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.times import Moment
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
    if sender is not None and "@" not in parseaddr(sender)[1].lstrip("@"):
        raise click.BadParameter("give a whole address, such as news@shop.example.", param_hint="--sender")

    from mailfilter.account.learn.models import Modeller
    from mailfilter.app.choosing import find_messages
    from mailfilter.config import load_settings
    from mailfilter.locks import sole_pass
    from mailfilter.mail.domains import ascii_host
    from mailfilter.store.state import open_store

    if sender is not None:
        local, _, domain = parseaddr(sender)[1].lower().rpartition("@")
        sender = f"{local}@{ascii_host(domain)}"
    settings = load_settings(config_path)
    named = find_messages(settings, account_name, ids)
    for account in named or settings.select(account_name):
        folder = settings.account_dir(account)
        with open_store(folder) as store:
            chosen = [entry.identity for entry in named.get(account, ())]
            chosen = chosen or store.lessons.select(sender=sender, since=since)
            if len(chosen) > ASKS_ABOVE and not yes and sys.stdin.isatty():
                click.confirm(
                    printable(f"{account.name}: drop {len(chosen):,} lessons for good?"), abort=True
                )
            with sole_pass(folder), store.transaction():
                count = store.lessons.forget(chosen)
                if sender and since is None:
                    store.senders.forget_recipient(sender)
            if count:
                Modeller(settings, account, store).refresh()
        click.echo(printable(f"{account.name}: forgot {counted(count, 'lesson')}."))
