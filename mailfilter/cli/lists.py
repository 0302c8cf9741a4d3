"""`mailfilter block` and `allow`"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import click

from mailfilter.app.corrections.lists import add_entries, entries_in_force, remove_entry, share_entries
from mailfilter.cli.options import Accounts, for_accounts
from mailfilter.cli.terminal import say
from mailfilter.config import Settings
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
        entries = list(dict.fromkeys(chain.from_iterable(map(_entries_in, typed))))
        if remove and not entries:
            raise click.UsageError("Name the addresses or domains to remove.")
        problems = [_remove(settings, accounts, name, entry) for entry in entries if remove]
        if entries and click.get_current_context().params["account"] is None:
            share_entries(settings, name, entries, are_removed=remove)
        if any(problems):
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
