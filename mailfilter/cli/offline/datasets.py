"""What `train` and `evaluate` share: the options that name data sets, a progress bar and notes."""

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click
from tqdm import tqdm

from mailfilter.text import printable
from mailfilter.training.datasets import Sources

Item = TypeVar("Item")

SOURCE = click.Path(exists=True, path_type=Path)
_MAIL_FORMS = "an mbox, a Maildir, a message or a folder of them. Repeatable."


def takes_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Add DATASET..., --spam, --ham and --encoding, and hand them to the command as one first argument."""

    @click.argument("paths", metavar="[DATASET]...", nargs=-1, type=SOURCE)
    @click.option("--spam", multiple=True, type=SOURCE, help=f"Spam: {_MAIL_FORMS}")
    @click.option("--ham", multiple=True, type=SOURCE, help=f"Good mail: {_MAIL_FORMS}")
    @click.option("--encoding", metavar="NAME", help="Of tables that are not Unicode, such as mac-roman.")
    @wraps(command)
    def with_sources(
        paths: Sequence[Path], spam: Sequence[Path], ham: Sequence[Path], encoding: str | None, **options: Any
    ) -> None:
        if not (paths or spam or ham):
            raise click.UsageError("Name a data set, or give --spam PATH and --ham PATH.")
        command(Sources(paths, spam, ham, code_page=encoding), **options)

    return with_sources


def progress(items: Iterable[Item], title: str, unit: str = "messages", total: int = 0) -> Iterable[Item]:
    """Count `items` on standard error, if that is a terminal."""
    size = shutil.get_terminal_size()  # tqdm draws nothing on a terminal that reports no size
    return tqdm(
        items,
        desc=title,
        total=total,
        unit=f" {unit}",
        leave=False,
        ncols=size.columns - 1,
        nrows=size.lines,
        disable=None,
    )


def warn(text: str) -> None:
    """Print a note on standard error, above any progress bar."""
    tqdm.write(f"Note: {printable(text)}", file=sys.stderr)
