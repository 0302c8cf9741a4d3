"""Recognise a lightly reworded copy of a spam that the owner junked."""

from collections.abc import Sequence

import numpy as np

from mailfilter.clues.keys import SKETCH_CELL, SKETCH_CELLS

_ALIKE = 0.55
# Good mail that is almost as close shows that the likeness is a footer or a template, which spam copies.
_LEAD_OVER_HAM = 0.2


def is_near_copy(sketch: bytes, spam: Sequence[bytes], ham: Sequence[bytes]) -> bool:
    likeness = _nearest(sketch, spam)
    return likeness >= _ALIKE and likeness - _nearest(sketch, ham) >= _LEAD_OVER_HAM


def _nearest(sketch: bytes, others: Sequence[bytes]) -> float:
    """The largest share of wording that `sketch` has in common with one of `others` (Jaccard's index)."""
    if not sketch:
        return 0.0
    own = np.frombuffer(sketch, SKETCH_CELL)
    table = np.frombuffer(b"".join(others), SKETCH_CELL).reshape(-1, SKETCH_CELLS)
    shared = ((table == own) & (own > 0)).sum(axis=1)
    return float((shared / np.count_nonzero(table | own, axis=1)).max(initial=0.0))
