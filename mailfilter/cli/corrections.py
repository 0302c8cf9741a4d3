"""`mailfilter undo` and `forget`"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from mailfilter.app.choosing import find_messages
from mailfilter.app.corrections.forget import drop_lessons, find_lessons
from mailfilter.app.corrections.undo import Span, has_moves_into, put_back, targets_of, undoable
from mailfilter.cli.options import Accounts, Moment, for_accounts
from mailfilter.cli.terminal import on_terminal, say
from mailfilter.config import Settings
from mailfilter.config.values import sender_entry
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import short_id
from mailfilter.store.state import open_store
from mailfilter.text import counted

ASKS_ABOVE = 50
UNDO_ASKS_ABOVE = 20


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--since", type=Moment(), help="Everything moved since then: 2h, 3d, yesterday, 2026-03-01.")
@click.option("--folder", metavar="NAME", help="Only the moves into this folder.")
@click.option("--sweep", metavar="ID", help="Only the moves of the sweep that printed this id.")
@click.option("-y", "--yes", is_flag=True, help=f"Do not ask before moving over {UNDO_ASKS_ABOVE} messages.")
@for_accounts
def undo(settings: Settings, accounts: Accounts, ids: Sequence[str], yes: bool, **limits: Any) -> None:
    """Put back mail that mailfilter moved.

    That includes mail that it returned from Junk, though --since spares what you have read, answered or
    flagged. It stays put back, and teaches nothing. To teach that a message is good, move it yourself.

    \b
    Examples:
      mailfilter undo 3fa4c81d07
      mailfilter undo --since 2h
      mailfilter undo --folder Later
    """
    span = Span(**limits)
    has_limits = span != Span()
    if bool(ids) == has_limits:
        raise click.UsageError("Give either ids from mailfilter history, or --since, --folder or --sweep.")
    if span.folder is not None:
        _mention_other_folders(settings, accounts, span.folder)
    if not (ids or yes) and on_terminal():
        _confirm_if_large(settings, accounts, span)
    named = find_messages(settings, accounts, ids)
    total = 0
    problems = []
    for account in named or accounts:
        for entry, problem in put_back(settings, account, named.get(account, ()), span):
            if problem:
                problems.append(f"{short_id(entry.identity)} {problem}.")
            else:
                total += 1
                where = " in Junk" if entry.in_junk else ""
                say(f"{short_id(entry.identity)} is back{where}: {entry.sender}: {entry.subject}")
    say(f"Put back {counted(total, 'message')}.")
    if problems:
        raise MailfilterError("\n".join(problems))


def _mention_other_folders(settings: Settings, accounts: Accounts, typed: str) -> None:
    """If we moved nothing into the folder that was typed, name those that may have been meant."""
    names: set[str] = set()
    for account in accounts:
        names |= targets_of(settings, account)
    if names and not any(has_moves_into(settings, account, typed) for account in accounts):
        say(f"No move into {typed} is on record. There are moves into: {', '.join(sorted(names))}.")


def _confirm_if_large(settings: Settings, accounts: Accounts, span: Span) -> None:
    moves: Counter[tuple[str, str | None, bool]] = Counter()
    for account in accounts:
        for entry in undoable(settings, account, span):
            moves[account.name, entry.moved_to, bool(entry.in_junk)] += 1
    if moves.total() > UNDO_ASKS_ABOVE:
        for (name, folder, was_return), count in moves.items():
            origin = "Junk" if was_return else "the inbox"
            say(f"{name}: {counted(count, 'message')} would go from {folder} back to {origin}.")
        click.confirm("Put them back?", abort=True)


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--sender", metavar="ADDRESS", help="All lessons from this address, its places, and the trust in it."
)
@click.option("--since", type=Moment(), help="All lessons taken since then: 2h, 3d, yesterday, 2026-03-01.")
@click.option("-y", "--yes", is_flag=True, help=f"Do not ask before dropping over {ASKS_ABOVE} lessons.")
@for_accounts
def forget(
    settings: Settings, accounts: Accounts, ids: list[str], sender: str | None, since: float | None, yes: bool
) -> None:
    """Drop lessons, as if they had never been learned.

    No mail moves. A forgotten message teaches nothing more, unless you move it into or out of Junk again.

    \b
    Examples:
      mailfilter forget 3fa4c81d07
      mailfilter forget --sender news@shop.example
      mailfilter forget --since 2h
    """
    has_limits = sender is not None or since is not None
    if bool(ids) == has_limits:
        raise click.UsageError("Give either ids from mailfilter history, or --sender or --since.")
    if sender is not None:
        sender = _whole_address(sender)
    # With --since, only some of the sender's lessons go, so the trust in them stays.
    former_correspondent = sender if since is None else None
    named = find_messages(settings, accounts, ids)
    for account in named or accounts:
        with open_store(settings.account_dir(account)) as store:
            if named:
                chosen = [entry.identity for entry in named[account]]
            else:
                chosen = find_lessons(store, sender, since)
            if len(chosen) > ASKS_ABOVE and not yes and on_terminal():
                click.confirm(f"{account.name}: drop {len(chosen):,} lessons for good?", abort=True)
            was_written_to = since is None and store.sent.written_at(sender or "")
            count = drop_lessons(settings, account, store, chosen, former_correspondent)
        report = f"{account.name}: forgot {counted(count, 'lesson')}."
        if was_written_to:
            report += " That you wrote to this address no longer earns it trust."
        elif not count:
            report += " Nothing had been learned from that. To take a move back, use mailfilter undo."
        say(report)


def _whole_address(typed: str) -> str:
    address = sender_entry(typed) or ""
    if "@" not in address:
        raise click.BadParameter("give a whole address, such as news@shop.example.", param_hint="--sender")
    return address
