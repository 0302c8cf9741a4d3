"""The form in which every source of clues hands over its tokens.

A source yields one *run* of tokens after each step of its work, so that many messages can take that step
together. Any collection of tokens is a run. One whose tokens are all of one kind is hashed faster.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache

from mailfilter.clues.characters import byte_table

Run = Collection[str]
Runs = Iterator[Run]

_OUTLINE_TABLE = byte_table(lambda character: character if character == "\n" else "a")


class LineRun(Run):
    """Tokens of one kind, whose values are the lines of one string, each cut to `longest` characters.

    Most tokens are words and pairs. In this form they are hashed without first becoming a string each.
    The prefix is a kind with its colon, or empty for bare words, which have no colon.
    """

    __slots__ = ("lines", "prefix")

    def __init__(self, prefix: str, lines: str, *, longest: int) -> None:
        self.prefix = prefix
        self.lines = lines
        if b"a" * (longest + 1) in lines.encode().translate(_OUTLINE_TABLE):  # seldom
            self.lines = "\n".join([line[:longest] for line in lines.splitlines()])

    def __iter__(self) -> Iterator[str]:
        tokens = self.lines.splitlines()
        if self.prefix:
            tokens = [self.prefix + value for value in tokens]
        return iter(tokens)

    def __len__(self) -> int:
        return len(self.lines.splitlines())

    def __contains__(self, token: object) -> bool:
        return token in list(self)


@lru_cache(maxsize=1024)
def about(number: int) -> str:
    """A count as a token shows it, in a range that doubles: 0, 1, 2-3, 4-7 and so on."""
    if number <= 1:
        return str(number)
    low = 2 ** (number.bit_length() - 1)
    return f"{low}-{2 * low - 1}"
