"""`mailfilter senders`"""

import click

from mailfilter.app.reports.acts import Act
from mailfilter.app.reports.senders import senders_of
from mailfilter.cli.options import Accounts, for_accounts, json_option
from mailfilter.cli.terminal import iso, say, say_json
from mailfilter.config import Settings
from mailfilter.text import printable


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
    found = [(one.name, *sender) for one in accounts for sender in senders_of(settings, one).items()]
    if as_json:
        say_json(
            [
                {"account": name, "sender": who, "rules": list(map(_as_json, acts))}
                for name, who, acts in found
            ]
        )
        return
    for name, sender, acts in found:
        account = f"{printable(name)}  " if len(accounts) > 1 else ""
        rules = " Also: ".join(
            f"{act.effect}, since {act.why}. To take it back: {act.take_back}" for act in acts
        )
        click.echo(f"{account}{printable(sender):32}  {printable(rules, 2000)}")
    say(not found and "No sender has a rule or a place yet.")


def _as_json(act: Act) -> dict[str, object]:
    return {
        "effect": act.effect,
        "why": act.why,
        "take_back": act.take_back,
        "time": iso(act.at) if act.at else None,
        "rule": act.rule,
        "category": None if act.category is None else str(act.category),
        "folder": act.folder,
    }
