"""Read labelled messages from a table of texts or of word counts."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from mailfilter.domain.decision import BY_NAME
from mailfilter.errors import MailfilterError
from mailfilter.text import printable
from mailfilter.training.columns import Columns, Row, TableError, find_columns, is_labelled, label_of, plain
from mailfilter.training.examples import Example, WordCounts
from mailfilter.training.textfile import LINE_LIMIT, TextFile, past_limit

MESSAGE_LIMIT = 1_000_000
ROW_LIMIT = 3 * MESSAGE_LIMIT  # blank ones included
_SAMPLE_ROWS = 100
_SWALLOWED_ROW = re.compile(r"\n(spam|ham|0|1)\t", re.IGNORECASE)


def read_table(file: TextFile) -> Iterator[Example]:
    csv.field_size_limit(LINE_LIMIT)
    separator = max(",\t;|", key=partial(_labelled_rows, file))
    read = partial(_rows, file, separator, is_quoted=separator != "\t" or _quotes_are_markup(file))
    if not (sample := list(islice(read(), _SAMPLE_ROWS))):
        raise MailfilterError(f"{file.name} is empty.")
    number = sample[0][0]
    try:
        columns = find_columns([row for _, row in sample])
        # Counting takes a second, where learning up to the limit would take minutes.
        if next(islice(read(), columns.first_message + MESSAGE_LIMIT, None), None):
            raise past_limit(file.name, f"{MESSAGE_LIMIT:,} messages")
        words = tuple(columns.header[column].strip().lower() for column in columns.words)
        for number, row in islice(read(), columns.first_message, None):  # noqa: B007  an error names it
            if row != columns.header and (is_labelled(row) or not row[0].startswith(("# ", "```"))):
                is_spam = _label(row, columns)
                content = _counts(row, columns, words) if words else _text(row, columns, separator)
                yield Example(is_spam, content, BY_NAME.get(plain(row[columns.label])))
    except TableError as error:
        raise MailfilterError(f"{file.name}, row {number}: {error}.") from None


def _rows(file: TextFile, separator: str, *, is_quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the line on which it starts."""
    quote, number = '"' if is_quoted else None, 1
    reader = csv.reader(
        file.lines(), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    try:
        for count, row in enumerate(reader, 1):
            if count > ROW_LIMIT:
                raise past_limit(file.name, f"{ROW_LIMIT:,} rows, blank ones included")
            if "".join(row).strip():
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        problem = f'a quoted cell does not end properly ({error}). Inside quotes, write " as "".'
        raise MailfilterError(f"{file.name}, row {number}: {problem}") from None


def _labelled_rows(file: TextFile, separator: str) -> int:
    lines = islice(filter(str.strip, file.lines()), 10 * _SAMPLE_ROWS)
    return sum(is_labelled(line.rsplit(separator, _SAMPLE_ROWS)) for line in lines)


def _quotes_are_markup(file: TextFile) -> bool:
    """Spreadsheets quote tab-separated cells, while in UCI's file a quote is part of the text."""
    with suppress(MailfilterError):
        return not any(_SWALLOWED_ROW.search("".join(row)) for _, row in _rows(file, "\t", is_quoted=True))
    return False


def _label(row: Row, columns: Columns) -> bool:
    cell = row[columns.label] if columns.label < len(row) else ""
    if (is_spam := label_of(cell)) is None:
        found = f'the label is "{printable(cell, 40)}"' if cell.strip() else "the label is missing"
        raise TableError(f"{found} (column {columns.label + 1}). Write spam or ham, or 1 or 0")
    return is_spam


def _text(row: Row, columns: Columns, separator: str) -> str:
    if len(row) <= max(columns.text.start, columns.subject or 0):
        raise TableError(f"the text is missing (column {columns.text.start + 1})")
    text = separator.join(filter(str.strip, row[columns.text])).strip()
    if columns.subject is not None:
        text = f"Subject: {' '.join(row[columns.subject].split())}\n{text}"
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def _counts(row: Row, columns: Columns, words: tuple[str, ...]) -> WordCounts:
    if len(row) <= columns.words[-1] or any(map(str.strip, row[len(columns.header) :])):
        raise TableError(f"it has {len(row):,} cells, and the header has {len(columns.header):,}")
    cells = {at: row[column] for at, column in enumerate(columns.words) if row[column] != "0"}
    counts = np.array([_count(cell, words[at]) for at, cell in cells.items()], np.float32)
    return WordCounts(words, np.fromiter(cells, np.int32)[counts > 0], counts[counts > 0])


def _count(cell: str, word: str) -> float:
    with suppress(ValueError):
        if 0 <= (count := float(cell.strip() or 0)) < 1e9:
            return count
    raise TableError(f'the count of "{printable(word, 40)}" is "{printable(cell, 40)}". Write 0 or more')
