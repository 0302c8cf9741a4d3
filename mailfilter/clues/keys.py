"""Reduce tokens to the hashes that a lesson keeps. Keys and sketches are stored formats."""

from collections.abc import Collection, Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.groups import CLUE_VERSION, GROUP_OF_KIND, Group
from mailfilter.domain.lesson import Features

Keys = NDArray[np.uint32]
KEY = np.dtype("<u4")  # 3 bits of group, then 29 of CRC-32
GROUP_SHIFT = 29
FIRST_KEYS = np.array([group << GROUP_SHIFT for group in Group], np.uint32)

SKETCH_CELL = np.dtype("<u2")  # 0 is an empty cell
SKETCH_CELLS = 64
_FEWEST_SKETCHED = 30  # shorter texts are alike by chance


def extract(tokens: Collection[str]) -> Features:
    return extract_many([tokens])[0]


def extract_many(messages: Iterable[Collection[str]]) -> list[Features]:
    """One stage at a time, so that its code stays in the processor's caches."""
    keys = list(map(_distinct, list(map(keys_of, messages))))
    return [Features(each.astype(KEY, copy=False).tobytes(), _sketch(each), CLUE_VERSION) for each in keys]


def _distinct(keys: Keys) -> Keys:
    """Sorted. Two tokens share a key so rarely that looking costs less than np.unique."""
    keys.sort()
    return np.unique(keys) if np.count_nonzero(keys[1:] == keys[:-1]) else keys


def names_of(tokens: Collection[str]) -> dict[int, str]:
    ordered = sorted(tokens)
    return dict(zip(keys_of(ordered).tolist(), ordered, strict=True))


def keys_of(tokens: Collection[str]) -> Keys:
    """One key a token, in the same order."""
    hashes = np.fromiter(map(crc32, map(str.encode, tokens)), np.uint32, len(tokens))
    group_of = GROUP_OF_KIND.get
    groups = bytes([group_of(token.partition(":")[0], 0) if ":" in token else 0 for token in tokens])
    hashes >>= 32 - GROUP_SHIFT
    hashes |= FIRST_KEYS.take(np.frombuffer(groups, np.uint8))
    return hashes


def unpack(tokens: bytes) -> Keys:
    return np.frombuffer(tokens, KEY)


def _sketch(keys: Keys) -> bytes:
    """A one-permutation MinHash of the words and pairs: each cell keeps the least key that falls in it."""
    wording = keys[: keys.searchsorted(FIRST_KEYS[Group.SUBJECT])]
    if len(wording) < _FEWEST_SKETCHED:
        return b""
    mixed = wording * np.uint32(0x9E3779B1)  # or words would always come before pairs
    least = np.full(SKETCH_CELLS, 0xFFFFFFFF, np.uint32)
    np.minimum.at(least, mixed >> 26, mixed)
    return np.where(least == 0xFFFFFFFF, 0, least % 0xFFFF + 1).astype(SKETCH_CELL).tobytes()


def unit_shares(keys: Keys) -> NDArray[np.float32]:
    """What a weight of 1 adds to a score, for each key: 1 over the root of the size of its group."""
    groups = keys >> GROUP_SHIFT
    return np.asarray(np.bincount(groups).astype(np.float32)[groups] ** -0.5)


def find(table: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which of `keys` are in the sorted `table`, and in which rows."""
    if not len(table):
        keys = keys[:0]
    rows = table.searchsorted(keys)
    known = (table.take(rows, mode="clip") == keys).nonzero()[0]
    return known, rows[known]
