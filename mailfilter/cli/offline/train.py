"""`mailfilter train`"""

import math
from collections.abc import Sequence
from pathlib import Path

import click

from mailfilter.app.offline.train import train_starter
from mailfilter.cli.offline.datasets import SOURCE, progress, takes_sources, warn
from mailfilter.cli.options import FILE
from mailfilter.domain.decision import Category
from mailfilter.text import counted, printable
from mailfilter.training.datasets import Sources


@click.command()
@takes_sources
@click.option("--output", "-o", type=FILE, required=True, help="The model file to write.")
@click.option("--favour", multiple=True, type=SOURCE, help="A data set that counts three times. Repeatable.")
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
    trained = train_starter(
        sources, output, favour=favour, min_count=min_count, headers=headers, progress=progress, warn=warn
    )
    thresholds = trained.model.calibration.thresholds
    by_category = ", ".join(f"{category!s} {thresholds[category]:.2f}" for category in Category)
    kilobytes = math.ceil(output.stat().st_size / 1000)
    click.echo(
        f"Learned {counted(len(trained.model.keys), 'token')} "
        f"from {trained.spam_count:,} spam and {trained.ham_count:,} ham.\n"
        f"Held out, {trained.spam_caught:,} of the spam and {trained.ham_junked:,} of the ham "
        "were past the thresholds that this data alone gives.\n"
        f"With other people's good mail as the yardstick, they are: {by_category}.\n"
        f"Wrote {printable(str(output))} ({kilobytes:,} kB)."
    )
