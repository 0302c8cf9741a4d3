"""`mailfilter status`"""

import time
from collections.abc import Iterator
from typing import Any

import click

from mailfilter.app.reports.status import held_back_advice, status_of, week_in_a_line
from mailfilter.cli.options import UNITS, Accounts, for_accounts, json_option
from mailfilter.cli.terminal import iso, say_json
from mailfilter.config import Settings
from mailfilter.files import running_pid
from mailfilter.text import counted, printable


@click.command()
@click.option("--check", is_flag=True, help="Exit with status 1 if an account is unhealthy, for monitoring.")
@json_option
@for_accounts
def status(settings: Settings, accounts: Accounts, check: bool, as_json: bool) -> None:
    """Show what happened this week, and whether all is well.

    It reads only the state, and never connects.

    \b
    Examples:
      mailfilter status
      mailfilter status --check --json
    """
    pid = running_pid(settings.state_dir)
    reports = [status_of(settings, one, is_running=pid is not None) for one in accounts]
    is_healthy = all(one["healthy"] for one in reports)
    if as_json:
        dated = [one | {"last_pass": one["last_pass"] and iso(one["last_pass"])} for one in reports]
        say_json({"running": pid is not None, "pid": pid, "healthy": is_healthy, "accounts": dated})
    else:
        for one in reports:
            week = f"\n  {week_in_a_line(one['week'])}" if "week" in one else ""
            click.echo(printable(one["name"]) + week)
            lines = [("Health", one["problem"] or "working"), *(_details(one) if week else ())]
            click.echo("".join(f"  {title:12} {printable(text)}\n" for title, text in lines if text))
        click.echo(f"mailfilter is running (process {pid})." if pid else "mailfilter is not running.")
    if (check and not is_healthy) or not all("week" in one for one in reports):
        raise SystemExit(1)


def _details(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """A line whose count is 0 is left out."""
    model, corrections, lessons = report["model"], report["corrections"], report["lessons"]
    yield "Held back", report["held_back"] and held_back_advice(report["held_back"])
    yield "Last pass", _ago(report["last_pass"]) if report["last_pass"] else "none yet"
    moved = f"{report['moved_last_day']:,} to Junk in the last day, {report['moved']:,} in 90 days"
    yield "Moved", "nothing: watch_only is on" if report["watch_only"] else moved
    unsure = report["unsure_last_day"]
    yield "Unsure", unsure and f"{unsure:,} in the last day. See mailfilter history --only unsure"
    junked, rescued, kept, missed = report["counted"].values()
    text = f"it wrongly junked {rescued:,} and missed {missed:,}, among {counted(junked + kept, 'message')}"
    yield "Mistakes", (junked or kept) and f"{text} in 90 days, going by your corrections"
    if rescued > model["budget"] * (wanted := kept - missed + rescued):
        rate = f"1 in {wanted / rescued:,.0f} of the mail that you wanted was junked"
        yield "Over budget", f"{rate}, and the budget is 1 in {1 / model['budget']:,.0f}. Keep rescuing it"
    yield "Corrections", f"you junked {corrections['spam']:,} and rescued {corrections['ham']:,}"
    yield "Lessons", f"{lessons['spam']:,} spam, {lessons['ham']:,} good"
    yield "Reading", report["backlog"] and f"{counted(report['backlog'], 'older message')} still to read"
    yield "Unreadable", report["unreadable"] and f"{counted(report['unreadable'], 'message')}, left in place"
    moves = "only clear spam moves" if model["starter_weight"] else "next to nothing moves"
    learning = f"still learning, so {moves}. Keep moving spam to Junk"
    yield "Model", "learned from your mail" if model["calibrated"] else learning
    pending = model["pending"]
    yield "Pending", pending and f"{counted(pending, 'lesson')} still to learn, which needs nothing from you"
    if model["cautious"]:
        yield (
            "Caution",
            "cautious with near copies after several rescues, until the model has learned more",
        )


def _ago(moment: float) -> str:
    seconds = max(0, time.time() - moment)
    name = next((name for name in ("day", "hour", "minute") if seconds >= 2 * UNITS[name]), "second")
    return f"{counted(int(seconds // UNITS[name]), name)} ago"
