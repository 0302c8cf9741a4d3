"""`mailfilter train`: make a model file from labelled data sets."""

from pathlib import Path

import click

from mailfilter.app.train import train_starter
from mailfilter.cli.offline import FILE, progress, takes_sources
from mailfilter.domain.category import Category
from mailfilter.text import counted, printable
from mailfilter.training.datasets import Sources


@click.command("train")
@takes_sources
@click.option("--output", "-o", type=FILE, required=True, help="The model file to write.")
@click.option(
    "--favour",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="DATASET",
    help="One more data set, with three times the voice of the others. Repeatable.",
)
@click.option(
    "--min-count",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Leave out tokens found in fewer than N messages, as a model that you share should.",
)
@click.option("--headers", is_flag=True, help="Also learn headers and link hosts. Only for your own mail.")
def command(sources: Sources, output: Path, favour: tuple[Path, ...], min_count: int, headers: bool) -> None:
    """Make a starter model from labelled data sets.

    A DATASET is a table (zipped or not), a stream with an index, or a folder that holds spam and ham
    folders. Name the result as `starter` in the config. The daemon needs none of this: it comes with a
    starter, and learns from your mailbox.

    \b
    Examples:
      mailfilter train spam.csv emails.csv.zip --output model.joblib
      mailfilter train --spam Junk.mbox --ham ~/Maildir --headers --output model.joblib
    """
    trained = train_starter(
        sources, output, favoured=favour, min_count=min_count, headers=headers, progress=progress
    )
    levels = trained.model.calibration.thresholds
    thresholds = ", ".join(f"{category!s} {levels[category]:.2f}" for category in Category)
    click.echo(
        f"Learned {counted(len(trained.model.keys), 'token')} "
        f"from {trained.spam_count:,} spam and {trained.ham_count:,} ham.\n"
        f"Held out, {trained.spam_caught:,} of the spam and {trained.ham_junked:,} of the ham "
        "were past the thresholds that this data alone gives.\n"
        f"With other people's good mail as the yardstick, they are: {thresholds}.\n"
        f"Wrote {printable(str(output))} ({-(-output.stat().st_size // 1000):,} kB)."
    )
