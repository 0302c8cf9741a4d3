"""Lay messages out as a sparse matrix, with a row for each message and a column for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, Group, Keys, shares_by_group, unpack
from mailfilter.domain.lesson import Lesson

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]

# Work on the cells is done in blocks, since a temporary array of all of them would set a fit's peak memory.
_BLOCK_CELLS = 1 << 18
_LARGEST_STORED_COUNT = 0xFFFF


@dataclass(frozen=True, slots=True)
class Table:
    """The three matrices share their column numbers, and the first two their values."""

    keys: Keys  # of the columns, sorted
    cells: csr_array  # what a weight of 1 adds to the lesson's score
    cells_by_group: csr_array  # the same, with a row for each group of each lesson
    presence: csr_array  # the same cells, all 1
    has_group: Mask  # a row a lesson, and a column a group
    is_spam: Mask
    senders: Numbers  # from 0; without an address, each text is a sender

    def counts(self, rows: Mask | Floats) -> Floats:
        """How many of `rows` hold each token. With sample weights in place of a mask, their sum."""
        return np.asarray(self.presence.T @ rows.astype(np.float32))

    def rows_with(self, columns: Mask) -> Mask:
        """Which lessons hold any of these tokens."""
        return np.asarray(self.presence @ columns.astype(np.float32) > 0)

    def stored_counts(self, rows: Mask) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
        """In the spam among `rows`, and in the good mail, as a model keeps them."""
        spam_counts = self.counts(rows & self.is_spam).clip(max=_LARGEST_STORED_COUNT)
        ham_counts = self.counts(rows & ~self.is_spam).clip(max=_LARGEST_STORED_COUNT)
        return spam_counts.astype(np.uint16), ham_counts.astype(np.uint16)

    def by_column(self, by_group: Floats) -> Floats:
        """Give each column the value of its token's group."""
        group_starts = self.keys.searchsorted(FIRST_KEYS)
        return np.repeat(by_group, np.diff(group_starts, append=len(self.keys)))

    def erase(self, columns: Mask) -> None:
        """As if no lesson held these tokens."""
        if columns.any():
            factors = np.where(columns, 0, 1).astype(np.float32)
            scale_columns(self.cells, factors)
            scale_columns(self.presence, factors)

    def scale(self, factors: Floats) -> None:
        """Multiply what each group adds to a score by its factor."""
        if (factors != 1).any():
            scale_columns(self.cells, self.by_column(factors))

    def sent_by_same(self, rows: Mask) -> Numbers:
        """For each lesson, how many of `rows` have its sender and its label."""
        sender_and_label = 2 * self.senders + self.is_spam
        counts = np.bincount(sender_and_label[rows], minlength=2 * len(self.senders))
        return counts[sender_and_label]


def scale_columns(matrix: csr_array, factors: Floats) -> None:
    """Multiply each column by its factor, in place."""
    for block in _blocks(matrix.nnz):
        matrix.data[block] *= factors.take(matrix.indices[block])


def tabulate(lessons: Sequence[Lesson]) -> Table:
    group_sizes = _group_sizes(lessons)
    keys, columns = _number_tokens(lessons)
    values = np.repeat(shares_by_group(group_sizes).ravel(), group_sizes.ravel())
    group_starts = np.append(0, group_sizes.cumsum()).astype(np.int32)
    row_starts = group_starts[:: len(Group)].copy()

    shape = (len(lessons), len(keys))
    cells = csr_array((values, columns, row_starts), shape)
    cells_by_group = csr_array((values, columns, group_starts), (group_sizes.size, len(keys)))
    cells_by_group.data = cells.data  # one array, so that a change reaches both
    return Table(
        keys=keys,
        cells=cells,
        cells_by_group=cells_by_group,
        presence=csr_array((np.ones_like(values), columns, row_starts), shape),
        has_group=group_sizes > 0,
        is_spam=np.array([lesson.is_spam for lesson in lessons]),
        senders=_number_senders(lessons),
    )


def _group_sizes(lessons: Sequence[Lesson]) -> NDArray[np.int32]:
    """How many tokens each lesson has in each group."""
    sizes = np.empty((len(lessons), len(Group)), np.int32)
    for row, lesson in enumerate(lessons):
        groups = unpack(lesson.features.tokens) >> GROUP_SHIFT
        sizes[row] = np.bincount(groups, minlength=len(Group))
    return sizes


def _number_senders(lessons: Sequence[Lesson]) -> Numbers:
    """By name, so that folds do not hang on which of two messages came a second sooner."""
    names = [lesson.sender.encode() or lesson.features.tokens for lesson in lessons]
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([numbers[name] for name in names], np.intp)


def _number_tokens(lessons: Sequence[Lesson]) -> tuple[Keys, NDArray[np.int32]]:
    """The sorted vocabulary, and the column of every token of every lesson: np.unique with its inverse."""
    tokens = unpack(b"".join(lesson.features.tokens for lesson in lessons))
    vocabulary = _distinct(np.sort(tokens))
    columns = np.empty(len(tokens), np.int32)
    for block in _blocks(len(tokens)):
        positions, ordered = _sort_with_positions(tokens[block])
        columns[block][positions] = vocabulary.searchsorted(ordered)  # far quicker for sorted tokens
    return vocabulary, columns


def _distinct(ordered: Keys) -> Keys:
    is_first = np.ones(len(ordered), np.bool_)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def _sort_with_positions(keys: Keys) -> tuple[Numbers, Keys]:
    """Several times faster than argsort: a plain sort carries each position in the low half of a number."""
    packed = keys.astype(np.uint64) << 32
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return (packed & 0xFFFFFFFF).astype(np.intp), (packed >> 32).astype(np.uint32)


def _blocks(cell_count: int) -> Iterator[slice]:
    for start in range(0, cell_count, _BLOCK_CELLS):
        yield slice(start, start + _BLOCK_CELLS)
