"""Remember what a pure function gave for a text, since mail repeats its hosts, headers and styles.

functools.lru_cache bounds the number of keys but not their size, which here a sender chooses.
"""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def memoized(
    *, most_entries: int, longest_key: int
) -> Callable[[Callable[[str], Result]], Callable[[str], Result]]:
    """Decorate a function of one text. Callers share its results, so they must not change them."""

    def decorate(function: Callable[[str], Result]) -> Callable[[str], Result]:
        return _Memo(function, most_entries, longest_key).__getitem__

    return decorate


class _Memo(dict[str, Result]):
    """A dictionary, so that a hit runs no Python code. It starts afresh when it is full."""

    def __init__(self, function: Callable[[str], Result], most_entries: int, longest_key: int) -> None:
        self._function = function
        self._most_entries = most_entries
        self._longest_key = longest_key

    def __missing__(self, key: str) -> Result:
        result = self._function(key)
        if len(key) <= self._longest_key:
            if len(self) >= self._most_entries:
                self.clear()
            self[key] = result
        return result
