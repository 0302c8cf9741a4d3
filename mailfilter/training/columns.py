"""Work out from a table's first rows where its header, labels and messages are."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from mailfilter.domain.category import BY_NAME

Rows = Sequence[Sequence[str]]

_WORD_LABELS = {
    **dict.fromkeys(["spam", "junk"], True),
    **dict.fromkeys(["ham", "good", "legit", "legitimate", "notspam", "nonspam"], False),
    **dict.fromkeys(BY_NAME, False),  # good mail of that category
}
_LABELS = {
    **_WORD_LABELS,
    **dict.fromkeys(["1", "true", "yes"], True),
    **dict.fromkeys(["0", "false", "no"], False),
}
# In a count table the everyday names may be words that were counted, so there they must be at an edge.
_SURE_LABEL_NAMES = {"prediction", "label", "labels", "labelnum", "isspam", "spam/ham", "ham/spam", "v1"}
_LABEL_NAMES = _SURE_LABEL_NAMES | {"spam", "class", "category", "target", "type", "y"}
_TEXT_NAMES = {"text", "message", "body", "sms", "content", "email", "emailtext", "msg", "v2"}
_NUMBER = re.compile(r"\+?\d+([.,]\d+)?([eE][+-]?\d+)?")
_NO_LABELS = "no column holds labels such as spam and ham, or 1 and 0"


class UnclearTableError(Exception):
    """Says what is unclear; the reader adds the file and the row."""


@dataclass(frozen=True)
class Columns:
    header: Sequence[str]  # empty when there is none
    first_message: int  # the position of its row
    label: int
    text: int | None = None
    subject: int | None = None
    spills: bool = False  # unquoted separators spread the text over nameless columns, as in Kaggle's spam.csv
    words: tuple[int, ...] = ()  # in a count table, which has no text


def plain(cell: str) -> str:
    """Reduce a label or a column name to what stays the same however it is typed."""
    return re.sub(r"[\s_'\"\ufeff\u200b]|(?<=\w)-", "", unicodedata.normalize("NFKC", cell).casefold())


def label_of(cell: str) -> bool | None:
    """Return True for spam, False for ham, and None for anything else."""
    if cell in _LABELS:
        return _LABELS[cell]
    if len(cell) >= 40:
        return None
    word = plain(cell)
    if _NUMBER.fullmatch(word):  # 1.0, 1,00 or 1e+00
        word = f"{float(word.replace(',', '.')):g}"
    return _LABELS.get(word, _WORD_LABELS.get(word.rstrip(".")))


def is_labelled(row: Sequence[str]) -> bool:
    return len(row) > 1 and any(label_of(cell) is not None for cell in row)


def find_columns(rows: Rows) -> Columns:
    """Understand a table from its first non-blank rows."""
    first_message, header = _find_header(rows)
    messages = [row for row in rows[first_message:] if len(row) > 1]
    if not messages:
        raise UnclearTableError("no message follows the header")
    width = len(header) or max(map(len, messages))
    names = [plain(name) for name in header] or [""] * width
    cells = [[row[column].strip() for row in messages if column < len(row)] for column in range(width)]
    numeric = [column for column in range(width) if _mostly_numbers(cells[column])]
    label = _label_column(names, cells, is_count_table=len(numeric) > 3)
    others = [
        column
        for column in range(width)
        if column != label and column not in numeric and (any(cells[column]) or names[column] in _TEXT_NAMES)
    ]
    named = [column for column in others if names[column] in _TEXT_NAMES]
    # A blank or "Unnamed: 0" heading is a row number, and "Email No." is no word.
    words = tuple(c for c in numeric if c != label and header and re.fullmatch(r"\s*[\w']+\s*", header[c]))
    words = tuple(column for column in words if not _counts_rows(cells[column]))
    if len(words) >= 3 and not named and not any(_holds_sentences(cells[column]) for column in others):
        return Columns(header, first_message, label, words=words)
    if not others:
        raise UnclearTableError("no column holds text, and no header names the words that were counted")
    subject = next((column for column in others if names[column] == "subject"), None)
    bodies = named or [column for column in others if column != subject] or others
    text = max(bodies, key=lambda column: sum(map(len, cells[column])))
    if not any(cells[text]) and (subject is None or not any(cells[subject])):
        raise UnclearTableError(f"column {text + 1} holds no text")
    is_last = label < text and not any(names[text + 1 :])
    has_full_width = 2 * sum(map(bool, cells[-1])) > len(messages) + 1
    spills = is_last and (text == width - 1 or not has_full_width)
    return Columns(header, first_message, label, text, None if subject == text else subject, spills)


def _find_header(rows: Rows) -> tuple[int, Sequence[str]]:
    """Return the position of the first message and the header, passing over titles."""
    header: tuple[int, Sequence[str]] | None = None
    for position, row in enumerate(rows):
        names = {plain(cell) for cell in row} - {""}
        if len(names) < 2:
            continue
        # A column may be called "spam", and a message may be just "text".
        is_no_message = len(names) > 10 or all(label_of(name) is None for name in names - {"spam"})
        if is_no_message and names & (_TEXT_NAMES | _LABEL_NAMES - {"spam"}):
            return position + 1, row
        if is_labelled(row):
            following = rows[position + 1 : position + 21]
            if _heads_numbers(row, following):
                return position + 1, row
            return header or (position, ())
        if header is None and _has_mistyped_label(row):
            return position, ()
        header = position + 1, row
    raise UnclearTableError(_NO_LABELS)


def _heads_numbers(row: Sequence[str], following: Rows) -> bool:
    """Whether what looks like a label ("spam", "no") is the name of a column of numbers."""
    columns = [column for column, cell in enumerate(row) if label_of(cell) is not None]
    return not any(_NUMBER.fullmatch(row[column].strip()) for column in columns) and all(
        _mostly_numbers([below[column].strip() for below in following if column < len(below)])
        for column in columns
    )


def _has_mistyped_label(row: Sequence[str]) -> bool:
    return any(
        len(cell) < 7 and difflib.get_close_matches(plain(cell), ["spam", "ham"], cutoff=0.65) for cell in row
    )


def _label_column(names: Sequence[str], cells: Rows, *, is_count_table: bool) -> int:
    def certainty(column: int) -> tuple[bool, ...]:
        at_edge = column in (0, len(names) - 1)
        return (
            any(plain(cell) in _WORD_LABELS for cell in set(cells[column])),
            names[column] in _LABEL_NAMES and at_edge and is_count_table,
            names[column] in _SURE_LABEL_NAMES,
            names[column] in _LABEL_NAMES and not is_count_table,
            is_count_table and column == len(names) - 1,
        )

    candidates = [
        column
        for column, values in enumerate(cells)
        if names[column] in _SURE_LABEL_NAMES
        or 2 * sum(label_of(cell) is not None for cell in values) >= max(1, len(values))
    ]
    if not candidates:
        raise UnclearTableError(_NO_LABELS)
    best, *rest = sorted(candidates, key=certainty, reverse=True)
    for rival in rest:
        agrees = list(map(label_of, cells[rival])) == list(map(label_of, cells[best]))
        if certainty(rival) == certainty(best) and not agrees:
            raise UnclearTableError(
                f'columns {best + 1} and {rival + 1} could both be the labels. Head the right one "label"'
            )
    return best


def _mostly_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) > len(filled)


def _counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) > 4 and any(cells == [str(start + n) for n in range(len(cells))] for start in (0, 1))


def _holds_sentences(cells: Sequence[str]) -> bool:
    return sum(cell.count(" ") for cell in cells) > 2 * len(cells)
