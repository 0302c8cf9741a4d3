"""Read labelled messages from a table of texts or of word counts."""

import csv
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mailfilter.domain.category import BY_NAME
from mailfilter.errors import MailfilterError
from mailfilter.text import printable
from mailfilter.training.columns import Columns, UnclearTableError, find_columns, is_labelled, label_of, plain
from mailfilter.training.examples import Example, WordCounts
from mailfilter.training.textfile import LINE_LIMIT, TextFile, past_limit

MESSAGE_LIMIT = 1_000_000
ROW_LIMIT = 3 * MESSAGE_LIMIT  # blank ones included
_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 100
_SAMPLE_LINES = 10_000
_SWALLOWED_ROW = re.compile(r"\n(spam|ham|0|1)\t", re.IGNORECASE)


class _RowError(Exception):
    """Says what is wrong with a row; the reader adds which."""


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True


def read_table(file: TextFile) -> Iterator[Example]:
    csv.field_size_limit(LINE_LIMIT)
    dialect = _find_dialect(file)
    rows = _rows(file, dialect)
    sample = list(itertools.islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise MailfilterError(f"{file.name} is empty.")
    try:
        columns = find_columns([row for _, row in sample])
    except UnclearTableError as error:
        number, row = sample[0]
        raise MailfilterError(
            f'{file.name}, from row {number} ("{printable(dialect.separator.join(row), 40)}"): {error}.'
        ) from None
    # Counting takes a second, where learning up to the limit would take minutes.
    if next(itertools.islice(_rows(file, dialect), columns.first_message + MESSAGE_LIMIT, None), None):
        raise past_limit(file.name, f"{MESSAGE_LIMIT:,} messages")
    words = tuple(columns.header[column].strip().lower() for column in columns.words)
    for number, row in itertools.chain(sample[columns.first_message :], rows):
        if row == columns.header or (row[0].startswith(("#", "```")) and not is_labelled(row)):
            continue  # the header again, where files were joined, or a comment
        try:
            is_spam = _label(row, columns)
            content = _counts(row, columns, words) if words else _text(row, columns, dialect)
            yield Example(is_spam, content, BY_NAME.get(plain(row[columns.label])))
        except _RowError as error:
            raise MailfilterError(f"{file.name}, row {number}: {error}.") from None


def _rows(file: TextFile, dialect: _Dialect, lines: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(
        itertools.islice(file.lines(), lines),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    try:
        for count, row in enumerate(reader, 1):
            if count > ROW_LIMIT:
                raise past_limit(file.name, f"{ROW_LIMIT:,} rows, blank ones included")
            if "".join(row).strip():
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise MailfilterError(
            f"{file.name}, row {number}: a quoted cell does not end properly ({error}). "
            'Inside quotes, write " as "".'
        ) from None


def _find_dialect(file: TextFile) -> _Dialect:
    def sense(dialect: _Dialect) -> tuple[int, int]:
        labelled = divided = 0
        with suppress(MailfilterError):  # a wrong guess breaks the quoting
            for _, row in itertools.islice(_rows(file, dialect, _SAMPLE_LINES), _SAMPLE_ROWS):
                labelled += is_labelled(row)
                divided += len(row) > 1
        return labelled, divided

    guesses = [_Dialect(separator, quoted) for quoted in (True, False) for separator in _SEPARATORS]
    separator = max(guesses, key=sense).separator
    return _Dialect(separator, quoted=separator != "\t" or _quotes_are_markup(file))


def _quotes_are_markup(file: TextFile) -> bool:
    """Spreadsheets quote tab-separated cells, while in UCI's file a quote is part of the text."""
    try:
        rows = itertools.islice(_rows(file, _Dialect("\t")), MESSAGE_LIMIT)
        return not any(_SWALLOWED_ROW.search("".join(row)) for _, row in rows)
    except MailfilterError:
        return False


def _label(row: Sequence[str], columns: Columns) -> bool:
    cell = row[columns.label] if columns.label < len(row) else ""
    is_spam = label_of(cell)
    if is_spam is None:
        found = f'the label is "{printable(cell, 40)}"' if cell.strip() else "the label is missing"
        raise _RowError(f"{found} (column {columns.label + 1}). Write spam or ham, or 1 or 0")
    return is_spam


def _text(row: Sequence[str], columns: Columns, dialect: _Dialect) -> str:
    assert columns.text is not None
    if len(row) <= max(columns.text, columns.subject or 0):
        raise _RowError(f"the text is missing (column {columns.text + 1})")
    cells = [row[columns.text]]
    if columns.spills:
        cells += filter(str.strip, row[columns.text + 1 :])
    text = dialect.separator.join(cells).strip()
    if columns.subject is not None:
        text = f"Subject: {' '.join(row[columns.subject].split())}\n{text}"
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def _counts(row: Sequence[str], columns: Columns, words: tuple[str, ...]) -> WordCounts:
    if len(row) <= columns.words[-1] or any(map(str.strip, row[len(columns.header) :])):
        raise _RowError(f"it has {len(row):,} cells, and the header has {len(columns.header):,}")
    cells = [row[column] for column in columns.words]
    places = [place for place, cell in enumerate(cells) if cell != "0"]
    counts = np.array([_count(cells[place], words[place]) for place in places], dtype=np.float32)
    return WordCounts(words, np.array(places, dtype=np.int32)[counts > 0], counts[counts > 0])


def _count(cell: str, word: str) -> float:
    try:
        count = float(cell)
    except ValueError:
        count = math.nan if cell.strip() else 0
    if not 0 <= count < 1e9:
        raise _RowError(f'the count of "{printable(word, 40)}" is "{printable(cell, 40)}". Write 0 or more')
    return count
