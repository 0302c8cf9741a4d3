"""`mailfilter history`"""

import json
from pathlib import Path

import click

from mailfilter.app.history import Event, Search, history
from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import Moment, iso, local
from mailfilter.config import load_settings
from mailfilter.store.journal import short_id
from mailfilter.text import printable

KINDS = ("spam", "unsure", "good", "ham", "corrections")


@click.command("history")
@click.option("--sender", default="", help="A part of the address or name.")
@click.option("--subject", default="", help="A part of the subject.")
@click.option("--since", type=Moment(), help="Such as 2h, 3d, yesterday or 2026-03-01.")
@click.option(
    "--only", type=click.Choice(KINDS, case_sensitive=False), help="One verdict, or your corrections."
)
@click.option(
    "--limit", type=click.IntRange(1, 10**6), default=50, show_default=True, help="The latest so many."
)
@json_option
@account_option
@config_option
def command(
    sender: str,
    subject: str,
    since: float | None,
    only: str | None,
    limit: int,
    as_json: bool,
    account_name: str | None,
    config_path: Path | None,
) -> None:
    """List decisions and corrections, the latest last.

    The first column is the id that explain, undo and forget take.

    \b
    Examples:
      mailfilter history
      mailfilter history --only spam --since yesterday
      mailfilter history --sender müller --subject invoice
    """
    settings = load_settings(config_path)
    events = history(
        settings,
        account_name,
        since or 0,
        "ham" if only == "good" else only,
        limit + 1,
        Search(sender, subject),
    )
    if as_json:
        click.echo(json.dumps(list(map(_as_json, events[-limit:])), indent=2))
        return
    if len(events) > limit:
        click.echo(f"These are the latest {limit:,}. For more, raise --limit.", err=True)
    for event in events[-limit:]:
        entry, name = event.entry, f"{event.account.name}  " if len(settings.select(account_name)) > 1 else ""
        what = f"{printable(name + (entry.sender or '(no sender)'), 80)}: {printable(entry.subject, 60)}"
        click.echo(
            f"{short_id(entry.identity)}  {local(event.time)}  {printable(_summary(event), 60):38}  {what}"
        )
    if not events:
        click.echo("Nothing to show.")


def _as_json(event: Event) -> dict[str, object]:
    entry = event.entry
    common: dict[str, object] = {
        "id": short_id(entry.identity),
        "sender": entry.sender,
        "subject": entry.subject,
    }
    common |= {"time": iso(event.time) or "", "account": event.account.name, "category": entry.category}
    if event.taught:
        return {**common, "kind": "correction", "label": event.taught, "in_force": event.is_in_force}
    decision = {key: getattr(entry, key) for key in ("verdict", "score", "rule", "moved_to")}
    return {
        **common,
        "kind": "decision",
        **decision,
        "undone": bool(entry.undone_at),
        "returned": bool(entry.in_junk),
    }


def _summary(event: Event) -> str:
    entry = event.entry
    if event.taught:
        deed = "you junked it" if event.taught == "spam" else "you rescued it"
        return deed if event.is_in_force else f"{deed} (since dropped)"
    if entry.in_junk:
        return f"returned from Junk ({entry.rule})" + (", undone" if entry.undone_at else "")
    outcome = "undone" if entry.undone_at else f"to {entry.moved_to}" if entry.moved_to else "left"
    category = f"{entry.category}, " if entry.category else ""
    verdict = "good" if entry.verdict == "ham" else entry.verdict
    return f"{category}{verdict} ({entry.rule or f'{entry.score:+.1f}'}), {outcome}"
