"""Read labelled messages from a table of texts or of word counts."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from mailfilter.domain.decision import BY_NAME
from mailfilter.errors import MailfilterError
from mailfilter.text import printable
from mailfilter.training.cells import Row, is_labelled, label_of, normalised
from mailfilter.training.columns import Layout, TableError, find_layout
from mailfilter.training.examples import Example, WordCounts
from mailfilter.training.textfile import LINE_LIMIT, TextFile, past_limit

MESSAGE_LIMIT = 1_000_000
ROW_LIMIT = 3 * MESSAGE_LIMIT  # blank ones included
_COUNT_LIMIT = 1e9
_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 100
_SAMPLE_LINES = 1000
_SAMPLE_CELLS = 100  # at the end of a line, where a count table has its label
_COMMENT_MARKS = ("# ", "```")
_FRACTION_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SWALLOWED_ROW = re.compile(r"\n(spam|ham|0|1)\t", re.IGNORECASE)

Warn = Callable[[str], None]  # is told what was guessed or left out


class _Dialect(NamedTuple):
    separator: str
    quote: str | None


def read_table(file: TextFile, warn: Warn) -> Iterator[Example]:
    csv.field_size_limit(LINE_LIMIT)
    dialect = _dialect_of(file)
    layout = _layout_of(file, dialect)
    # Counting takes a second, where learning up to the limit would take minutes.
    surplus_rows = islice(_rows(file, dialect), layout.first_message + MESSAGE_LIMIT, None)
    if any(surplus_rows):
        raise past_limit(file.name, f"{MESSAGE_LIMIT:,} messages")
    if file.is_encoding_guessed:
        warn(_describe_guess(file))
    for column in layout.unread:
        heading = printable(layout.header[column], 40)
        warn(f'{file.name}: the column "{heading}" is left out. If it holds subjects, head it "subject".')

    words = tuple(layout.header[column].strip().lower() for column in layout.words)
    for number, row in islice(_rows(file, dialect), layout.first_message, None):
        if row == layout.header or _is_comment(row):
            continue
        try:
            is_spam = _label(row, layout)
            content = _counts(row, layout, words) if words else _text(row, layout, dialect.separator)
        except TableError as error:
            raise _row_error(file, number, error) from None
        category = BY_NAME.get(normalised(row[layout.label]))
        yield Example(is_spam, content, category)


def _dialect_of(file: TextFile) -> _Dialect:
    separator = max(_SEPARATORS, key=lambda candidate: _count_labelled_lines(file, candidate))
    if separator == "\t" and _has_bare_quotes(file):
        return _Dialect(separator, quote=None)
    return _Dialect(separator, quote='"')


def _count_labelled_lines(file: TextFile, separator: str) -> int:
    filled_lines = (line for line in file.lines() if line.strip())
    sample = islice(filled_lines, _SAMPLE_LINES)
    return sum(is_labelled(line.rsplit(separator, _SAMPLE_CELLS)) for line in sample)


def _has_bare_quotes(file: TextFile) -> bool:
    """Spreadsheets quote tab-separated cells, while in UCI's file a quote is part of the text."""
    rows = _rows(file, _Dialect("\t", quote='"'))
    try:
        return any(_SWALLOWED_ROW.search("".join(row)) for _, row in rows)
    except MailfilterError:
        return True


def _layout_of(file: TextFile, dialect: _Dialect) -> Layout:
    sample = list(islice(_rows(file, dialect), _SAMPLE_ROWS))
    if not sample:
        raise MailfilterError(f"{file.name} is empty.")
    try:
        return find_layout([row for _, row in sample])
    except TableError as error:
        first_number, _ = sample[0]
        raise _row_error(file, first_number, error) from None


def _rows(file: TextFile, dialect: _Dialect) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(
        file.lines(), delimiter=dialect.separator, quotechar=dialect.quote, skipinitialspace=True, strict=True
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
        problem = f'a quoted cell does not end properly ({error}). Inside quotes, write " as ""'
        raise _row_error(file, number, problem) from None


def _row_error(file: TextFile, number: int, problem: object) -> MailfilterError:
    return MailfilterError(f"{file.name}, row {number}: {problem}.")


def _describe_guess(file: TextFile) -> str:
    """Only a reader can tell code pages apart for sure, so show them some words."""
    telling_lines = (line for line in file.lines() if not line.isascii())
    sample = " ".join(islice(telling_lines, _SAMPLE_ROWS))
    words = [word for word in re.split(r'[\s,;|"]+', sample) if not word.isascii()]
    distinct_words = dict.fromkeys(words)
    shown = printable(" ".join(distinct_words), 60)
    return (
        f'{file.name} is not UTF-8, and was read as {file.encoding}, which gives "{shown}". '
        "If that is garbled, save it as UTF-8, or name its code page with --encoding."
    )


def _is_comment(row: Row) -> bool:
    return row[0].startswith(_COMMENT_MARKS) and not is_labelled(row)


def _label(row: Row, layout: Layout) -> bool:
    cell = row[layout.label] if layout.label < len(row) else ""
    is_spam = label_of(cell)
    if is_spam is None:
        problem = f'the label is "{printable(cell, 40)}"' if cell.strip() else "the label is missing"
        raise TableError(f"{problem} (column {layout.label + 1}). Write spam or ham, or 1 or 0")
    return is_spam


def _text(row: Row, layout: Layout, separator: str) -> str:
    last_needed = max(layout.text.start, layout.subject or 0)
    if len(row) <= last_needed:
        raise TableError(f"the text is missing (column {layout.text.start + 1})")
    parts = [cell for cell in row[layout.text] if cell.strip()]
    text = separator.join(parts).strip()
    if layout.subject is not None:
        subject = " ".join(row[layout.subject].split())
        text = f"Subject: {subject}\n{text}"
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def _counts(row: Row, layout: Layout, words: tuple[str, ...]) -> WordCounts:
    width = len(layout.header)
    is_too_short = len(row) <= layout.words[-1]
    is_too_long = any(cell.strip() for cell in row[width:])
    if is_too_short or is_too_long:
        raise TableError(f"it has {len(row):,} cells, and the header has {width:,}")
    present = []
    counts = []
    for index, column in enumerate(layout.words):
        if row[column] == "0":  # as nearly all are
            continue
        count = _count(row[column], words[index])
        if count > 0:
            present.append(index)
            counts.append(count)
    return WordCounts(words, np.array(present, np.int32), np.array(counts, np.float32))


def _count(cell: str, word: str) -> float:
    try:
        count = float(cell.strip() or 0)
    except ValueError:
        count = math.nan
    if _FRACTION_OR_THOUSANDS.fullmatch(cell.strip()):
        advice = "That could be thousands or a fraction, so write a whole number without separators"
    elif 0 <= count < _COUNT_LIMIT:
        return count
    else:
        advice = "Write 0 or more"
    raise TableError(f'the count of "{printable(word, 40)}" is "{printable(cell, 40)}". {advice}')
