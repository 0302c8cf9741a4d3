"""`mailfilter train`: make a model file from labelled data sets."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mailfilter.app.outputs import check_outputs
from mailfilter.cli.offline import FILE, progress, takes_sources
from mailfilter.errors import MailfilterError
from mailfilter.text import counted, printable

if TYPE_CHECKING:
    from mailfilter.training.datasets import Sources


@click.command("train")
@takes_sources
@click.option("--output", "-o", type=FILE, required=True, help="The model file to write.")
@click.option(
    "--min-count",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Leave out tokens found in fewer than N messages, as a model that you share should.",
)
@click.option("--headers", is_flag=True, help="Also learn headers and link hosts. Only for your own mail.")
def command(sources: "Sources", output: Path, min_count: int, headers: bool) -> None:
    """Make a starter model from labelled data sets.

    A DATASET is a table (zipped or not), a stream with an index, or a folder that holds spam and ham
    folders. Name the result as `starter` in the config. The daemon needs none of this: it comes with a
    starter, and learns from your mailbox.

    \b
    Examples:
      mailfilter train spam.csv emails.csv.zip --output model.joblib
      mailfilter train --spam Junk.mbox --ham ~/Maildir --headers --output model.joblib
    """
    check_outputs(sources.paths, output)
    if output.exists() and not output.is_file():
        raise MailfilterError(f"{output} is not an ordinary file. Write the model to one.")

    from mailfilter.model.file import save_model
    from mailfilter.training.datasets import read_examples
    from mailfilter.training.trainer import study, train

    lesson_sets = [
        study(progress(read_examples(source), f"Reading {printable(source.name, 40)}"), headers=headers)
        for source in sources.apart()
    ]
    trained = train(lesson_sets, min_count, lambda folds: progress(folds, "Checking", "folds"))
    save_model(output.resolve(), trained.model)
    levels = trained.model.calibration
    click.echo(
        f"Learned {counted(len(trained.model.keys), 'token')} "
        f"from {trained.spam_count:,} spam and {trained.ham_count:,} ham.\n"
        f"Scores above {levels.threshold:.1f} are spam. Held out, that is "
        f"{trained.spam_caught:,} of the spam and {trained.ham_junked:,} of the ham.\n"
        f"Wrote {printable(str(output))} ({-(-output.stat().st_size // 1000):,} kB)."
    )
