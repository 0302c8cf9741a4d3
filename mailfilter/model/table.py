"""Lay messages out as a sparse table, a row a message and a column a token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mailfilter.clues.keys import GROUP_SHIFT, KEY, Group, Keys, shares_by_group, unpack
from mailfilter.domain.lesson import Lesson

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Table:
    keys: Keys  # of the columns, sorted
    cells: csr_array  # what a weight of 1 adds to the lesson's score
    cells_by_group: csr_array  # the same, with a row for each group of each lesson
    presence: csr_array  # the same cells, all 1
    has_group: Mask  # a row a lesson, and a column a group
    is_spam: Mask
    senders: Numbers  # from 0; without an address, each text is a sender

    def counts(self, rows: Mask | Floats) -> Floats:
        """How many of `rows` hold each token."""
        return np.asarray(self.presence.T @ rows.astype(np.float32))

    def rows_with(self, columns: Mask) -> Mask:
        """Which lessons hold any of these tokens."""
        return np.asarray(self.presence @ columns.astype(np.float32) > 0)

    def stored_counts(self, rows: Mask) -> list[NDArray[np.uint16]]:
        """In the spam among `rows`, and in the good mail, as a model keeps them."""
        sides = rows & self.is_spam, rows & ~self.is_spam
        return [self.counts(side).clip(0, 0xFFFF).astype(np.uint16) for side in sides]

    def erase(self, columns: Mask) -> None:
        """As if no lesson held these tokens."""
        erased = columns[self.cells.indices]
        for cells in (self.cells, self.presence):
            cells.data[erased] = 0

    def scale(self, factors: Floats) -> None:
        """Multiply what each group adds to a score by its factor."""
        self.cells.data *= factors[self.keys >> GROUP_SHIFT][self.cells.indices]

    def sent_by_same(self, rows: Mask) -> Numbers:
        """For each lesson, how many of `rows` have its sender and its label."""
        voices = 2 * self.senders + self.is_spam
        return np.bincount(voices[rows], minlength=2 * len(voices))[voices]


def tabulate(lessons: Sequence[Lesson]) -> Table:
    mail = [unpack(x.features.tokens) for x in lessons]
    runs = np.array([np.bincount(keys >> GROUP_SHIFT, minlength=len(Group)) for keys in mail], np.int32)
    starts = np.concatenate(([0], runs.cumsum())).astype(np.int32)
    keys, columns = _distinct(np.concatenate(mail))
    values = np.repeat(shares_by_group(runs).ravel(), runs.ravel())
    shape, row_starts = (len(lessons), len(keys)), starts[:: len(Group)].copy()
    cells = csr_array((values, columns, row_starts), shape)
    presence = csr_array((np.ones_like(values), columns, row_starts), shape)
    by_group = csr_array((values, columns, starts), (runs.size, len(keys)))
    by_group.data = cells.data  # one array, so that a change reaches both
    # Numbered by name, so that folds do not hang on which of two messages came a second sooner.
    names = [x.sender.encode() or x.features.tokens for x in lessons]
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    senders = np.array([numbers[name] for name in names], np.intp)
    return Table(keys, cells, by_group, presence, runs > 0, np.array([x.is_spam for x in lessons]), senders)


def _distinct(keys: Keys) -> tuple[Keys, NDArray[np.int32]]:
    """np.unique with its inverse, several times faster: a plain sort carries the positions along."""
    pairs = np.empty((len(keys), 2), KEY)
    pairs[:, 0], pairs[:, 1] = np.arange(len(keys), dtype=np.uint32), keys
    pairs.view("<u8").ravel().sort()
    positions, ordered = pairs.T
    is_new = np.ones(len(keys), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    columns = np.empty(len(keys), np.int32)
    columns[positions] = is_new.cumsum(dtype=np.int32) - 1
    return ordered[is_new], columns
