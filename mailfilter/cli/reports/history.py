"""`mailfilter history`"""

from typing import Any

import click

from mailfilter.app.reports.history import Event, find_events
from mailfilter.cli.options import Accounts, Moment, for_accounts, json_option
from mailfilter.cli.terminal import iso, local, say, say_json
from mailfilter.config import Settings
from mailfilter.domain.decision import FOR_OWNERS, Rule
from mailfilter.store.journal import short_id
from mailfilter.text import printable

_KINDS = click.Choice(["spam", "unsure", "good", "ham", "corrections"], case_sensitive=False)


@click.command()
@click.option("--sender", default="", help="A part of the address or name.")
@click.option("--subject", default="", help="A part of the subject.")
@click.option("--since", type=Moment(), help="Such as 2h, 3d, yesterday or 2026-03-01.")
@click.option("--only", type=_KINDS, help="One verdict, or your corrections.")
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, help="The latest so many. Default: 50.")
@json_option
@for_accounts
def history(settings: Settings, accounts: Accounts, limit: int, as_json: bool, **search: Any) -> None:
    """List decisions and corrections, the latest last.

    The first column is the id that explain, undo and forget take.

    \b
    Examples:
      mailfilter history
      mailfilter history --only spam --since yesterday
      mailfilter history --sender müller --subject invoice
    """
    search |= {"since": search["since"] or 0, "only": "ham" if search["only"] == "good" else search["only"]}
    events = find_events(settings, accounts, **search)
    if as_json:
        say_json(list(map(_as_json, events[-limit:])))
        return
    if len(events) > limit:
        click.echo(f"These are the latest {limit:,}. For more, raise --limit.", err=True)
    for event in events[-limit:]:
        entry, name = event.entry, f"{event.account.name}  " if len(accounts) > 1 else ""
        what = f"{printable(name + (entry.sender or '(no sender)'), 80)}: {printable(entry.subject, 60)}"
        summary = printable(_summary(event), 60)
        click.echo(f"{short_id(entry.identity)}  {local(event.time)}  {summary:38}  {what}")
    say(not events and "Nothing to show.")


def _as_json(event: Event) -> dict[str, object]:
    entry = event.entry
    common = {"id": short_id(entry.identity), "time": iso(event.time), "account": event.account.name}
    common |= {key: getattr(entry, key) for key in ("sender", "subject", "category")}
    if said := event.correction:
        what = {"kind": "placing", "folder": said.folder}
        what = what if said.folder else {"kind": "correction", "label": said.taught}
        return {**common, **what, "in_force": said.is_in_force}
    common |= {key: getattr(entry, key) for key in ("verdict", "score", "rule", "moved_to")}
    return {**common, "kind": "decision", "undone": bool(entry.undone_at), "returned": bool(entry.in_junk)}


def _summary(event: Event) -> str:
    entry = event.entry
    if said := event.correction:
        deed = {"spam": "you junked it", "ham": "you rescued it"}.get(
            said.taught, f"you put it in {said.folder}"
        )
        if entry.rule == Rule.CARER and said.time == entry.moved_at:
            deed = "your carer junked it"
        return deed if said.is_in_force else f"{deed} (since dropped)"
    if entry.in_junk:
        return f"returned from Junk ({entry.rule})" + (", undone" if entry.undone_at else "")
    outcome = "undone" if entry.undone_at else f"to {entry.moved_to}" if entry.moved_to else "left"
    category = f"{entry.category}, " if entry.category else ""
    verdict = FOR_OWNERS.get(entry.verdict or "")
    return f"{category}{verdict} ({entry.rule or f'{entry.score:+.1f}'}), {outcome}"
