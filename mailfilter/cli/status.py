"""`mailfilter status`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from mailfilter.app.status import Activity, Readiness, Status, held_back_advice, in_a_line, status_of
from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import ago, iso
from mailfilter.config import load_settings
from mailfilter.locks import running_pid
from mailfilter.text import counted, printable

MEASURABLE_MISTAKES = 3
PLENTY_OF_GOOD_MAIL = 500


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
        model = asdict(activity.model)
        model |= model.pop("levels") or {"calibrated": False, "starter_weight": float(has_starter)}
        report |= asdict(activity) | {"watch_only": account.watch_only, "last_pass": iso(activity.last_pass)}
        report |= {"week": activity.week._asdict(), "model": model}
    return report


def _show(status: Status, has_starter: bool) -> None:
    click.echo(printable(status.account.name))
    lines = [("Health", status.problem or "good")]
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
        ("Corrections", f"you junked {corrections['spam']:,} and rescued {corrections['ham']:,}"),
        ("Lessons", f"{lessons['spam']:,} spam, {lessons['ham']:,} good"),
        ("Reading", if_any(activity.backlog, f"{counted(activity.backlog, 'older message')} still to read")),
        (
            "Unreadable",
            if_any(activity.unreadable, f"{counted(activity.unreadable, 'message')}, left in place"),
        ),
    ]


def _model_lines(model: Readiness, has_starter: bool) -> list[tuple[str, str]]:
    if (levels := model.levels) and levels.calibrated:
        threshold = levels.cautious_threshold if model.cautious else levels.threshold
        lines = [("Model", f"ready, and junks above a score of {threshold:.1f}")]
        if junked := levels.expected_ham_junked:
            how = "from" if levels.ham_count * junked >= MEASURABLE_MISTAKES else "extrapolated from"
            rate = f"{_odds(junked)} good messages junked (budget: {_odds(model.budget)})"
            lines.append(("Expected", f"{rate}, {how} {levels.ham_count:,} held out"))
        if (missed := levels.expected_spam_missed) is not None:
            evidence = f"{levels.spam_count:,} held out, or from the latest if that is worse"
            lines.append(("", f"{missed:.0%} of spam missed, from {evidence}"))
            if missed > 0.5 and levels.ham_count >= PLENTY_OF_GOOD_MAIL:
                lines.append(
                    ("", "Spam that you kept may hold the threshold up. mailfilter backtest lists it")
                )
    else:
        moves = "only clear spam moves" if has_starter else "next to nothing moves"
        lines = [("Model", f"still learning, so {moves}. Keep moving spam to Junk")]
    if model.pending:
        lines.append(("Pending", f"{counted(model.pending, 'change')} to the lessons, not yet in the model"))
    if model.refused:
        lines.append(("Held back", "the latest model would junk your good mail, so it is not in use"))
    if model.cautious:
        lines.append(
            ("Caution", "sorting is cautious after several rescues, until a new model passes its check")
        )
    return lines


def _odds(share: float) -> str:
    return f"1 in {round(float(f'{1 / share:.2g}')):,}"
