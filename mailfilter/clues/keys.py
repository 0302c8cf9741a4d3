"""Reduce tokens to the hashes that a lesson keeps. Groups, keys and sketches are stored formats."""

from collections.abc import Collection
from enum import IntEnum
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.lesson import Features

# Stored with each lesson. Raise it when the code gives other clues than before, but not for newer lists.
CLUE_VERSION = 4


class Group(IntEnum):
    """Each group has its own share of a score, so that no amount of text drowns the headers."""

    WORDS = 0
    PAIRS = 1
    SUBJECT = 2
    SENDER = 3
    HEADERS = 4
    LAYOUT = 5
    WORLD = 6
    LOOKS = 7


# These describe one mailbox's senders and routes. The other groups mean the same in every mailbox.
LOCAL_GROUPS = (Group.SENDER, Group.HEADERS, Group.LAYOUT)
GROUP_OF_KIND = {
    kind: group
    for group, kinds in {
        Group.PAIRS: "pair",
        Group.SUBJECT: "subject",
        Group.SENDER: "from relay signer auth name address agreement",
        Group.HEADERS: "header domain to id mailer list date route",
        Group.LAYOUT: "link image part html layout",
        Group.WORLD: "world form",
        Group.LOOKS: "look",
    }.items()
    for kind in kinds.split()
}
Keys = NDArray[np.uint32]
KEY = np.dtype("<u4")  # 3 bits of group, then 29 of CRC-32
GROUP_SHIFT = 29
FIRST_KEYS = np.array([group << GROUP_SHIFT for group in Group], np.uint32)
_EXPONENTS = np.array([0 if group is Group.LOOKS else -0.5 for group in Group], np.float32)

SKETCH_CELL = np.dtype("<u2")  # 0 is an empty cell
SKETCH_CELLS = 64
_FEWEST_SKETCHED = 30  # shorter texts are alike by chance


def extract(tokens: Collection[str]) -> Features:
    return features_of(np.unique(keys_of(tokens)))


def features_of(keys: Keys) -> Features:
    """The keys are sorted and distinct."""
    return Features(keys.astype(KEY, copy=False).tobytes(), _sketch(keys), CLUE_VERSION)


def names_of(tokens: Collection[str]) -> dict[int, str]:
    ordered = sorted(tokens)
    return dict(zip(keys_of(ordered).tolist(), ordered, strict=True))


def keys_of(tokens: Collection[str]) -> Keys:
    """One key a token, in the same order."""
    hashes = np.fromiter(map(crc32, map(str.encode, tokens)), np.uint32, len(tokens))
    group_of = GROUP_OF_KIND.get
    groups = bytes([group_of(token.partition(":")[0], 0) if ":" in token else 0 for token in tokens])
    return np.asarray(hashes >> 32 - GROUP_SHIFT | FIRST_KEYS.take(np.frombuffer(groups, np.uint8)), KEY)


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
    """What a weight of 1 adds to a score, for each key."""
    groups = keys >> GROUP_SHIFT
    return np.asarray(shares_by_group(np.bincount(groups, minlength=len(Group))).take(groups))


def shares_by_group(sizes: NDArray[np.integer]) -> NDArray[np.float32]:
    """1 over the root of each group's size. Only the looks count in full, since each is a finding."""
    return np.asarray(np.maximum(sizes, 1, dtype=np.float32) ** _EXPONENTS)


def local_part(keys: Keys) -> Keys:
    """Those of the sorted `keys` that are in the local groups."""
    start, end = keys.searchsorted(FIRST_KEYS[[LOCAL_GROUPS[0], LOCAL_GROUPS[-1] + 1]])
    return keys[start:end]


def find(table: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which of `keys` are in the sorted `table`, and in which rows."""
    if not len(table):
        keys = keys[:0]
    rows = table.searchsorted(keys)
    known = (table.take(rows, mode="clip") == keys).nonzero()[0]
    return known, rows[known]
