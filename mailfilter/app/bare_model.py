"""The model for a command that has no account."""

from pathlib import Path

from mailfilter.model.file import SHIPPED_STARTER, load_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import Model
from mailfilter.model.starter import starter_from, with_categories


def bare_model(path: Path | None) -> Model:
    """A file with its own thresholds, or else what a new account begins with."""
    return with_categories(load_model(path)) if path else fit([], starter_from(SHIPPED_STARTER))
