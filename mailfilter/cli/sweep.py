"""`mailfilter sweep`"""

import secrets
import shlex
from collections.abc import Sequence
from typing import NamedTuple

import click

from mailfilter.app.corrections.old_mailings import Sender, keep_in_inbox, preview_senders
from mailfilter.app.corrections.sweep import move_previewed, preview_spam
from mailfilter.cli.numbered import PAGE, NumberedList
from mailfilter.cli.options import Accounts, Moment, for_accounts
from mailfilter.cli.terminal import SCORES, ask, confirm, local, say
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision
from mailfilter.domain.intent import Purpose
from mailfilter.store.journal import Entry
from mailfilter.text import counted, printable

WATCH_ONLY = "Nothing was moved: watch_only is on."


class SweepOptions(NamedTuple):
    yes: bool
    dry_run: bool
    read_too: bool
    list_all: bool


@click.command()
@click.option("--since", type=Moment(), help="Only mail that came since then: 30d, 2026-03-01.")
@click.option("--later", is_flag=True, help="Move the inbox's mailings to Later instead, listed by sender.")
@click.option("--read-too", is_flag=True, help="With --later: also the senders whom you read.")
@click.option("--list-all", is_flag=True, help=f"With --later: list every sender, not the first {PAGE}.")
@click.option("-y", "--yes", is_flag=True, help="Move without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the preview.")
@for_accounts
def sweep(settings: Settings, accounts: Accounts, since: float | None, later: bool, **flags: bool) -> None:
    """Sort the backlog of unread mail, after a preview.

    Mail that you answered, flagged, rescued or put back with undo is left alone. So is mail that you read,
    except with --later. That leaves out the senders whom you mostly read, and lets you keep others by number.

    \b
    Examples:
      mailfilter sweep
      mailfilter sweep --since 90d --yes
      mailfilter sweep --later
    """
    options = SweepOptions(**flags)
    if (options.read_too or options.list_all) and not later:
        raise click.UsageError("--read-too and --list-all go with --later.")
    for account in accounts:
        if later:
            _sweep_mailings(settings, account, since or 0, options)
        else:
            _sweep_spam(settings, account, since or 0, options)


def _sweep_spam(settings: Settings, account: Account, since: float, options: SweepOptions) -> None:
    spam = preview_spam(settings, account, since)
    if not spam:
        say(f"{account.name}: found no spam among the unread mail.")
        return
    for entry, decision in spam.items():
        why = decision.rule or f"{decision.score:+.1f}"
        what = printable(f"{entry.sender}: {entry.subject}", 120)
        click.echo(f"{why:>9}  {local(entry.received)}  {what}")
    count = counted(len(spam), "unread message")
    say(f"{account.name}: {count} would move to Junk, the least sure listed last.", SCORES)
    if account.watch_only:
        say(WATCH_ONLY)
    elif _agrees_to_move(options):
        _move(settings, account, spam, Purpose.SORT)
    else:
        say("Nothing was moved: to move them, run mailfilter sweep --yes.")


def _agrees_to_move(options: SweepOptions) -> bool:
    if options.dry_run:
        return False
    return options.yes or confirm("Move them?", "--yes", default=False)


def _sweep_mailings(settings: Settings, account: Account, since: float, options: SweepOptions) -> None:
    everyone = preview_senders(settings, account, since)
    senders = [sender for sender in everyone if options.read_too or not sender.is_read]
    listing = NumberedList([_line(sender) for sender in senders])
    if senders:
        click.echo("      Mailings  Opened  Sender")
        listing.show_more(len(senders) if options.list_all else PAGE)
    left_out = len(everyone) - len(senders)
    if left_out:
        say(f"Left out {counted(left_out, 'sender')} whom you read. sweep --later --read-too takes them too.")
    if not senders:
        say(f"{account.name}: found no mailings to move.")
        return
    _say_total(account, senders)
    if account.watch_only:
        say(WATCH_ONLY)
        return
    if options.dry_run:
        kept = None
    elif options.yes:
        kept = set[int]()
    else:
        kept = _ask_whom_to_keep(account, senders, listing)
    if kept is None:
        command = "mailfilter sweep --later" + (" --read-too" if options.read_too else "")
        say(f"Nothing was moved: to move them, run {command} --yes.")
        return
    _move_all_but(settings, account, senders, kept)


def _move_all_but(settings: Settings, account: Account, senders: Sequence[Sender], kept: set[int]) -> None:
    if kept:
        keep_in_inbox(settings, account, [senders[index] for index in kept])
        say(f"Kept {counted(len(kept), 'sender')} in the inbox, where their next mailings stay too.")
    mailings: dict[Entry, Decision] = {}
    for sender in _without(senders, kept):
        mailings |= sender.mailings
    if mailings:
        _move(settings, account, mailings, Purpose.TIDY)


def _line(sender: Sender) -> str:
    who = f"{sender.address} ({sender.name})" if sender.name else sender.address
    return f"{len(sender.mailings):8,}  {sender.share_opened:6.0%}  {printable(who, 80) or '(no address)'}"


def _without(senders: Sequence[Sender], kept: set[int]) -> list[Sender]:
    return [sender for index, sender in enumerate(senders) if index not in kept]


def _say_total(account: Account, senders: Sequence[Sender]) -> None:
    mailings = counted(sum(len(sender.mailings) for sender in senders), "mailing")
    whose = counted(len(senders), "sender")
    say(f"{account.name}: {mailings} would move to {account.folders.later}, from {whose}.")


def _ask_whom_to_keep(account: Account, senders: Sequence[Sender], listing: NumberedList) -> set[int] | None:
    """The indexes of the senders who stay in the inbox. None calls the sweep off."""
    kept: set[int] = set()
    while len(kept) < len(senders):
        question = f"Move them? Type y or n, or the numbers of senders to keep in the inbox{listing.hint}"
        answer = ask(question, "--yes", "n").lower()
        if answer in ("y", "yes"):
            break
        if answer in ("n", "no"):
            return None
        if picked := listing.pick(answer):
            kept |= picked
            addresses = [senders[index].address for index in sorted(picked)]
            say(printable(f"Keeping {', '.join(addresses)}", 300))
            _say_total(account, _without(senders, kept))
    return kept


def _move(settings: Settings, account: Account, decisions: dict[Entry, Decision], purpose: Purpose) -> None:
    sweep_id = secrets.token_hex(3)
    moved = move_previewed(settings, account, decisions, purpose, sweep_id)
    say(f"Moved {counted(moved, 'message')}. To put them back:")
    flag = f" --account {shlex.quote(account.name)}" if len(settings.accounts) > 1 else ""
    click.echo(f"  mailfilter undo --sweep {sweep_id}{flag}")
