"""`mailfilter train` and `mailfilter evaluate`"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from mailfilter.app.offline import datasets
from mailfilter.cli.options import FILE, json_option
from mailfilter.domain.decision import Category
from mailfilter.text import counted, printable
from mailfilter.training.datasets import Sources

_SOURCE = click.Path(exists=True, path_type=Path)
_MAIL_FORMS = "an mbox, a Maildir, a message or a folder of them. Repeatable."
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def _takes_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Add DATASET..., --spam and --ham, and hand them to the command as one first argument."""

    @click.argument("paths", metavar="[DATASET]...", nargs=-1, type=_SOURCE)
    @click.option("--spam", multiple=True, type=_SOURCE, help=f"Spam: {_MAIL_FORMS}")
    @click.option("--ham", multiple=True, type=_SOURCE, help=f"Good mail: {_MAIL_FORMS}")
    @wraps(command)
    def with_sources(paths: Sequence[Path], spam: Sequence[Path], ham: Sequence[Path], **rest: Any) -> None:
        if not (paths or spam or ham):
            raise click.UsageError("Name a data set, or give --spam PATH and --ham PATH.")
        command(Sources(paths, spam, ham), **rest)

    return with_sources


def progress(items: Iterable[Any], title: str, unit: str = "messages", total: int = 0) -> Iterable[Any]:
    """Count `items` on standard error, if that is a terminal."""
    width, height = shutil.get_terminal_size()  # tqdm draws nothing on a terminal that reports no size
    bar = partial(tqdm, leave=False, ncols=width - 1, nrows=height, disable=None)
    return bar(items, title, total, unit=f" {unit}")


@click.command()
@_takes_sources
@click.option("--output", "-o", type=FILE, required=True, help="The model file to write.")
@click.option("--favour", multiple=True, type=_SOURCE, help="A data set that counts three times. Repeatable.")
@click.option("--min-count", type=click.IntRange(1), default=1, help="Skip words that fewer messages have.")
@click.option("--headers", is_flag=True, help="Also learn headers and link hosts. Only for your own mail.")
def train(sources: Sources, output: Path, favour: Sequence[Path], min_count: int, headers: bool) -> None:
    """Make a starter model from labelled data sets.

    A DATASET is a table (zipped or not), a stream with an index, or a folder that holds spam and ham
    folders. Name the result as `starter` in the config. The daemon needs none of this: it comes with a
    starter, and learns from your mailbox. For a model that you share, give --min-count 10.

    \b
    Examples:
      mailfilter train spam.csv emails.csv.zip --output model.joblib
      mailfilter train --spam Junk.mbox --ham ~/Maildir --headers --output model.joblib
    """
    trained = datasets.train_starter(sources, output, favour, min_count, headers, progress)
    thresholds = ", ".join(f"{one!s} {trained.model.calibration.thresholds[one]:.2f}" for one in Category)
    click.echo(
        f"Learned {counted(len(trained.model.keys), 'token')} "
        f"from {trained.spam_count:,} spam and {trained.ham_count:,} ham.\n"
        f"Held out, {trained.spam_caught:,} of the spam and {trained.ham_junked:,} of the ham "
        "were past the thresholds that this data alone gives.\n"
        f"With other people's good mail as the yardstick, they are: {thresholds}.\n"
        f"Wrote {printable(str(output))} ({-(-output.stat().st_size // 1000):,} kB)."
    )


@click.command()
@_takes_sources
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
    if options["model"] and (options["textbook"] or options["online"]):
        raise click.UsageError("--model tests a finished model, so leave out --textbook and --online.")
    name, result = datasets.evaluate(sources, progress, **options)
    if options["online"] and len(result.labels) > 20 and sum(result.labels[1:] != result.labels[:-1]) == 1:
        click.echo("Note: the messages are sorted by label, so online figures say little.", err=True)
    figures = result.figures() | {"model": name}
    if options["model"]:
        figures["confusion_at_threshold"] = result.at_thresholds
    click.echo(json.dumps(figures) if as_json else "\n".join(_describe(figures, result.method)))


def _describe(figures: dict[str, Any], method: str) -> Iterator[str]:
    yield f"Model: {printable(figures['model'])}, {method}.\n\nAt even odds   called ham  called spam"
    for name, (as_ham, as_spam) in zip(("ham", "spam"), figures["confusion"], strict=True):
        yield f"  {name:12} {as_ham:10,}  {as_spam:11,}"
    yield f"\nErrors     {figures['errors']:,}"
    for name in ("accuracy", "precision", "recall", "f1"):
        yield f"{name.title():10} {'n/a' if figures[name] is None else f'{figures[name]:.2%}'}"
    distance = figures["one_minus_roca_percent"]
    yield f"1-ROCA%    {'n/a' if distance is None else f'{distance:.3f}'}"
    if confusion := figures.get("confusion_at_threshold"):
        yield f"\nPast the model's thresholds: {confusion[0][1]:,} ham and {confusion[1][1]:,} spam."
