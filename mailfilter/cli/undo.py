"""`mailfilter undo`"""

from pathlib import Path

import click

from mailfilter.cli.options import account_option, config_option
from mailfilter.cli.times import Moment
from mailfilter.errors import MailfilterError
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

    It stays put back, and teaches nothing. To teach that a message is good, move it in your mail client.

    \b
    Examples:
      mailfilter undo 3fa4c81d07
      mailfilter undo --since 2h
    """
    if bool(ids) == (since is not None):
        raise click.UsageError("Give either ids from mailfilter history, or --since.")

    from mailfilter.account.undo import undo
    from mailfilter.account.visits import visit
    from mailfilter.app.choosing import find_messages
    from mailfilter.config import load_settings
    from mailfilter.store.journal import short_id

    settings = load_settings(config_path)
    named = find_messages(settings, account_name, ids)
    total, problems = 0, []
    for account in named or settings.select(account_name):
        with visit(settings, account) as mailbox:
            mailbox.catch_up(seconds=0)
            journal = mailbox.store.journal
            entries = (
                journal.moved(since)
                if since is not None
                else [journal.find(e.identity)[0] for e in named[account]]
            )
            returned = set(undo(mailbox, entries))
            pending = set(mailbox.store.intents.identities())
        for entry in entries:
            if entry.identity in returned:
                total += 1
                click.echo(printable(f"{short_id(entry.identity)} is back: {entry.sender}: {entry.subject}"))
            elif entry.identity in pending:
                problems.append(f"{short_id(entry.identity)} is not back yet. See mailfilter status.")
            elif ids and not entry.undone_at:
                reason = (
                    "has been moved or deleted since" if entry.moved_at else "was not moved by mailfilter"
                )
                problems.append(f"{short_id(entry.identity)} {reason}.")
    click.echo(f"Put back {counted(total, 'message')}.")
    if problems:
        raise MailfilterError("\n".join(problems))
