"""Tell a letter, a notice and a mailing apart, by their wording and form together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, Group, Keys, find
from mailfilter.domain.category import Category

_HASH_BITS = np.uint32((1 << GROUP_SHIFT) - 1)
_SALTS = np.array([0x05BD1E99, 0x1B873593, 0x0C2B2AE3], np.uint32)  # any three numbers would do
_CATEGORIES = tuple(Category)


@dataclass(frozen=True, slots=True, eq=False)
class Categorizer:
    """A linear model. As in a score, a token counts for less the more tokens its group has."""

    keys: Keys  # sorted
    weights: NDArray[np.float32]  # a row a key, and a column a category
    biases: NDArray[np.float32]

    def category_of(self, keys: Keys, shares: NDArray[np.float32]) -> Category:
        """`shares` is what a weight of 1 adds, for each key."""
        known, rows = find(self.keys, keys)
        return _CATEGORIES[int((shares[known] @ self.weights[rows] + self.biases).argmax())]


ALL_LETTERS = Categorizer(np.empty(0, np.uint32), np.empty((0, 3), np.float32), np.zeros(3, np.float32))


def crossed(world_keys: Keys, category: Category) -> Keys:
    """The keys under which the world's clues have a weight for one category alone."""
    return np.asarray((world_keys & _HASH_BITS) ^ _SALTS[category] | FIRST_KEYS[Group.CROSSED], np.uint32)
