"""`mailfilter backtest`"""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import iso, local
from mailfilter.text import counted, printable

if TYPE_CHECKING:
    from mailfilter.config import Account, Settings

LISTED = 10


@click.command("backtest")
@click.option(
    "--limit", type=click.IntRange(0), default=LISTED, show_default=True, help="Doubtful messages to list."
)
@json_option
@account_option
@config_option
def command(limit: int, as_json: bool, account_name: str | None, config_path: Path | None) -> None:
    """Try the filter on your existing mail, changing nothing.

    Junk counts as spam, and read or archived mail as good. The newer half is judged, each message by a
    model that has seen only older ones.

    \b
    Examples:
      mailfilter backtest
      mailfilter backtest --json
    """
    from mailfilter.config import load_settings

    settings = load_settings(config_path)
    accounts = settings.select(account_name)
    if as_json:
        reports = [_backtest(settings, account) for account in accounts]
        for message in (one for report in reports for one in report["doubtful"]):
            message["received"] = iso(message["received"])
        click.echo(json.dumps({"accounts": reports}, indent=2))
    else:
        for account in accounts:
            show_backtest(settings, account, limit)


def show_backtest(settings: "Settings", account: "Account", limit: int = LISTED) -> None:
    report = _backtest(settings, account)
    name, ham, spam = printable(account.name), report["ham"], report["spam"]
    if not ham + spam:
        click.echo(f"{name}: there is no read mail and no Junk to try it on. It will learn as mail comes.")
        return
    click.echo(f"{name}: read {counted(report['lessons'], 'message')}, and judged the newer {ham + spam:,}.")
    click.echo(f"  Good mail junked  {report['ham_junked']:,} of {ham:,}")
    click.echo(f"  Spam missed       {report['spam_missed']:,} of {spam:,}")
    if not report["calibrated"]:
        click.echo("  That is little to learn from, so at first only blatant spam moves.")
    titles = {
        "ham": "Kept, yet like spam (move any spam among these to Junk)",
        "spam": "In Junk, yet like good mail",
    }
    for label, title in titles.items():
        doubtful = [message for message in report["doubtful"] if message["label"] == label]
        if doubtful and limit:
            click.echo(f"\n{title}:")
        for message in doubtful[:limit]:
            what = printable(f"{message['sender']}: {message['subject']}", 90)
            day = local(message["received"])[:10]
            click.echo(f"  {message['verdict']:6} {message['score']:+5.1f}  {day}  {what}")
        if 0 < limit < len(doubtful):
            click.echo(f"  and {len(doubtful) - limit:,} more")


def _backtest(settings: "Settings", account: "Account") -> dict[str, Any]:
    from tqdm import tqdm

    from mailfilter.account import backtest
    from mailfilter.account.learn.models import load_starter
    from mailfilter.account.visits import glance

    load_starter(settings)
    with (
        tqdm(desc="Reading", disable=None, leave=False, bar_format="{desc} {elapsed}") as progress,
        glance(replace(settings, settle_hours=0), account, "empty", progress.update) as mailbox,
    ):
        mailbox.catch_up()
        progress.set_description_str("Judging")
        trials = list(backtest.replay(settings, account, mailbox.store))
        lessons = sum(mailbox.store.lessons.counts().values())
    ham, spam = ([trial for trial in trials if trial.entry.label == label] for label in ("ham", "spam"))
    doubtful = sorted((trial for trial in ham if trial.verdict != "ham"), key=lambda trial: -trial.score)
    doubtful += sorted((trial for trial in spam if trial.verdict != "spam"), key=lambda trial: trial.score)
    return {
        "name": account.name,
        "lessons": lessons,
        "calibrated": bool(trials) and trials[-1].was_calibrated,
        "ham": len(ham),
        "ham_junked": sum(trial.verdict == "spam" for trial in ham),
        "spam": len(spam),
        "spam_missed": sum(trial.verdict != "spam" for trial in spam),
        "doubtful": [
            {key: getattr(trial.entry, key) for key in ("label", "sender", "subject", "received")}
            | {"verdict": trial.verdict, "score": trial.score}
            for trial in doubtful
        ],
    }
