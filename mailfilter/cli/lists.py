"""`mailfilter block` and `allow`"""

import re
from collections.abc import Sequence

import click

from mailfilter.app.corrections.lists import add_entries, entries_in_force, remove_entry, share_entries
from mailfilter.cli.options import Accounts, for_accounts
from mailfilter.cli.terminal import say
from mailfilter.config import Account, Settings
from mailfilter.config.values import SENDER_FORMS, sender_entry
from mailfilter.errors import MailfilterError
from mailfilter.store.lists import ListName
from mailfilter.text import printable

_LIST_HELP = """{summary} all new mail from these senders, or list who is {name}ed.

An ENTRY is an address, or a domain with its subdomains. The config is left alone. Without
--account, it also holds for accounts that you add later.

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
        entries = _parse_entries(typed)
        is_for_all = click.get_current_context().params["account"] is None
        if remove:
            _remove_all(settings, accounts, name, entries, is_for_all=is_for_all)
        elif entries:
            _add_all(settings, accounts, name, entries, is_for_all=is_for_all)
        else:
            for account in accounts:
                _show(settings, account, name)

    return command


block = _list_command("block", summary="Junk")
allow = _list_command("allow", summary="Keep")


def _parse_entries(arguments: Sequence[str]) -> list[str]:
    """Each once, in the order in which they were typed."""
    entries = []
    for argument in arguments:
        for typed in _split_argument(argument):
            entry = sender_entry(typed)
            if not entry:
                raise MailfilterError(f"Nothing was changed. Instead of '{typed[:80]}', {SENDER_FORMS}.")
            entries.append(entry)
    return list(dict.fromkeys(entries))


def _split_argument(argument: str) -> list[str]:
    """People part entries with commas too, but a name before an address may hold one."""
    if "<" in argument:
        return [argument]
    return re.findall(r"[^\s,;]+", argument) or [argument]


def _show(settings: Settings, account: Account, name: ListName) -> None:
    listed = entries_in_force(settings, account, name)
    say(f"{account.name}:" if listed else f"{account.name}: nobody is {name}ed.")
    for entry, source in listed:
        click.echo(f"  {printable(entry):40} {source}")


def _add_all(
    settings: Settings, accounts: Accounts, name: ListName, entries: list[str], *, is_for_all: bool
) -> None:
    if is_for_all:
        share_entries(settings, name, entries, are_removed=False)
    for account in accounts:
        add_entries(settings, account, name, entries)
        say(f"{account.name}: {name}ed {', '.join(entries)}, from the next pass.")


def _remove_all(
    settings: Settings, accounts: Accounts, name: ListName, entries: list[str], *, is_for_all: bool
) -> None:
    if not entries:
        raise click.UsageError("Name the addresses or domains to remove.")
    problems = []
    for entry in entries:
        problem = _remove(settings, accounts, name, entry)
        if problem:
            problems.append(problem)
    if is_for_all:
        share_entries(settings, name, entries, are_removed=True)
    if problems:
        raise MailfilterError("\n".join(problems))


def _remove(settings: Settings, accounts: Accounts, name: ListName, entry: str) -> str | None:
    """Return what is in the way."""
    removed = [account for account in accounts if remove_entry(settings, account, name, entry)]
    for account in removed:
        say(f"{account.name}: removed {entry}.")
    if any(entry in getattr(holder, name) for holder in (settings, *accounts)):
        return f"{entry} stays {name}ed, since {settings.path} lists it. Take it out there."
    return None if removed else f"{entry} is not on the list. To see the list, run mailfilter {name}."
