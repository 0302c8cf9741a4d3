"""`mailfilter explain`"""

import sys
from pathlib import Path

import click

from mailfilter.cli.options import account_option, config_option, json_option


@click.command("explain")
@click.argument("message", metavar="[ID | FILE]", required=False)
@click.option("--text", help="A bare text, such as an SMS.")
@click.option(
    "--model", type=click.Path(dir_okay=False, path_type=Path), help="Use this model file, and no rules."
)
@click.option("--clues", type=click.IntRange(1), default=10, show_default=True, help="How many to list.")
@json_option
@account_option
@config_option
def command(
    message: str | None,
    text: str | None,
    model: Path | None,
    clues: int,
    as_json: bool,
    account_name: str | None,
    config_path: Path | None,
) -> None:
    """Show why a message gets its verdict.

    It takes an id from history, a file, standard input or --text. The clues add up to the score. Without a
    config it uses the shipped starter.

    \b
    Examples:
      mailfilter explain 3fa4c81d07
      mailfilter explain suspicious.eml --clues 30
      mailfilter explain --text "Winner! Claim your lottery cash prize now"
    """
    if message is not None and text is not None:
        raise click.UsageError("Give an id, a file or --text, but only one.")
    if message is None and text is None and sys.stdin.isatty():
        raise click.UsageError("Give an id from mailfilter history, a file or --text, or pipe a message in.")

    from mailfilter.app.choosing import is_id
    from mailfilter.cli import explain_work

    if message and is_id(message) and not Path(message).exists():
        report = explain_work.of_past_decision(message, config_path, account_name, clues)
    else:
        report = explain_work.of_message(
            explain_work.load(message, text), model, config_path, account_name, clues
        )
    explain_work.show(report, as_json=as_json)
