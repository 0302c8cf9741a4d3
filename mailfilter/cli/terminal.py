"""Tell and ask. Answers come from a terminal, or from a pipe, one a line."""

import json
import sys
import time
from datetime import datetime

import click

from mailfilter.errors import MailfilterError
from mailfilter.text import printable

SCORES = "A score of 0 is even odds. The higher it is, the more the message is like spam."


def say(*lines: object) -> None:
    """Print those that are not empty. Text from mail cannot steer the terminal."""
    for line in lines:
        if line:
            click.echo(printable(str(line)))


def local(moment: float) -> str:
    """To the minute, in the machine's time zone."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def iso(moment: float) -> str:
    """For JSON, with the zone's offset."""
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def on_terminal() -> bool:
    return sys.stdin.isatty()


def ask(question: str, flag: str, default: str | None = None, *, secret: bool = False) -> str:
    """`flag` is named when a script leaves the question unanswered."""
    if on_terminal():
        answer: str = click.prompt(question, default, hide_input=secret, show_default=bool(default))
    else:
        click.echo(f"{question}: ")
        line = sys.stdin.readline().removesuffix("\n").removesuffix("\r")
        answer = line or default or ""
        if not answer and default is None:
            raise MailfilterError(f"No answer was given. Use {flag}, or run this on a terminal.")
    return answer if secret else answer.strip()


def confirm(question: str, flag: str, *, default: bool = True) -> bool:
    """`default` is what Enter means on a terminal. A script that says nothing has agreed to nothing."""
    if on_terminal():
        return click.confirm(question, default)
    return ask(f"{question} ({flag})", flag, "no").lower() in ("y", "yes")


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))
