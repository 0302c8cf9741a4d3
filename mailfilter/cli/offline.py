"""What `train` and `evaluate` share: naming data sets and showing progress."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import TypeVar

import click
from tqdm import tqdm

from mailfilter.training.datasets import Sources

Item = TypeVar("Item")

FILE = click.Path(dir_okay=False, path_type=Path)
_SOURCE = click.Path(exists=True, path_type=Path)
_MAIL_FORMS = "an mbox, a Maildir, a message or a folder of them. Repeatable."


def takes_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Add DATASET..., --spam and --ham, and hand them to the command as one first argument."""

    @click.argument("datasets", metavar="[DATASET]...", nargs=-1, type=_SOURCE)
    @click.option("--spam", multiple=True, type=_SOURCE, help=f"Spam: {_MAIL_FORMS}")
    @click.option("--ham", multiple=True, type=_SOURCE, help=f"Good mail: {_MAIL_FORMS}")
    @wraps(command)
    def with_sources(
        datasets: Sequence[Path], spam: Sequence[Path], ham: Sequence[Path], **rest: object
    ) -> None:
        if not (datasets or spam or ham):
            raise click.UsageError("Name a data set, or give --spam PATH and --ham PATH.")
        command(Sources(datasets, spam, ham), **rest)

    return with_sources


def progress(
    items: Iterable[Item], title: str, unit: str = "messages", total: int | None = None
) -> Iterable[Item]:
    """Count `items` on standard error, if that is a terminal."""
    width, height = shutil.get_terminal_size()  # tqdm draws nothing on a terminal that reports no size
    return tqdm(
        items, title, total, leave=False, ncols=width - 1, nrows=height, unit=f" {unit}", disable=None
    )
