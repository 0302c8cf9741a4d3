"""What `train` and `evaluate` share: how they tell of their progress, and where they may write."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from mailfilter.errors import MailfilterError

Item = TypeVar("Item")


class Progress(Protocol):
    """Passes the items on, and shows how many have gone by."""

    def __call__(
        self, items: Iterable[Item], title: str, unit: str = ..., total: int = ...
    ) -> Iterable[Item]: ...


def check_output(output: Path, sources: Sequence[Path]) -> None:
    """Refuse before the long work what would fail, or do harm, after it."""
    indexes = [source / "index" for source in sources]
    inputs = [path for path in (*sources, *indexes) if path.exists()]
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise MailfilterError(f"{output} is one of the data sets. Write to another file.")
    if not output.parent.is_dir():
        raise MailfilterError(f"Cannot write {output}: there is no folder {output.parent}.")
    must_be_writable = output if output.exists() else output.parent
    if not os.access(must_be_writable, os.W_OK):
        raise MailfilterError(f"Cannot write {output}: permission denied.")
