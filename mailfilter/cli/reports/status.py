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

Report = dict[str, Any]  # one account's, with the keys of `status --json`
Line = tuple[str, str]  # a title and its text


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
    is_running = pid is not None
    reports = [status_of(settings, account, is_running=is_running) for account in accounts]
    is_healthy = all(report["healthy"] for report in reports)
    if as_json:
        dated = [_with_iso_time(report) for report in reports]
        say_json({"running": is_running, "pid": pid, "healthy": is_healthy, "accounts": dated})
    else:
        for report in reports:
            _show(report)
        click.echo(f"mailfilter is running (process {pid})." if pid else "mailfilter is not running.")
    are_all_readable = all(_is_readable(report) for report in reports)
    if (check and not is_healthy) or not are_all_readable:
        raise SystemExit(1)


def _is_readable(report: Report) -> bool:
    """Whether the account's state could be read."""
    return "week" in report


def _with_iso_time(report: Report) -> Report:
    if not report["last_pass"]:
        return report
    return report | {"last_pass": iso(report["last_pass"])}


def _show(report: Report) -> None:
    click.echo(printable(report["name"]))
    lines = [("Health", report["problem"] or "working")]
    if _is_readable(report):
        click.echo(f"  {week_in_a_line(report['week'])}")
        lines += _activity_lines(report)
        lines += _mistake_lines(report)
        lines += _learning_lines(report)
    for title, text in lines:
        click.echo(f"  {title:12} {printable(text)}")
    click.echo()


def _activity_lines(report: Report) -> Iterator[Line]:
    if report["held_back"]:
        yield "Held back", held_back_advice(report["held_back"])
    yield "Last pass", _ago(report["last_pass"]) if report["last_pass"] else "none yet"
    if report["watch_only"]:
        yield "Moved", "nothing: watch_only is on"
    else:
        yield "Moved", f"{report['moved_last_day']:,} to Junk in the last day, {report['moved']:,} in 90 days"
    if unsure := report["unsure_last_day"]:
        yield "Unsure", f"{unsure:,} in the last day. See mailfilter history --only unsure"


def _mistake_lines(report: Report) -> Iterator[Line]:
    counts = report["counted"]
    rescued = counts["rescued"]
    missed = counts["missed"]
    judged = counts["junked"] + counts["kept"]
    if judged:
        mistakes = f"it wrongly junked {rescued:,} and missed {missed:,}, among {counted(judged, 'message')}"
        yield "Mistakes", f"{mistakes} in 90 days, going by your corrections"
    wanted = counts["kept"] - missed + rescued
    budget = report["model"]["budget"]
    if rescued > budget * wanted:
        rate = f"1 in {wanted / rescued:,.0f} of the mail that you wanted was junked"
        yield "Over budget", f"{rate}, and the budget is 1 in {1 / budget:,.0f}. Keep rescuing it"


def _learning_lines(report: Report) -> Iterator[Line]:
    corrections = report["corrections"]
    yield "Corrections", f"you junked {corrections['spam']:,} and rescued {corrections['ham']:,}"
    lessons = report["lessons"]
    yield "Lessons", f"{lessons['spam']:,} spam, {lessons['ham']:,} good"
    if report["backlog"]:
        yield "Reading", f"{counted(report['backlog'], 'older message')} still to read"
    if report["unreadable"]:
        yield "Unreadable", f"{counted(report['unreadable'], 'message')}, left in place"
    model = report["model"]
    if model["calibrated"]:
        yield "Model", "learned from your mail"
    else:
        moves = "only clear spam moves" if model["starter_weight"] else "next to nothing moves"
        yield "Model", f"still learning, so {moves}. Keep moving spam to Junk"
    if model["pending"]:
        yield "Pending", f"{counted(model['pending'], 'lesson')} still to learn, which needs nothing from you"
    if model["cautious"]:
        yield "Caution", "cautious with near copies after several rescues, until the model has learned more"


def _ago(moment: float) -> str:
    """In the largest unit of which at least two have passed."""
    seconds = max(0, time.time() - moment)
    for unit in ("day", "hour", "minute"):
        count = int(seconds // UNITS[unit])
        if count >= 2:
            return f"{counted(count, unit)} ago"
    return f"{counted(int(seconds), 'second')} ago"
