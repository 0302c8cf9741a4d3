"""`mailfilter undo`"""

from pathlib import Path

import click

from mailfilter.app.undo import put_back
from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.times import Moment
from mailfilter.config import load_settings
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import short_id
from mailfilter.text import counted, printable


@click.command("undo")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--since", type=Moment(), help="Everything moved since then: 2h, 3d, yesterday, 2026-03-01.")
@account_option
@config_option
def command(
    ids: tuple[str, ...], since: float | None, account_name: str | None, config_path: Path | None
) -> None:
    """Put back mail that mailfilter moved.

    That includes mail that it returned from Junk, though --since spares what you have read, answered or
    flagged. It stays put back, and teaches nothing. To teach that a message is good, move it yourself.

    \b
    Examples:
      mailfilter undo 3fa4c81d07
      mailfilter undo --since 2h
    """
    if bool(ids) == (since is not None):
        raise click.UsageError("Give either ids from mailfilter history, or --since.")
    total, problems = 0, []
    for entry, problem in put_back(load_settings(config_path), account_name, ids, since or 0):
        if problem:
            problems.append(f"{short_id(entry.identity)} {problem}.")
        else:
            total += 1
            where = " in Junk" if entry.in_junk else ""
            click.echo(
                printable(f"{short_id(entry.identity)} is back{where}: {entry.sender}: {entry.subject}")
            )
    click.echo(f"Put back {counted(total, 'message')}.")
    if problems:
        raise MailfilterError("\n".join(problems))
