"""Reduce tokens to the hashes that a lesson keeps. Groups, keys and sketches are stored formats."""

from array import array
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from itertools import chain, islice, repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.runs import LineRun, Run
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
# A token's kind stands before its colon. Bare words, and kinds that are not listed, are in `Group.WORDS`.
GROUP_OF_KIND = {
    "pair": Group.PAIRS,
    "subject": Group.SUBJECT,
    "from": Group.SENDER,
    "relay": Group.SENDER,
    "signer": Group.SENDER,
    "auth": Group.SENDER,
    "name": Group.SENDER,
    "address": Group.SENDER,
    "agreement": Group.SENDER,
    "header": Group.HEADERS,
    "domain": Group.HEADERS,
    "to": Group.HEADERS,
    "id": Group.HEADERS,
    "mailer": Group.HEADERS,
    "list": Group.HEADERS,
    "date": Group.HEADERS,
    "route": Group.HEADERS,
    "link": Group.LAYOUT,
    "image": Group.LAYOUT,
    "part": Group.LAYOUT,
    "html": Group.LAYOUT,
    "layout": Group.LAYOUT,
    "world": Group.WORLD,
    "form": Group.WORLD,
    "look": Group.LOOKS,
}

Keys = NDArray[np.uint32]
KEY = np.dtype("<u4")  # 3 bits of group, then 29 of CRC-32
GROUP_SHIFT = 29
_GROUP_BITS = 3
FIRST_KEYS = np.array([group << GROUP_SHIFT for group in Group], np.uint32)
_EXPONENTS = np.array([0 if group is Group.LOOKS else -0.5 for group in Group], np.float32)

SKETCH_CELL = np.dtype("<u2")  # 0 is an empty cell
SKETCH_CELLS = 64
_FEWEST_SKETCHED = 30  # shorter texts are alike by chance
_CELL_SHIFT = 26  # leaves the 6 bits that choose a cell
_MIXER = np.uint32(0x9E3779B1)  # shuffles the keys, or words would always come before pairs
_NO_KEY = 0xFFFFFFFF

# A numbered key has its message's number above its 32 bits, so that one sort serves a whole batch.
_NumberedKeys = NDArray[np.int64]
_NUMBER_SHIFT = 32


def extract(tokens: Collection[str]) -> Features:
    """The features of one message."""
    return extract_batch([[tokens]], message_count=1)[0]


def extract_batch(steps: Iterable[Sequence[Run]], message_count: int) -> list[Features]:
    """The features of each message. Every step has one run of tokens for each of them."""
    numbers = np.arange(message_count, dtype=np.int64) << _NUMBER_SHIFT
    keys_by_step = [np.empty(0, np.int64)]
    for runs in steps:
        keys, run_lengths = _keys_of_runs(runs)
        keys_by_step.append(numbers.repeat(run_lengths) | keys)
    numbered = _sorted_and_distinct(np.concatenate(keys_by_step))
    sketches = _sketches(numbered, message_count)
    keys = numbered.astype(KEY)
    starts = numbered.searchsorted(numbers).tolist()
    ends = numbered.searchsorted(numbers + (1 << _NUMBER_SHIFT)).tolist()
    features = []
    for start, end, sketch in zip(starts, ends, sketches, strict=True):
        features.append(Features(keys[start:end].tobytes(), sketch, CLUE_VERSION))
    return features


def names_of(tokens: Collection[str]) -> dict[int, str]:
    """The token behind each key."""
    ordered = sorted(tokens)
    keys = keys_of(ordered).tolist()
    return dict(zip(keys, ordered, strict=True))


def keys_of(tokens: Collection[str]) -> Keys:
    """One key a token, in the same order."""
    checksums = array("I", map(crc32, map(str.encode, tokens)))  # no Python step for each token
    if _are_of_one_kind(tokens):
        return _keys(checksums, groups=_groups_of(islice(tokens, 1)))
    return _keys(checksums, groups=_groups_of(tokens))


def unpack(tokens: bytes) -> Keys:
    """The keys that `Features.tokens` holds."""
    return np.frombuffer(tokens, KEY)


def _keys_of_runs(runs: Sequence[Run]) -> tuple[Keys, list[int]]:
    """The keys of all the runs in order, and how many each has."""
    line_runs = _line_runs_of_one_kind(runs)
    if line_runs:
        return _keys_of_lines(line_runs)
    tokens = list(chain.from_iterable(runs))
    return keys_of(tokens), list(map(len, runs))


