"""Recognise a lightly reworded copy of a spam that the owner junked."""

from collections.abc import Sequence

import numpy as np

from mailfilter.clues.keys import SKETCH_CELL, SKETCH_CELLS
from mailfilter.model import parameters as p


def is_near_copy(sketch: bytes, spam: Sequence[bytes], ham: Sequence[bytes]) -> bool:
    likeness = _nearest(sketch, spam, p.ALIKE)
    return (
        likeness >= p.ALIKE
        and likeness - _nearest(sketch, ham, likeness - p.LEAD_OVER_HAM) >= p.LEAD_OVER_HAM
    )


def _nearest(sketch: bytes, others: Sequence[bytes], least: float) -> float:
    """The largest share of wording in common with one of `others` (Jaccard's index). Exact from `least`."""
    if not sketch:
        return 0.0
    own = np.frombuffer(sketch, SKETCH_CELL)
    table = np.frombuffer(b"".join(others), SKETCH_CELL).reshape(-1, SKETCH_CELLS)
    table = table[(table == own).sum(axis=1, dtype=np.uint8) >= least * np.count_nonzero(own)]
    if not len(table):
        return 0.0
    shared = ((table == own) & (own > 0)).sum(axis=1)
    return float((shared / np.count_nonzero(table | own, axis=1)).max())
