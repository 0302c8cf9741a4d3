"""`mailfilter status`"""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import ago, iso
from mailfilter.text import counted, printable

if TYPE_CHECKING:
    from mailfilter.config import Account, Settings
    from mailfilter.store.state import Store

Report = dict[str, Any]
MEASURABLE_MISTAKES = 3
PLENTY_OF_GOOD_MAIL = 500


@click.command("status")
@click.option("--check", is_flag=True, help="Exit with status 1 if an account is unhealthy, for monitoring.")
@json_option
@account_option
@config_option
def command(check: bool, as_json: bool, account_name: str | None, config_path: Path | None) -> None:
    """Show health, what was moved, and how ready the model is.

    It reads only the state, and never connects.

    \b
    Examples:
      mailfilter status
      mailfilter status --check --json
    """
    from mailfilter.config import load_settings
    from mailfilter.locks import running_pid

    settings = load_settings(config_path)
    pid = running_pid(settings.state_dir)
    reports = [_report(settings, account, pid is not None) for account in settings.select(account_name)]
    is_healthy = all(report["healthy"] for report in reports)
    if as_json:
        accounts = [report | {"last_pass": iso(report.get("last_pass"))} for report in reports]
        click.echo(
            json.dumps(
                {"running": pid is not None, "pid": pid, "healthy": is_healthy, "accounts": accounts},
                indent=2,
            )
        )
    else:
        click.echo(f"mailfilter is running (process {pid})." if pid else "mailfilter is not running.")
        for report in reports:
            click.echo(f"\n{printable(report['name'])}")
            for title, text in _lines(report):
                click.echo(f"  {title:12} {printable(text)}")
    if (check and not is_healthy) or any("lessons" not in report for report in reports):
        raise SystemExit(1)


def _report(settings: "Settings", account: "Account", is_running: bool) -> Report:
    from mailfilter.account import health
    from mailfilter.store.database import StateError
    from mailfilter.store.facts import Health
    from mailfilter.store.state import open_store

    report: Report = {"name": account.name, "user": account.user, "host": account.host}
    try:
        with open_store(settings.account_dir(account), "read") as store:
            problem = health.find_problem(store, settings, is_running=is_running)
            if problem:
                store.db.check()
            report |= {
                "last_pass": store.facts.get(Health).at,
                "watch_only": account.watch_only,
                "moved": store.journal.count_junked(),
                "moved_last_day": store.journal.count_junked(time.time() - 86400),
                "unsure_last_day": store.journal.count_unsure(time.time() - 86400),
                "corrections": store.lessons.corrections(),
                "lessons": store.lessons.counts(),
                "unreadable": sum(map(len, store.folders.unreadable().values())),
                "held_back": store.messages.count_held_back(time.time() - 30 * 86400),
                "backlog": store.folders.backlog_count(),
                "model": _model(settings, store),
            }
    except StateError as error:
        problem = str(error)
    return report | {"healthy": problem is None, "problem": problem}


def _model(settings: "Settings", store: "Store") -> Report:
    from mailfilter.account.judge.caution import is_cautious
    from mailfilter.store.facts import LastFit, ModelInForce

    untrained = {"calibrated": False, "starter_weight": float(settings.starter != "none")}
    fit = store.facts.get(LastFit)
    return {
        **(store.facts.get(ModelInForce).levels or untrained),
        "budget": settings.budget,
        "cautious": is_cautious(store),
        "refused": fit.is_refused,
        "pending": store.lessons.revision()[0] - fit.revision,
    }


def _lines(report: Report) -> list[tuple[str, str]]:
    lines = [("Health", report["problem"] or "good")]
    if "lessons" not in report:
        return lines
    corrections, lessons = report["corrections"], report["lessons"]
    moved = f"{report['moved_last_day']:,} to Junk in the last day, {report['moved']:,} in 90 days"
    lines += [
        ("Last pass", ago(report["last_pass"]) if report["last_pass"] else "none yet"),
        ("Moved", "nothing: watch_only is on" if report["watch_only"] else moved),
        ("Corrections", f"you junked {corrections['spam']:,} and rescued {corrections['ham']:,}"),
        ("Lessons", f"{lessons['spam']:,} spam, {lessons['ham']:,} good"),
        *_model_lines(report["model"]),
    ]
    if unsure := report["unsure_last_day"]:
        lines.insert(3, ("Unsure", f"{unsure:,} in the last day. See mailfilter history --only unsure"))
    if held := report["held_back"]:
        lines.append(
            ("Held back", f"you moved {held:,} messages at once against their record; that teaches nothing")
        )
    if report["backlog"]:
        lines.append(("Reading", f"{counted(report['backlog'], 'older message')} still to read"))
    if report["unreadable"]:
        lines.append(("Unreadable", f"{counted(report['unreadable'], 'message')}, left in place"))
    return lines


def _model_lines(model: Report) -> list[tuple[str, str]]:
    if model["calibrated"]:
        threshold = model["cautious_threshold" if model["cautious"] else "threshold"]
        weight = model["starter_weight"]
        starter = f"; the starter weighs {weight:.0%}" if weight >= 0.005 else ""
        lines = [
            ("Model", f"ready, and junks above a score of {threshold:.1f}{starter}"),
            *_rate_lines(model),
        ]
    else:
        moves = "only blatant spam moves" if model["starter_weight"] else "next to nothing moves"
        lines = [("Model", f"still learning, so {moves}. Keep moving spam to Junk")]
    if model["pending"]:
        lines.append(
            ("Pending", f"{counted(model['pending'], 'change')} to the lessons, not yet in the model")
        )
    if model["refused"]:
        lines.append(("Held back", "the latest model would junk your good mail, so it is not in use"))
    if model["cautious"]:
        lines.append(
            ("Caution", "sorting is cautious after several rescues, until a new model passes its check")
        )
    return lines


def _rate_lines(model: Report) -> list[tuple[str, str]]:
    junked, missed, good = model["expected_ham_junked"], model["expected_spam_missed"], model["ham_count"]
    how = "from" if good * junked >= MEASURABLE_MISTAKES else "extrapolated from"
    rate = f"{_odds(junked)} good messages junked (budget: {_odds(model['budget'])})"
    lines = [
        ("Expected", f"{rate}, {how} {good:,} held out"),
        ("", f"{missed:.0%} of spam missed, from {model['spam_count']:,} held out"),
    ]
    if missed > 0.5 and good >= PLENTY_OF_GOOD_MAIL:
        lines.append(("", "Spam that you kept may hold the threshold up. mailfilter backtest lists it"))
    return lines


def _odds(share: float) -> str:
    return f"1 in {round(float(f'{1 / share:.2g}')):,}"
