"""What `block` and `allow` share."""

from pathlib import Path

import click

from mailfilter.app.lists import add_entries, entries_in_force, remove_entry
from mailfilter.cli.options import account_option, config_option
from mailfilter.config import Account, Settings, load_settings
from mailfilter.config.values import SENDER_FORMS, sender_entry
from mailfilter.errors import MailfilterError
from mailfilter.store.senders import ListName
from mailfilter.text import printable


def list_command(name: ListName, help_text: str) -> click.Command:
    @click.command(name, help=help_text)
    @click.argument("typed", metavar="[ENTRY]...", nargs=-1)
    @click.option("--remove", is_flag=True, help="Take the entries off the list.")
    @account_option
    @config_option
    def command(
        typed: tuple[str, ...], remove: bool, account_name: str | None, config_path: Path | None
    ) -> None:
        entries = list(dict.fromkeys(_entry(one) for text in typed for one in _apart(text)))
        if remove and not entries:
            raise click.UsageError("Name the addresses or domains to remove.")
        settings = load_settings(config_path)
        accounts = settings.select(account_name)
        if remove:
            if problems := [found for one in entries if (found := _remove(settings, accounts, name, one))]:
                raise MailfilterError("\n".join(problems))
            return
        for account in accounts:
            if entries:
                add_entries(settings, account, name, entries)
                click.echo(printable(f"{account.name}: {name}ed {', '.join(entries)}, from the next pass."))
                continue
            listings = entries_in_force(settings, account, name)
            click.echo(printable(f"{account.name}: {'' if listings else f'nobody is {name}ed.'}"))
            for entry, source in listings:
                click.echo(f"  {printable(entry):40} {source}")

    return command


def _apart(text: str) -> list[str]:
    """People part entries with commas too, but a name before an address may hold one."""
    return [text] if "<" in text else text.replace(",", " ").replace(";", " ").split() or [text]


def _entry(typed: str) -> str:
    if entry := sender_entry(typed):
        return entry
    raise MailfilterError(f"Nothing was changed. Instead of '{printable(typed, 80)}', {SENDER_FORMS}.")


def _remove(settings: Settings, accounts: tuple[Account, ...], name: ListName, entry: str) -> str | None:
    """Return what is in the way."""
    removed = [account for account in accounts if remove_entry(settings, account, name, entry)]
    for account in removed:
        click.echo(printable(f"{account.name}: removed {entry}."))
    if any(entry in getattr(holder, name) for holder in (settings, *accounts)):
        return f"{entry} stays {name}ed, since {settings.path} lists it. Take it out there."
    return None if removed else f"{entry} is not on the list. To see the list, run mailfilter {name}."
