"""`mailfilter block`, `allow`, `undo`, `forget` and `sweep`"""

import re
import shlex
import time
from collections.abc import Iterator, Sequence
from itertools import chain

import click

from mailfilter.app.choosing import find_messages
from mailfilter.app.corrections.lists import add_entries, entries_in_force, remove_entry
from mailfilter.app.corrections.sweep import move_previewed, preview
from mailfilter.app.corrections.undo import drop_lessons, put_back
from mailfilter.cli.options import Accounts, Moment, for_accounts
from mailfilter.cli.terminal import SCORES, confirm, local, on_terminal, say
from mailfilter.config import Settings
from mailfilter.config.values import SENDER_FORMS, sender_entry
from mailfilter.domain.intent import Purpose
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import short_id
from mailfilter.store.senders import ListName
from mailfilter.store.state import open_store
from mailfilter.text import counted, printable

ASKS_ABOVE = 50
_LIST_HELP = """{summary} all new mail from these senders, or list who is {name}ed.

An ENTRY is an address, or a domain with its subdomains. The config is left alone.

\b
Examples:
  mailfilter {name} news@shop.example other.example
  mailfilter {name} --remove other.example
  mailfilter {name}
"""


def _list_command(name: ListName, summary: str) -> click.Command:
    @click.command(name, help=_LIST_HELP.format(name=name, summary=summary))
    @click.argument("typed", metavar="[ENTRY]...", nargs=-1)
    @click.option("--remove", is_flag=True, help="Take the entries off the list.")
    @for_accounts
    def command(settings: Settings, accounts: Accounts, typed: Sequence[str], remove: bool) -> None:
        entries = list(dict.fromkeys(chain.from_iterable(map(_entries_in, typed))))
        if remove and not entries:
            raise click.UsageError("Name the addresses or domains to remove.")
        if remove and any(problems := [_remove(settings, accounts, name, entry) for entry in entries]):
            raise MailfilterError("\n".join(filter(None, problems)))
        for account in () if remove else accounts:
            if entries:
                add_entries(settings, account, name, entries)
                say(f"{account.name}: {name}ed {', '.join(entries)}, from the next pass.")
                continue
            listed = entries_in_force(settings, account, name)
            say(f"{account.name}: {'' if listed else f'nobody is {name}ed.'}")
            for entry, source in listed:
                click.echo(f"  {printable(entry):40} {source}")

    return command


block, allow = _list_command("block", "Junk"), _list_command("allow", "Keep")


def _entries_in(text: str) -> Iterator[str]:
    """People part entries with commas too, but a name before an address may hold one."""
    for typed in [text] if "<" in text else re.findall(r"[^\s,;]+", text) or [text]:
        if not (entry := sender_entry(typed)):
            raise MailfilterError(f"Nothing was changed. Instead of '{typed[:80]}', {SENDER_FORMS}.")
        yield entry


def _remove(settings: Settings, accounts: Accounts, name: ListName, entry: str) -> str | None:
    """Return what is in the way."""
    removed = [account for account in accounts if remove_entry(settings, account, name, entry)]
    say(*(f"{account.name}: removed {entry}." for account in removed))
    if any(entry in getattr(holder, name) for holder in (settings, *accounts)):
        return f"{entry} stays {name}ed, since {settings.path} lists it. Take it out there."
    return None if removed else f"{entry} is not on the list. To see the list, run mailfilter {name}."


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--since", type=Moment(), help="Everything moved since then: 2h, 3d, yesterday, 2026-03-01.")
@for_accounts
def undo(settings: Settings, accounts: Accounts, ids: Sequence[str], since: float | None) -> None:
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
    named, total, problems = find_messages(settings, accounts, ids), 0, []
    for account in named or accounts:
        for entry, problem in put_back(settings, account, named.get(account, ()), since or 0):
            if problem:
                problems.append(f"{short_id(entry.identity)} {problem}.")
            else:
                total, where = total + 1, " in Junk" if entry.in_junk else ""
                say(f"{short_id(entry.identity)} is back{where}: {entry.sender}: {entry.subject}")
    say(f"Put back {counted(total, 'message')}.")
    if problems:
        raise MailfilterError("\n".join(problems))


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--sender", metavar="ADDRESS", help="All lessons from this address, and the trust in it.")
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
    if bool(ids) == (sender is not None or since is not None):
        raise click.UsageError("Give either ids from mailfilter history, or --sender or --since.")
    if sender is not None and "@" not in (sender := sender_entry(sender) or ""):
        raise click.BadParameter("give a whole address, such as news@shop.example.", param_hint="--sender")
    named = find_messages(settings, accounts, ids)
    for account in named or accounts:
        with open_store(settings.account_dir(account)) as store:
            chosen = [one.identity for one in named.get(account, ())] or store.lessons.select(sender, since)
            if len(chosen) > ASKS_ABOVE and not yes and on_terminal():
                click.confirm(f"{account.name}: drop {len(chosen):,} lessons for good?", abort=True)
            count = drop_lessons(settings, account, store, chosen, sender if since is None else None)
        hint = " Nothing had been learned from that. To take a move back, use mailfilter undo." * (not count)
        say(f"{account.name}: forgot {counted(count, 'lesson')}.{hint}")


@click.command()
@click.option("--since", type=Moment(), help="Only mail that came since then: 30d, 2026-03-01.")
@click.option("--later", is_flag=True, help="Move the inbox's mailings to Later instead, read ones too.")
@click.option("-y", "--yes", is_flag=True, help="Move without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@for_accounts
def sweep(
    settings: Settings, accounts: Accounts, since: float, later: bool, yes: bool, dry_run: bool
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
    purpose = Purpose.TIDY if later else Purpose.SORT
    for account in accounts:
        if not (found := preview(settings, account, since or 0, purpose)):
            say(f"{account.name}: found no {'mailings to move' if later else 'spam among the unread mail'}.")
            continue
        for entry, decision in found.items():
            why = "" if later else f"{decision.rule or f'{decision.score:+.1f}':>9}"
            what = printable(f"{entry.sender}: {entry.subject}", 120)
            click.echo(f"{why}  {local(entry.received)}  {what}")
        count = counted(len(found), "mailing" if later else "unread message")
        where = "Later." if later else "Junk, the least sure listed last."
        say(f"{account.name}: {count} would move to {where}", not later and SCORES)
        if account.watch_only:
            say("Nothing was moved: watch_only is on.")
        elif dry_run or not (yes or confirm("Move them?", "--yes", default=False)):
            say(f"Nothing was moved: to move them, run mailfilter sweep{' --later' * later} --yes.")
        else:
            started, flag = time.strftime("%Y-%m-%d %H:%M:%S"), f" --account {shlex.quote(account.name)}"
            moved = move_previewed(settings, account, found, purpose)
            say(f"Moved {counted(moved, 'message')}. To put them back:")
            click.echo(f"  mailfilter undo --since '{started}'{flag * (len(settings.accounts) > 1)}")
