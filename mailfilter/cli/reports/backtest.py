"""`mailfilter backtest`"""

import click
from tqdm import tqdm

from mailfilter.app.reports.acts import day
from mailfilter.app.reports.backtest import Backtest, replay
from mailfilter.cli.options import Accounts, for_accounts, json_option
from mailfilter.cli.terminal import SCORES, iso, say, say_json
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision
from mailfilter.store.journal import Entry
from mailfilter.text import counted, printable

LISTED = 10
_FATES = {"ham": "kept", "unsure": "unsure", "spam": "junked"}
_TITLES = {
    "ham": "These are not in Junk, yet are like spam (move any spam to Junk)",
    "spam": "These lie in Junk, yet are like good mail",
}


@click.command()
@click.option("--limit", type=click.IntRange(0), default=LISTED, show_default=True, help="Messages to list.")
@json_option
@for_accounts
def backtest(settings: Settings, accounts: Accounts, limit: int, as_json: bool) -> None:
    """Try the filter on your existing mail, changing nothing.

    Junk counts as spam, and read or archived mail as good. The newer half is judged, each message by a
    model that has seen only older ones. It also lists the likely spam in your inbox, read or not.

    \b
    Examples:
      mailfilter backtest
      mailfilter backtest --json
    """
    if as_json:
        results = [run_backtest(settings, account) for account in accounts]
        say_json({"accounts": [_as_json(result) for result in results]})
        return
    for account in accounts:
        show_backtest(run_backtest(settings, account), limit)


def run_backtest(settings: Settings, account: Account, *, with_unread: bool = True) -> Backtest:
    with tqdm(desc="Reading", disable=None, leave=False, bar_format="{desc} {elapsed}") as progress:
        return replay(settings, account, progress.update, with_unread)


def _as_json(result: Backtest) -> dict[str, object]:
    doubtful = [
        {
            "label": entry.label or "ham",
            "sender": entry.sender,
            "subject": entry.subject,
            "received": iso(entry.received),
            "verdict": decision.verdict,
            "score": decision.score,
        }
        for entry, decision in result.doubtful
    ]
    return result._asdict() | {"doubtful": doubtful}


def show_backtest(result: Backtest, limit: int = LISTED) -> None:
    judged = result.ham + result.spam
    if judged:
        say(f"{result.name}: read {counted(result.lessons, 'message')}, and judged the newer {judged:,}.")
        click.echo(f"  Good mail junked  {result.ham_junked:,} of {result.ham:,}")
        click.echo(f"  Spam missed       {result.spam_missed:,} of {result.spam:,}")
    else:
        say(f"{result.name}: there is no read mail and no Junk to try it on. It will learn as mail comes.")
    if judged and not result.calibrated:
        click.echo("  That is little to learn from, so at first only clear spam moves.")
    if not (result.doubtful and limit):
        return
    click.echo(f"\nBelow is what it would have done, and each score.\n{SCORES}")
    for label, title in _TITLES.items():
        doubtful = [
            (entry, decision) for entry, decision in result.doubtful if (entry.label or "ham") == label
        ]
        if doubtful:
            _list_doubtful(title, doubtful, limit)


def _list_doubtful(title: str, doubtful: list[tuple[Entry, Decision]], limit: int) -> None:
    click.echo(f"\n{title}:")
    for entry, decision in doubtful[:limit]:
        what = printable(f"{entry.sender}: {entry.subject}", 90)
        click.echo(f"  {_FATES[decision.verdict]:6} {decision.score:+5.1f}  {day(entry.received)}  {what}")
    if limit < len(doubtful):
        click.echo(f"  and {len(doubtful) - limit:,} more")
