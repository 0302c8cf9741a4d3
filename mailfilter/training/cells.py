"""Tell what a table's cell is: a label, a number or wording."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

Row = Sequence[str]

_SPAM_LABELS = frozenset("spam junk 1 true yes".split())
_HAM_LABELS = frozenset("ham good legit legitimate notspam nonspam letter notice mailing 0 false no".split())
_LABEL_LENGTH_LIMIT = 40
_NUMBER = re.compile(r"\s*\+?\d+([.,]\d+)?([eE][+-]?\d+)?\s*")
# Spaces, quotes, invisible marks, a hyphen inside a word and a full stop after it.
_DECORATION = re.compile(r"[\s_'\"\ufeff\u200b]|(?<=\w)-|(?<=[a-z])\.$")
# An id, an address or a path: one run of ASCII that has a digit or a separator in it.
_IDENTIFIER = re.compile(r"(?=[!-~]*$).*[\d@/\\_]")
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")


def normalised(cell: str) -> str:
    """Reduce a label or a heading to what stays the same however it is typed."""
    folded = unicodedata.normalize("NFKC", cell).casefold()
    return _DECORATION.sub("", folded)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_wording(cell: str) -> bool:
    """Whether it could be part of a message, as an id, an address or a date could not."""
    if _IDENTIFIER.match(cell):
        return False
    return len(_LETTER.findall(cell)) > len(_DIGIT.findall(cell))


@lru_cache(maxsize=256)
def label_of(cell: str) -> bool | None:
    """True for spam, False for ham, and None for anything else."""
    if len(cell) >= _LABEL_LENGTH_LIMIT:
        return None
    word = normalised(cell)
    if is_number(word):  # such as 1.0 or 0,00
        number = float(word.replace(",", "."))
        word = f"{number:g}"
    if word in _SPAM_LABELS:
        return True
    if word in _HAM_LABELS:
        return False
    return None


def is_label(cell: str) -> bool:
    return label_of(cell) is not None


def is_labelled(row: Row) -> bool:
    """Whether the row has a label, and something beside it."""
    return len(row) > 1 and any(is_label(cell) for cell in row)
