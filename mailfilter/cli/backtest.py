"""`mailfilter backtest`"""

import json
from dataclasses import asdict
from pathlib import Path

import click
from tqdm import tqdm

from mailfilter.app.backtest import Backtest, backtest
from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import iso, local
from mailfilter.config import Account, Settings, load_settings
from mailfilter.text import counted, printable

LISTED = 10
SCORES = "A score of 0 is even odds. The higher it is, the more the message is like spam."
FATES = {"ham": "kept", "unsure": "unsure", "spam": "junked"}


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
    model that has seen only older ones. It also lists the likely spam in your inbox, read or not.

    \b
    Examples:
      mailfilter backtest
      mailfilter backtest --json
    """
    settings = load_settings(config_path)
    accounts = settings.select(account_name)
    if as_json:
        click.echo(json.dumps({"accounts": [_as_json(_run(settings, one)) for one in accounts]}, indent=2))
    else:
        for account in accounts:
            show_backtest(settings, account, limit)


def _run(settings: Settings, account: Account, *, with_unread: bool = True) -> Backtest:
    with tqdm(desc="Reading", disable=None, leave=False, bar_format="{desc} {elapsed}") as progress:
        return backtest(settings, account, progress.update, with_unread=with_unread)


def _as_json(result: Backtest) -> dict[str, object]:
    doubtful = [
        {"label": entry.label or "ham", "sender": entry.sender, "subject": entry.subject}
        | {"received": iso(entry.received), "verdict": verdict, "score": score}
        for entry, verdict, score, _ in result.doubtful
    ]
    return asdict(result) | {"doubtful": doubtful}


def show_backtest(
    settings: Settings, account: Account, limit: int = LISTED, *, with_unread: bool = True
) -> None:
    result = _run(settings, account, with_unread=with_unread)
    name, judged = printable(account.name), result.ham + result.spam
    if judged:
        click.echo(f"{name}: read {counted(result.lessons, 'message')}, and judged the newer {judged:,}.")
        click.echo(f"  Good mail junked  {result.ham_junked:,} of {result.ham:,}")
        click.echo(f"  Spam missed       {result.spam_missed:,} of {result.spam:,}")
    else:
        click.echo(f"{name}: there is no read mail and no Junk to try it on. It will learn as mail comes.")
    if judged and not result.calibrated:
        click.echo("  That is little to learn from, so at first only clear spam moves.")
    if not (result.doubtful and limit):
        return
    click.echo(f"\nBelow is what it would have done, and each score.\n{SCORES}")
    titles = {
        "ham": "These are not in Junk, yet are like spam (move any spam to Junk)",
        "spam": "These lie in Junk, yet are like good mail",
    }
    for label, title in titles.items():
        if doubtful := [trial for trial in result.doubtful if (trial.entry.label or "ham") == label]:
            click.echo(f"\n{title}:")
        for entry, verdict, score, _ in doubtful[:limit]:
            what = printable(f"{entry.sender}: {entry.subject}", 90)
            click.echo(f"  {FATES[verdict]:6} {score:+5.1f}  {local(entry.received)[:10]}  {what}")
        if limit < len(doubtful):
            click.echo(f"  and {len(doubtful) - limit:,} more")
