"""Tell from a table's first rows where its labels and its messages are."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import compress, pairwise, takewhile
from typing import NamedTuple

Row = Sequence[str]

_SPAM = "spam junk 1 true yes"
_HAM = "ham good legit legitimate notspam nonspam letter notice mailing 0 false no"
_LABELS = dict.fromkeys(_SPAM.split(), True) | dict.fromkeys(_HAM.split(), False)
_SURE_LABEL_NAMES = {"prediction", "label", "labels", "labelnum", "isspam", "spam/ham", "spam"}
_LABEL_NAMES = _SURE_LABEL_NAMES | {"v1", "class", "category", "target", "type", "y"}
_TEXT_NAMES = {"text", "message", "body", "sms", "content", "email", "emailtext", "msg", "v2"}
_TITLES = (_TEXT_NAMES | _LABEL_NAMES) - {"spam"}
_NUMBER = re.compile(r"\s*\+?\d+([.,]\d+)?([eE][+-]?\d+)?\s*")


class TableError(Exception):
    """Says what is wrong. The reader adds the file and the row."""


class Columns(NamedTuple):
    header: Row  # empty when there is none
    first_message: int  # the position of its row
    label: int
    text: slice  # unquoted separators can spread it over nameless columns, as in Kaggle's spam.csv
    subject: int | None = None
    words: tuple[int, ...] = ()  # in a count table, which has no text


def plain(cell: str) -> str:
    """Reduce a label or a column name to what stays the same however it is typed."""
    folded = unicodedata.normalize("NFKC", cell).casefold()
    return re.sub(r"[\s_'\"\ufeff\u200b]|(?<=\w)-|(?<=[a-z])\.$", "", folded)


@lru_cache(maxsize=256)
def label_of(cell: str) -> bool | None:
    """True for spam, False for ham, and None for anything else."""
    word = plain(cell) if len(cell) < 40 else ""
    return _LABELS.get(f"{float(word.replace(',', '.')):g}" if _NUMBER.fullmatch(word) else word)


def is_labelled(row: Row) -> bool:
    return len(row) > 1 and any(label_of(cell) is not None for cell in row)


def find_columns(rows: Sequence[Row]) -> Columns:
    header, start = _find_header(rows)
    names = list(map(plain, header)) or [""] * min(map(len, rows[start : start + 3]), default=0)
    cells = [[row[at].strip() for row in rows[start:] if at < len(row)] for at in range(len(names))]
    label = _label_column(names, cells)
    numeric = [at for at, column in enumerate(cells) if _mostly(_NUMBER.fullmatch, column)]
    sizes = {at: len("".join(cells[at])) for at in {*range(len(names))} - {label, *numeric}}
    named = [at for at in sizes if any(word in names[at] for word in _TEXT_NAMES)]
    text = max(named or sizes, key=lambda at: (names[at] != "subject", sizes[at]), default=0)
    # "Unnamed: 0" and "Email No." number the rows, and are no words.
    is_word = re.compile(r"\s*[\w']+\s*").fullmatch
    words = tuple(at for at in numeric if at != label and header and is_word(header[at]))
    if len(words) >= 3 and not _mostly(lambda cell: cell.count(" ") > 2, cells[text]):
        return Columns(header, start, label, slice(0), words=words)
    if not any(sizes.values()):
        raise TableError("no column holds text, and no header names the words that were counted")
    subject = next((at for at in sizes if names[at] == "subject" and at != text), None)
    spills = label < text and (not any(names[text + 1 :]) if header else text == len(names) - 1)
    return Columns(header, start, label, slice(text, None if spills else text + 1), subject)


def _find_header(rows: Sequence[Row]) -> tuple[Row, int]:
    """With the position of the first message. Whatever stands above the header is a title."""
    start = 0  # below the last row that could be a header
    for at, (row, below) in enumerate(pairwise([*rows, ()])):
        names, is_above_header = list(map(plain, row)), len(_TITLES.intersection(map(plain, below))) > 1
        if len(list(filter(None, names))) < 2 or is_above_header:
            continue
        # A column may be called "spam", and a message may be just "text".
        heads_numbers = {"spam", "ham"}.intersection(compress(names, map(_NUMBER.fullmatch, below)))
        if heads_numbers or (_TITLES.intersection(names) and ("ham" not in names or len(names) > 10)):
            return row, at + 1
        if is_labelled(row) or get_close_matches(names[0], ["spam", "ham"], 1, 0.75):  # a typo is reported
            return (rows[start - 1], start) if start else ((), at)
        start = at + 1
    return (), len(rows)


def _label_column(names: Row, cells: Sequence[Row]) -> int:
    def rank(at: int) -> tuple[bool, ...]:
        """A count table has many columns of 0 and 1, and may count the word "label" too."""
        has_words = not {"spam", "ham"}.isdisjoint(map(plain, set(cells[at])))
        is_named, is_outer = names[at] in _LABEL_NAMES, at in (0, len(names) - 1)
        return has_words, names[at] == "prediction", is_named and is_outer, is_named

    found = [at for at, column in enumerate(cells) if _mostly(lambda it: label_of(it) is not None, column)]
    if not found:
        raise TableError("no message has a label such as spam or ham, or 1 or 0")
    best, *rest = sorted(found, key=rank, reverse=True)
    if not any(rank(best)) and (headings := _SURE_LABEL_NAMES.intersection(names)):
        return names.index(min(headings))  # its cells are no labels, which the reader will say
    if not any(rank(best)) and label_of(names[best].removeprefix("is")) is False:
        raise TableError(f'column {best + 1} marks the good mail. Mark the spam instead, and head it "spam"')
    for rival in takewhile(lambda at: rank(at) == rank(best), rest):
        if list(map(label_of, cells[rival])) != list(map(label_of, cells[best])):
            raise TableError(f'columns {best + 1} and {rival + 1} could both be the labels. Head one "label"')
    return best


def _mostly(holds: Callable[[str], object], cells: Row) -> bool:
    filled = list(filter(None, cells))
    return 2 * len(list(filter(holds, filled))) >= max(1, len(filled))
