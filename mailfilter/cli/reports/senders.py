"""`mailfilter senders`"""

from typing import NamedTuple

import click

from mailfilter.app.reports.acts import Act
from mailfilter.app.reports.senders import senders_of
from mailfilter.cli.options import Accounts, for_accounts, json_option
from mailfilter.cli.terminal import iso, say, say_json
from mailfilter.config import Settings
from mailfilter.text import printable


class Row(NamedTuple):
    account: str
    sender: str
    acts: list[Act]


@click.command()
@json_option
@for_accounts
def senders(settings: Settings, accounts: Accounts, as_json: bool) -> None:
    """List whose mail goes where, and why.

    There is one line for each sender that has a rule or a place. It ends with the way to take that back.

    \b
    Examples:
      mailfilter senders
      mailfilter senders | grep shop.example
    """
    rows = []
    for account in accounts:
        for sender, acts in senders_of(settings, account).items():
            rows.append(Row(account.name, sender, acts))
    if as_json:
        say_json([_row_as_json(row) for row in rows])
        return
    for row in rows:
        click.echo(_as_line(row, with_account=len(accounts) > 1))
    if not rows:
        say("No sender has a rule or a place yet.")


def _as_line(row: Row, *, with_account: bool) -> str:
    account = f"{printable(row.account)}  " if with_account else ""
    sentences = [f"{act.effect}, since {act.why}. To take it back: {act.take_back}" for act in row.acts]
    rules = " Also: ".join(sentences)
    return f"{account}{printable(row.sender):32}  {printable(rules, 2000)}"


def _row_as_json(row: Row) -> dict[str, object]:
    return {"account": row.account, "sender": row.sender, "rules": [_act_as_json(act) for act in row.acts]}


def _act_as_json(act: Act) -> dict[str, object]:
    return {
        "effect": act.effect,
        "why": act.why,
        "take_back": act.take_back,
        "time": iso(act.at) if act.at else None,
        "rule": act.rule,
        "category": None if act.category is None else str(act.category),
        "folder": act.folder,
    }
