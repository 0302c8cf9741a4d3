"""Compare messages by the share of their wording that they have in common (Jaccard's index)."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import (
    FIRST_KEYS,
    GROUP_SHIFT,
    SKETCH_CELL,
    SKETCH_CELLS,
    Group,
    Keys,
    keys_of,
    unpack,
)
from mailfilter.domain.lesson import Features
from mailfilter.model import parameters

_CODE_SHAPES = keys_of(["number:999999", "number:9999999", "number:99999999", "pair:999 999"])


class Sketches:
    """The MinHash sketches of many messages, laid out once to be compared with many others."""

    def __init__(self, sketches: Iterable[bytes] = ()) -> None:
        by_message = np.frombuffer(b"".join(sketches), SKETCH_CELL).reshape(-1, SKETCH_CELLS)
        self._count = len(by_message)
        self._by_cell = by_message.T.copy()  # NumPy is quickest along long rows

    def __len__(self) -> int:
        """A message that is too short to have a sketch does not count."""
        return self._count

    def highest_similarity(self, sketch: bytes) -> float:
        """Jaccard's index with the nearest of them, from the cells that either sketch fills."""
        if not sketch or not self._count:
            return 0.0
        cells = np.frombuffer(sketch, SKETCH_CELL)
        is_equal = self._by_cell == cells[:, np.newaxis]
        empty_in_both = _count_by_column(is_equal[cells == 0])
        intersections = _count_by_column(is_equal) - empty_in_both
        unions = SKETCH_CELLS - empty_in_both
        return float((intersections / unions).max())


def _count_by_column(flags: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.asarray(flags.view(np.uint8).sum(axis=0, dtype=np.uint8))


def is_near_copy(sketch: bytes, spam: Sketches, ham: Sketches) -> bool:
    """Whether it is much like one of the spams, and clearly less like any of the good mail."""
    similarity = spam.highest_similarity(sketch)
    if similarity < parameters.ALIKE:
        return False
    return similarity - ham.highest_similarity(sketch) >= parameters.LEAD_OVER_HAM


def is_more_of_the_same(message: Features, series: Sequence[Features]) -> bool:
    """Whether it says what one author's `series` said. What they all say is a footer, and is left out."""
    if not series:
        return False
    words = _words_of(message)
    texts = [_words_of(earlier) for earlier in series]
    footer = set.intersection(*texts)
    said_before = set.union(*texts)
    repeated = words & said_before
    is_one_text = len(footer) >= parameters.SAME_TEXT * len(said_before)
    if is_one_text:  # then no footer can be told
        return len(repeated) > parameters.SAME_TEXT * len(words | footer)
    return len(repeated - footer) > parameters.ALIKE * len(words - footer)


def _words_of(message: Features) -> set[int]:
    keys = unpack(message.tokens)
    return set(keys[keys < FIRST_KEYS[Group.PAIRS]].tolist())


def is_same_template(message: Features, other: Features) -> bool:
    """Its opening or its subject must match too, since all of a sender's mail shares a long footer."""
    similarities = _similarity_by_group(unpack(message.tokens), unpack(other.tokens))
    words = similarities[Group.WORDS]
    opening = similarities[Group.PAIRS]
    subject = similarities[Group.SUBJECT]
    if (words + opening + subject) / 3 <= parameters.ALIKE:
        return False
    return opening > parameters.ALIKE or subject > parameters.SAME_TEXT


def _similarity_by_group(keys: Keys, other_keys: Keys) -> list[float]:
    intersections = _group_sizes(np.intersect1d(keys, other_keys, assume_unique=True))
    unions = _group_sizes(keys) + _group_sizes(other_keys) - intersections
    return list((intersections / np.maximum(unions, 1)).tolist())


def _group_sizes(keys: Keys) -> NDArray[np.intp]:
    return np.bincount(keys >> GROUP_SHIFT, minlength=len(Group))


def has_new_code(message: Features, other: Features) -> bool:
    """Whether it has a number in the shape of a one-time code, and the other has none in that shape."""
    keys = unpack(message.tokens)
    other_keys = unpack(other.tokens)
    return any(shape in keys and shape not in other_keys for shape in _CODE_SHAPES)
