"""Ask questions on a terminal, or take the answers from a pipe, one a line."""

import sys

import click

from mailfilter.errors import MailfilterError


def on_terminal() -> bool:
    return sys.stdin.isatty()


def ask(question: str, flag: str, default: str | None = None, *, secret: bool = False) -> str:
    """`flag` is named when a script leaves the question unanswered."""
    if on_terminal():
        answer: str = click.prompt(question, default, hide_input=secret, show_default=bool(default))
    else:
        click.echo(f"{question}: ")
        answer = sys.stdin.readline().removesuffix("\n").removesuffix("\r") or default or ""
        if not answer and default is None:
            raise MailfilterError(f"No answer was given. Use {flag}, or run this on a terminal.")
    return answer if secret else answer.strip()


def confirm(question: str, flag: str) -> bool:
    """Enter means yes on a terminal. A script that says nothing has agreed to nothing."""
    if on_terminal():
        return click.confirm(question, default=True)
    return ask(f"{question} ({flag})", flag, "no").lower() in ("y", "yes")
