"""`mailfilter evaluate`: measure a model on a labelled data set."""

import json
from typing import Any

import click

from mailfilter.app.evaluate import Experiment, evaluate
from mailfilter.cli.offline import FILE, progress, takes_sources
from mailfilter.cli.options import json_option
from mailfilter.text import printable
from mailfilter.training.datasets import Sources


@click.command("evaluate")
@takes_sources
@click.option("--textbook", is_flag=True, help="Measure plain multinomial Naive Bayes, for comparison.")
@click.option("--online", is_flag=True, help="No split: score each message in order, then learn from it.")
@click.option("--model", "model_path", type=FILE, help="No split: test this model file on every message.")
@click.option(
    "--test-size",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.25,
    show_default=True,
    metavar="SHARE",
    help="The share of messages held out.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=42, metavar="N", help="Picks the split. Default: 42."
)
@click.option("--scores", "scores_path", type=FILE, help="Write one score a line; higher is spammier.")
@click.option("--report", "report_path", type=FILE, help="Write one HTML page with charts.")
@json_option
def command(sources: Sources, as_json: bool, **options: Any) -> None:
    """Measure accuracy on a labelled data set.

    A DATASET is a table (zipped or not), a stream with an index, or a folder that holds spam and ham
    folders. Messages are judged at even odds; the daemon moves mail only past a stricter threshold.

    \b
    Examples:
      mailfilter evaluate spam.csv --report report.html
      mailfilter evaluate emails.csv.zip --textbook --json
      mailfilter evaluate spamassassin/index --online --scores scores.txt
      mailfilter evaluate --spam Junk.mbox --ham ~/Maildir
    """
    plan = Experiment(**options)
    if plan.model_path and (plan.textbook or plan.online):
        raise click.UsageError(
            "--model tests a finished model, so it goes with neither --textbook nor --online."
        )
    measured = evaluate(sources, plan, progress)
    if measured.is_order_unfair:
        click.echo("Note: the messages are sorted by label, so online figures say little.", err=True)
    figures = measured.result.figures() | {"model": measured.model}
    if measured.at_threshold:
        figures["confusion_at_threshold"] = measured.at_threshold
    click.echo(json.dumps(figures) if as_json else _describe(figures, measured.result.method))


def _describe(figures: dict[str, Any], method: str) -> str:
    (kept, junked), (missed, caught) = figures["confusion"]
    distance = figures["one_minus_roca_percent"]
    lines = [
        f"Model: {printable(figures['model'])}, {method}.",
        "",
        "At even odds   called ham  called spam",
        f"  ham          {kept:10,}  {junked:11,}",
        f"  spam         {missed:10,}  {caught:11,}",
        "",
        f"Errors     {figures['errors']:,}",
        *(
            f"{name.title():10} {'n/a' if figures[name] is None else f'{figures[name]:.2%}'}"
            for name in ("accuracy", "precision", "recall", "f1")
        ),
        f"1-ROCA%    {'n/a' if distance is None else f'{distance:.3f}'}",
    ]
    if "confusion_at_threshold" in figures:
        (_, junked), (_, caught) = figures["confusion_at_threshold"]
        lines += ["", f"Past the model's thresholds: {junked:,} ham and {caught:,} spam."]
    return "\n".join(lines)
