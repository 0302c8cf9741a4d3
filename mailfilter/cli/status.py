"""`mailfilter status`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from mailfilter.app.status import Activity, Readiness, Status, held_back_advice, in_a_line, status_of
from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import ago, iso
from mailfilter.config import load_settings
from mailfilter.domain.category import BY_NAME, Category
from mailfilter.locks import running_pid
from mailfilter.model.parameters import CAUTIOUS_MARGIN
from mailfilter.store.journal import Outcomes
from mailfilter.text import counted, printable


@click.command("status")
@click.option("--check", is_flag=True, help="Exit with status 1 if an account is unhealthy, for monitoring.")
@json_option
@account_option
@config_option
def command(check: bool, as_json: bool, account_name: str | None, config_path: Path | None) -> None:
    """Show what happened this week, and whether all is well.

    It reads only the state, and never connects.

    \b
    Examples:
      mailfilter status
      mailfilter status --check --json
    """
    settings = load_settings(config_path)
    pid = running_pid(settings.state_dir)
    statuses = [status_of(settings, one, is_running=pid is not None) for one in settings.select(account_name)]
    is_healthy, has_starter = not any(status.problem for status in statuses), settings.starter != "none"
    if as_json:
        accounts = [_as_json(status, has_starter) for status in statuses]
        whole = {"running": pid is not None, "pid": pid, "healthy": is_healthy, "accounts": accounts}
        click.echo(json.dumps(whole, indent=2))
    else:
        for status in statuses:
            _show(status, has_starter)
        click.echo(f"mailfilter is running (process {pid})." if pid else "mailfilter is not running.")
    if (check and not is_healthy) or not all(status.activity for status in statuses):
        raise SystemExit(1)


def _as_json(status: Status, has_starter: bool) -> dict[str, object]:
    account, activity = status.account, status.activity
    report: dict[str, object] = {"name": account.name, "user": account.user, "host": account.host}
    report |= {"healthy": not status.problem, "problem": status.problem, "last_pass": None}
    if activity:
        report |= asdict(activity) | {"watch_only": account.watch_only, "last_pass": iso(activity.last_pass)}
        report |= {"week": activity.week._asdict(), "counted": activity.counted._asdict()}
        report |= {"model": _model_as_json(activity.model, has_starter)}
    return report


def _model_as_json(model: Readiness, has_starter: bool) -> dict[str, object]:
    report: dict[str, object] = {"calibrated": False, "starter_weight": float(has_starter), "refused": False}
    report |= {"budget": model.budget, "cautious": model.cautious, "pending": model.pending}
    if levels := model.levels:
        report |= {
            "calibrated": levels.calibrated,
            "starter_weight": levels.starter_weight,
            "ham_count": levels.ham_count,
            "spam_count": levels.spam_count,
            "thresholds": dict(zip(BY_NAME, levels.thresholds, strict=True)),
            "unsure_thresholds": dict(zip(BY_NAME, levels.unsure_thresholds, strict=True)),
            "threshold": levels.thresholds[Category.LETTER],
            "unsure_threshold": levels.unsure_thresholds[Category.LETTER],
            "cautious_threshold": levels.thresholds[Category.LETTER] + CAUTIOUS_MARGIN,
            "expected_ham_junked": None,
            "expected_spam_missed": None,
        }
    return report


def _show(status: Status, has_starter: bool) -> None:
    click.echo(printable(status.account.name))
    lines = [("Health", status.problem or "working")]
    if activity := status.activity:
        click.echo(f"  This week: {in_a_line(activity.week)}")
        lines += _activity_lines(activity, status.account.watch_only) + _model_lines(
            activity.model, has_starter
        )
    click.echo("".join(f"  {title:12} {printable(text)}\n" for title, text in lines if text))


def _activity_lines(activity: Activity, is_watch_only: bool) -> list[tuple[str, str]]:
    def if_any(count: int, text: str) -> str:
        return text if count else ""

    corrections, lessons, unsure = activity.corrections, activity.lessons, activity.unsure_last_day
    moved = f"{activity.moved_last_day:,} to Junk in the last day, {activity.moved:,} in 90 days"
    return [
        ("Held back", if_any(activity.held_back, held_back_advice(activity.held_back))),
        ("Last pass", ago(activity.last_pass) if activity.last_pass else "none yet"),
        ("Moved", "nothing: watch_only is on" if is_watch_only else moved),
        ("Unsure", if_any(unsure, f"{unsure:,} in the last day. See mailfilter history --only unsure")),
        *_counted_lines(activity.counted, activity.model.budget),
        ("Corrections", f"you junked {corrections['spam']:,} and rescued {corrections['ham']:,}"),
        ("Lessons", f"{lessons['spam']:,} spam, {lessons['ham']:,} good"),
        ("Reading", if_any(activity.backlog, f"{counted(activity.backlog, 'older message')} still to read")),
        (
            "Unreadable",
            if_any(activity.unreadable, f"{counted(activity.unreadable, 'message')}, left in place"),
        ),
    ]


def _counted_lines(outcomes: Outcomes, budget: float) -> list[tuple[str, str]]:
    junked, rescued, kept, missed = outcomes
    if not junked and not kept:
        return []
    text = f"in 90 days you rescued {rescued:,} of {junked:,} junked, and junked {missed:,} of {kept:,} kept"
    lines, wanted = [("Counted", text)], kept - missed + rescued
    if rescued > budget * wanted:
        rate = f"1 in {wanted / rescued:,.0f} of the mail that you wanted was junked"
        lines.append(("Over budget", f"{rate}, and the budget is 1 in {1 / budget:,.0f}"))
    return lines


def _model_lines(model: Readiness, has_starter: bool) -> list[tuple[str, str]]:
    if (levels := model.levels) and levels.calibrated:
        lines = [("Model", "learned from your mail")]
    else:
        moves = "only clear spam moves" if has_starter else "next to nothing moves"
        lines = [("Model", f"still learning, so {moves}. Keep moving spam to Junk")]
    if model.pending:
        lines.append(("Pending", f"{counted(model.pending, 'change')} to the lessons, not yet in the model"))
    if model.cautious:
        lines.append(
            ("Caution", "sorting is cautious after several rescues, until the model has learned more")
        )
    return lines
