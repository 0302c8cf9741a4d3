"""Compare messages by the share of their wording that they have in common (Jaccard's index)."""

from collections.abc import Sequence

import numpy as np

from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, SKETCH_CELL, SKETCH_CELLS, Group, keys_of, unpack
from mailfilter.domain.lesson import Features
from mailfilter.model import parameters as p

_CODE_SHAPES = keys_of(["number:999999", "number:9999999", "number:99999999", "pair:999 999"])


def is_near_copy(sketch: bytes, spam: Sequence[bytes], ham: Sequence[bytes]) -> bool:
    similarity = _nearest(sketch, spam) if sketch else 0
    return similarity >= p.ALIKE and similarity - _nearest(sketch, ham) >= p.LEAD_OVER_HAM


def is_more_of_the_same(message: Features, series: Sequence[Features]) -> bool:
    """Whether it says what one author's `series` said. What they all say is a footer, and is left out."""
    all_keys = (unpack(one.tokens) for one in (message, *series))
    words, *texts = (set(keys[keys < FIRST_KEYS[Group.PAIRS]].tolist()) for keys in all_keys)
    if not texts:
        return False
    footer, said = set.intersection(*texts), set.union(*texts)
    if len(footer) >= p.SAME_TEXT * len(said):  # one text, in which no footer can be told
        return len(words & said) > p.SAME_TEXT * len(words | footer)
    return len((words & said) - footer) > p.ALIKE * len(words - footer)


def is_same_template(one: Features, other: Features) -> bool:
    """Its opening or its subject must match too, since all of a sender's mail shares a long footer."""
    keys = unpack(one.tokens), unpack(other.tokens)
    shared = np.bincount(np.intersect1d(*keys) >> GROUP_SHIFT, minlength=len(Group))
    said = np.bincount(np.union1d(*keys) >> GROUP_SHIFT, minlength=len(Group))
    words, opening, subject = (shared / said.clip(1))[: Group.SENDER]
    return bool((words + opening + subject) / 3 > p.ALIKE and (opening > p.ALIKE or subject > p.SAME_TEXT))


def has_new_code(message: Features, other: Features) -> bool:
    """Whether it has a number in the shape of a one-time code, and the other has none in that shape."""
    return bool(np.isin(np.setdiff1d(_CODE_SHAPES, unpack(other.tokens)), unpack(message.tokens)).any())


def _nearest(sketch: bytes, others: Sequence[bytes]) -> float:
    own = np.frombuffer(sketch, SKETCH_CELL)
    table = np.frombuffer(b"".join(others), SKETCH_CELL).reshape(-1, SKETCH_CELLS)
    shared = ((table == own) & (own > 0)).sum(axis=1, dtype=np.uint8)
    return float((shared / ((table | own) > 0).sum(axis=1, dtype=np.uint8)).max(initial=0))
