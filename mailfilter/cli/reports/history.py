"""`mailfilter history`"""

import click

from mailfilter.app.reports.history import Event, find_events
from mailfilter.cli.options import Accounts, Moment, for_accounts, json_option
from mailfilter.cli.terminal import iso, local, say, say_json
from mailfilter.config import Settings
from mailfilter.domain.decision import FOR_OWNERS, Rule
from mailfilter.store.corrections import Correction
from mailfilter.store.journal import Entry, short_id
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
def history(
    settings: Settings,
    accounts: Accounts,
    sender: str,
    subject: str,
    since: float | None,
    only: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """List decisions and corrections, the latest last.

    The first column is the id that explain, undo and forget take.

    \b
    Examples:
      mailfilter history
      mailfilter history --only spam --since yesterday
      mailfilter history --sender müller --subject invoice
    """
    if only == "good":
        only = "ham"
    events = find_events(settings, accounts, since=since or 0, only=only, sender=sender, subject=subject)
    latest = events[-limit:]
    if as_json:
        say_json([_as_json(event) for event in latest])
        return
    if len(events) > limit:
        click.echo(f"These are the latest {limit:,}. For more, raise --limit.", err=True)
    for event in latest:
        click.echo(_as_line(event, with_account=len(accounts) > 1))
    if not events:
        say("Nothing to show.")


def _as_line(event: Event, *, with_account: bool) -> str:
    entry = event.entry
    sender = entry.sender or "(no sender)"
    if with_account:
        sender = f"{event.account.name}  {sender}"
    what = f"{printable(sender, 80)}: {printable(entry.subject, 60)}"
    summary = _correction_in_words(event.correction, entry) if event.correction else _decision_in_words(entry)
    return f"{short_id(entry.identity)}  {local(event.time)}  {printable(summary, 60):38}  {what}"


def _as_json(event: Event) -> dict[str, object]:
    entry = event.entry
    common: dict[str, object] = {
        "id": short_id(entry.identity),
        "time": iso(event.time),
        "account": event.account.name,
        "sender": entry.sender,
        "subject": entry.subject,
        "category": entry.category,
    }
    correction = event.correction
    if correction and correction.folder:
        return common | {"kind": "placing", "folder": correction.folder, "in_force": correction.is_in_force}
    if correction:
        return common | {"kind": "correction", "label": correction.taught, "in_force": correction.is_in_force}
    return common | {
        "verdict": entry.verdict,
        "score": entry.score,
        "rule": entry.rule,
        "moved_to": entry.moved_to,
        "kind": "decision",
        "undone": bool(entry.undone_at),
        "returned": bool(entry.in_junk),
    }


def _correction_in_words(correction: Correction, entry: Entry) -> str:
    if entry.rule == Rule.CARER and correction.time == entry.moved_at:
        deed = "your carer junked it"
    elif correction.taught == "spam":
        deed = "you junked it"
    elif correction.taught == "ham":
        deed = "you rescued it"
    else:
        deed = f"you put it in {correction.folder}"
    return deed if correction.is_in_force else f"{deed} (since dropped)"


def _decision_in_words(entry: Entry) -> str:
    if entry.in_junk:
        returned = f"returned from Junk ({entry.rule})"
        return f"{returned}, undone" if entry.undone_at else returned
    if entry.undone_at:
        outcome = "undone"
    elif entry.moved_to:
        outcome = f"to {entry.moved_to}"
    else:
        outcome = "left"
    category = f"{entry.category}, " if entry.category else ""
    verdict = FOR_OWNERS.get(entry.verdict or "")
    why = entry.rule or f"{entry.score:+.1f}"
    return f"{category}{verdict} ({why}), {outcome}"
