"""`mailfilter evaluate`"""

import json
from collections.abc import Iterator
from typing import Any

import click

from mailfilter.app.offline import evaluate as app
from mailfilter.cli.offline.datasets import progress, takes_sources, warn
from mailfilter.cli.options import FILE, json_option
from mailfilter.text import printable
from mailfilter.training.datasets import Sources
from mailfilter.training.evaluation import Evaluation, format_figure

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command()
@takes_sources
@click.option("--textbook", is_flag=True, help="Measure plain multinomial Naive Bayes, for comparison.")
@click.option("--online", is_flag=True, help="No split: score each message in order, then learn from it.")
@click.option("--model", type=FILE, help="No split: test this model file on every message.")
@click.option("--test-size", type=_SHARE, default=0.25, metavar="SHARE", help="To test on. Default: 0.25.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=42, help="Picks the split. Default: 42.")
@click.option("--scores", type=FILE, help="Write one score a line; higher is spammier.")
@click.option("--report", type=FILE, help="Write one HTML page with charts.")
@json_option
def evaluate(sources: Sources, as_json: bool, **options: Any) -> None:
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
    experiment = app.Experiment(**options)
    if experiment.model and (experiment.textbook or experiment.online):
        raise click.UsageError("--model tests a finished model, so leave out --textbook and --online.")
    model_name, result = app.evaluate(sources, experiment, progress, warn)
    if experiment.online and result.is_sorted_by_label:
        warn("the messages are sorted by label, so online figures say little.")
    at_thresholds = result.at_thresholds if experiment.model else None
    if as_json:
        figures = result.figures()
        figures["model"] = model_name
        if at_thresholds:
            figures["confusion_at_threshold"] = at_thresholds.as_matrix()
        click.echo(json.dumps(figures))
        return
    for line in _describe(model_name, result):
        click.echo(line)
    if at_thresholds:
        junked = f"{at_thresholds.ham_junked:,} ham and {at_thresholds.spam_caught:,} spam"
        click.echo(f"\nPast the model's thresholds: {junked}.")


def _describe(model_name: str, result: Evaluation) -> Iterator[str]:
    figures = result.figures()
    confusion = result.at_even_odds
    yield f"Model: {printable(model_name)}, {result.method}."
    yield ""
    yield "At even odds   called ham  called spam"
    yield f"  ham          {confusion.ham_kept:10,}  {confusion.ham_junked:11,}"
    yield f"  spam         {confusion.spam_missed:10,}  {confusion.spam_caught:11,}"
    yield ""
    yield f"Errors     {figures['errors']:,}"
    for name in ("accuracy", "precision", "recall", "f1"):
        yield f"{name.title():10} {format_figure(figures[name], '.2%')}"
    yield f"1-ROCA%    {format_figure(figures['one_minus_roca_percent'], '.3f')}"
