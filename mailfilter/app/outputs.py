"""Check where `train` and `evaluate` will write."""

import os
from collections.abc import Sequence
from pathlib import Path

from mailfilter.errors import MailfilterError


def check_outputs(sources: Sequence[Path], *outputs: Path | None) -> None:
    """Refuse before the long work what would fail, or do harm, after it."""
    inputs = [path for source in sources for path in (source, source / "index") if path.exists()]
    for output in filter(None, outputs):
        if output.exists() and any(map(output.samefile, inputs)):
            raise MailfilterError(f"{output} is one of the data sets. Write to another file.")
        if not output.parent.is_dir():
            raise MailfilterError(f"Cannot write {output}: there is no folder {output.parent}.")
        if not os.access(output if output.exists() else output.parent, os.W_OK):
            raise MailfilterError(f"Cannot write {output}: permission denied.")