def _line_runs_of_one_kind(runs: Sequence[Run]) -> list[LineRun]:
    """All of the runs, or none."""
    line_runs: list[LineRun] = []
    for run in runs:
        if type(run) is not LineRun or (line_runs and run.prefix != line_runs[0].prefix):
            return []
        line_runs.append(run)
    return line_runs


def _keys_of_lines(runs: list[LineRun]) -> tuple[Keys, list[int]]:
    prefix = runs[0].prefix
    prefix_checksum = crc32(prefix.encode())  # each value's checksum carries on from it
    checksums = array("I")
    run_lengths = []
    for run in runs:
        values = run.lines.encode().splitlines()
        checksums.extend(map(crc32, values, repeat(prefix_checksum)))
        run_lengths.append(len(values))
    return _keys(checksums, groups=_groups_of([prefix])), run_lengths


def _keys(checksums: "array[int]", groups: list[Group]) -> Keys:
    """There is a group for each checksum, or one for all."""
    group_bits = FIRST_KEYS.take(np.frombuffer(bytes(groups), np.uint8))
    hash_bits = np.frombuffer(checksums, np.uint32) >> np.uint32(_GROUP_BITS)
    return np.asarray(group_bits | hash_bits, KEY)


def _groups_of(tokens: Iterable[str]) -> list[Group]:
    words = Group.WORDS  # looking a member up is slow
    return [GROUP_OF_KIND.get(token.partition(":")[0], words) if ":" in token else words for token in tokens]


def _are_of_one_kind(tokens: Collection[str]) -> bool:
    """Counted in one string, which is several times faster than asking each token."""
    lines = "\n".join(tokens)
    kind, colon, _ = lines.partition(":")
    line_breaks = len(tokens) - 1
    if not colon or lines.count(f"\n{kind}:") != line_breaks:
        return False
    return lines.count("\n") == line_breaks  # or a token has a line break of its own


def _sorted_and_distinct(numbered: _NumberedKeys) -> _NumberedKeys:
    """As `np.unique`, which takes several times as long."""
    ordered = np.sort(numbered)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def _sketches(numbered: _NumberedKeys, message_count: int) -> list[bytes]:
    """A one-permutation MinHash of each message's words and pairs: a cell keeps its least key."""
    wording = numbered[numbered.astype(np.uint32) < FIRST_KEYS[Group.SUBJECT]]
    messages = wording >> _NUMBER_SHIFT
    mixed = wording.astype(np.uint32) * _MIXER
    least = np.full(message_count * SKETCH_CELLS, _NO_KEY, np.uint32)
    np.minimum.at(least, messages * SKETCH_CELLS + (mixed >> _CELL_SHIFT), mixed)
    cells = np.where(least == _NO_KEY, 0, least % 0xFFFF + 1).astype(SKETCH_CELL)
    rows = cells.reshape(message_count, SKETCH_CELLS)
    sizes = np.bincount(messages, minlength=message_count).tolist()
    return [row.tobytes() if size >= _FEWEST_SKETCHED else b"" for row, size in zip(rows, sizes, strict=True)]


def unit_shares(keys: Keys) -> NDArray[np.float32]:
    """What a weight of 1 adds to a score, for each key."""
    groups = keys >> GROUP_SHIFT
    sizes = np.bincount(groups, minlength=len(Group))
    return np.asarray(shares_by_group(sizes).take(groups))


def shares_by_group(sizes: NDArray[np.integer]) -> NDArray[np.float32]:
    """1 over the root of each group's size. Only the looks count in full, since each is a finding."""
    return np.asarray(np.maximum(sizes, 1, dtype=np.float32) ** _EXPONENTS)


def local_part(keys: Keys) -> Keys:
    """Those of the sorted `keys` that are in the local groups."""
    start = keys.searchsorted(FIRST_KEYS[LOCAL_GROUPS[0]])
    end = keys.searchsorted(FIRST_KEYS[LOCAL_GROUPS[-1] + 1])
    return keys[start:end]


def find(table: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which of `keys` are in the sorted `table`, and in which rows."""
    if not len(table):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    rows = table.searchsorted(keys)
    is_known = table.take(rows, mode="clip") == keys
    known = is_known.nonzero()[0]
    return known, rows[known]
