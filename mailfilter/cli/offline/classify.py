"""`mailfilter classify`: a verdict for each message in files, folders, mailboxes or standard input."""

import io
import json
import sys
from collections.abc import Sequence
from typing import Any

import click

from mailfilter.app.choosing import Choice
from mailfilter.app.offline.classify import Failure, judge_all
from mailfilter.cli.options import FILE, account_option, config_option, json_option
from mailfilter.text import printable


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--text", "texts", multiple=True, help="A bare text, such as an SMS. Repeatable.")
@click.option("--model", type=FILE, help="Use this model file.")
@config_option
@account_option
@json_option
def classify(paths: Sequence[str], texts: Sequence[str], as_json: bool, **options: Any) -> None:
    """Give a verdict on saved messages.

    A PATH is a message, an mbox, a Maildir or a folder of them; - or none is standard input. Each message
    gets one line: verdict, score, name and subject, parted by tabs. A terminal also shows the category.
    The model is the account's own if there is a config, and else the shipped starter. An account's rules
    apply too. Nothing is moved or learned.

    \b
    Examples:
      mailfilter classify suspicious.eml
      mailfilter classify --json ~/Maildir archive.mbox
      mailfilter classify --text "Winner! Claim your lottery cash prize now"
    """
    if not paths and not texts and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Name a file or a folder, give --text, or pipe a message in.")
    if "" in paths:  # an unset shell variable, which would mean the whole current folder
        raise click.UsageError("A PATH is empty.")
    choice = Choice(**options)
    if choice.model and choice.account:
        raise click.UsageError("Give --model or --account, not both.")

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", write_through=False)  # it may lack a subject's script
    if not paths and not texts:
        paths = ["-"]
    is_terminal = sys.stdout.isatty()
    has_failed = False
    for outcome in judge_all(choice, paths, texts):
        if isinstance(outcome, Failure):
            has_failed = True
            click.echo(printable(f"{outcome.name}: {outcome.reason}"), err=True)
        elif as_json:
            print(json.dumps(outcome._asdict()))
        else:
            name = printable(outcome.name)
            subject = printable(outcome.subject, 80)
            category = f"\t{outcome.category}" if is_terminal else ""  # scripts rely on four columns
            print(f"{outcome.verdict}\t{outcome.score:+.2f}\t{name}\t{subject}{category}")
    sys.stdout.flush()  # here, where a closed pipe is still handled
    if has_failed:
        raise click.exceptions.Exit(1)
