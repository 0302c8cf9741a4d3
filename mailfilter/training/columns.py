"""Tell from a table's first rows where its labels and its messages are."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from mailfilter.text import printable
from mailfilter.training.cells import Row, is_label, is_labelled, is_number, is_wording, label_of, normalised

_SURE_LABEL_NAMES = {"prediction", "label", "labels", "labelnum", "isspam", "spam/ham", "spam"}
_LABEL_NAMES = _SURE_LABEL_NAMES | {"v1", "class", "category", "target", "type", "y"}
_TEXT_NAMES = {"text", "message", "body", "sms", "content", "email", "emailtext", "msg", "v2"}
_HEADER_NAMES = (_TEXT_NAMES | _LABEL_NAMES) - {"spam"}  # they give a header away
_SUBJECT_NAME = re.compile(r"(e?mail|message)?subject(line)?")
_PANDAS_NAMELESS = re.compile(r"unnamed:\d+")
_WORD = re.compile(r"\s*[\w']+\s*")
_SPAM_AND_HAM = {"spam", "ham"}
_FEWEST_COUNTED_WORDS = 3
_WIDEST_TEXT_TABLE = 10  # columns
_TYPO_SIMILARITY = 0.75


class TableError(Exception):
    """Says what is wrong. The reader adds the file and the row."""


class Layout(NamedTuple):
    """Where a table keeps what. Rows and columns are counted from 0."""

    header: Row  # empty when there is none
    first_message: int
    label: int
    text: slice = slice(0)  # unquoted separators can spread it over nameless columns, as in Kaggle's spam.csv
    subject: int | None = None
    words: tuple[int, ...] = ()  # in a count table, which has no text
    unread: tuple[int, ...] = ()  # they hold text, under a heading that means nothing to us


class _Column(NamedTuple):
    position: int
    name: str  # the normalised heading, or empty
    cells: Sequence[str]  # of the first messages

    @property
    def number(self) -> int:
        """As people count."""
        return self.position + 1

    @property
    def filled_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def size(self) -> int:
        return sum(len(cell) for cell in self.cells)

    @property
    def is_subject(self) -> bool:
        return _SUBJECT_NAME.fullmatch(self.name) is not None

    def is_mostly(self, is_of_kind: Callable[[str], bool]) -> bool:
        """Whether at least half of the cells that hold anything are of a kind."""
        filled = self.filled_cells
        matching = [cell for cell in filled if is_of_kind(cell)]
        return bool(matching) and 2 * len(matching) >= len(filled)

    def holds_text(self) -> bool:
        """A few single words that recur, such as "train" and "test", are tags and no text."""
        if not self.is_mostly(is_wording):
            return False
        filled = self.filled_cells
        is_varied = 2 * len(set(filled)) > len(filled)
        return is_varied or self.is_mostly(lambda cell: " " in cell)


def find_layout(rows: Sequence[Row]) -> Layout:
    header, first_message = _find_header(rows)
    messages = rows[first_message:]
    columns = _columns_of(header, messages)
    label = _label_column(columns)
    layout = Layout(header, first_message, label.position)

    others = [column for column in columns if column is not label]
    numeric = [column for column in others if column.is_mostly(is_number)]
    textual = [column for column in others if not column.is_mostly(is_number)]
    text = _text_column(textual) if textual else columns[0]

    words = _counted_words(header, numeric)
    if len(words) >= _FEWEST_COUNTED_WORDS and not text.is_mostly(_is_sentence):
        return layout._replace(words=words)
    if not any(column.size for column in textual):
        raise TableError("no column holds text, and no header names the words that were counted")

    rest = [column for column in textual if column is not text]
    subject = next((column for column in rest if column.is_subject), None)
    spills = label.position < text.position and _is_last(text, columns, has_header=bool(header))
    unread = [column for column in rest if column is not subject and column.holds_text()]
    if spills:
        unread = [column for column in unread if not _is_spillage(column, text, len(messages))]
    _require_headings(unread, has_header=bool(header))
    return layout._replace(
        text=slice(text.position, None if spills else text.position + 1),
        subject=subject.position if subject else None,
        unread=tuple(column.position for column in unread),
    )


def _find_header(rows: Sequence[Row]) -> tuple[Row, int]:
    """The header, and the position of the first message. Whatever stands above the header is a title."""
    candidate: int | None = None  # the last row that could be a header with names unknown to us
    for position, row in enumerate(rows):
        below = rows[position + 1] if position + 1 < len(rows) else ()
        names = [normalised(cell) for cell in row]
        if _is_title(names, below):
            continue
        if _is_known_header(names, below):
            return row, position + 1
        # A mistyped label counts, so that it is reported and not taken for a header.
        if is_labelled(row) or get_close_matches(names[0], _SPAM_AND_HAM, n=1, cutoff=_TYPO_SIMILARITY):
            if candidate is None:
                return (), position
            return rows[candidate], candidate + 1
        candidate = position
    return (), len(rows)


def _is_title(names: Row, below: Row) -> bool:
    """A title fills one cell, or stands right above a header."""
    filled = [name for name in names if name]
    header_names_below = _HEADER_NAMES.intersection(normalised(cell) for cell in below)
    return len(filled) < 2 or len(header_names_below) > 1


def _is_known_header(names: Row, below: Row) -> bool:
    # "spam" above a number is a heading, and no label.
    for name, cell_below in zip(names, below, strict=False):
        if name in _SPAM_AND_HAM and is_number(cell_below):
            return True
    if _HEADER_NAMES.isdisjoint(names):
        return False
    # A good message may be just "text", but a count table may count the word "ham".
    return "ham" not in names or len(names) > _WIDEST_TEXT_TABLE


def _columns_of(header: Row, messages: Sequence[Row]) -> list[_Column]:
    if header:
        names = [_name_of(heading) for heading in header]
    else:
        width = min((len(row) for row in messages[:3]), default=0)
        names = [""] * width
    columns = []
    for position, name in enumerate(names):
        cells = [row[position].strip() for row in messages if position < len(row)]
        columns.append(_Column(position, name, cells))
    return columns


def _name_of(heading: str) -> str:
    name = normalised(heading)
    return "" if _PANDAS_NAMELESS.fullmatch(name) else name


def _label_column(columns: Sequence[_Column]) -> _Column:
    candidates = [column for column in columns if column.is_mostly(is_label)]
    if not candidates:
        raise TableError("no message has a label such as spam or ham, or 1 or 0")
    ranks = {column.position: _rank_as_labels(column, len(columns)) for column in candidates}
    best_rank = max(ranks.values())
    best, *rivals = [column for column in candidates if ranks[column.position] == best_rank]

    if not any(best_rank):
        headed_as_labels = [column for column in columns if column.name in _SURE_LABEL_NAMES]
        if headed_as_labels:  # its cells are no labels, which the reader will say
            return min(headed_as_labels, key=lambda column: column.name)
        if label_of(best.name.removeprefix("is")) is False:
            advice = 'Mark the spam instead, and head it "spam"'
            raise TableError(f"column {best.number} marks the good mail. {advice}")
    for rival in rivals:
        if _labels_in(rival) != _labels_in(best):
            problem = f"columns {best.number} and {rival.number} could both be the labels"
            raise TableError(f'{problem}. Head one "label"')
    return best


def _rank_as_labels(column: _Column, width: int) -> tuple[bool, ...]:
    """The strongest sign first. A count table has many columns of 0 and 1, and may count the word "label"."""
    says_spam_or_ham = any(normalised(cell) in _SPAM_AND_HAM for cell in set(column.cells))
    is_named = column.name in _LABEL_NAMES
    is_outermost = column.position in (0, width - 1)
    return says_spam_or_ham, column.name == "prediction", is_named and is_outermost, is_named


def _labels_in(column: _Column) -> list[bool | None]:
    return [label_of(cell) for cell in column.cells]


def _text_column(textual: Sequence[_Column]) -> _Column:
    """The longest of those that are headed as text, or else of all. The subject is the last resort."""
    bodies = [column for column in textual if not column.is_subject]
    headed_as_text = [column for column in bodies if _is_text_name(column.name)]
    candidates = headed_as_text or bodies or textual
    return max(candidates, key=lambda column: column.size)


def _is_text_name(name: str) -> bool:
    return any(word in name for word in _TEXT_NAMES)


def _counted_words(header: Row, numeric: Sequence[_Column]) -> tuple[int, ...]:
    """Columns such as "Unnamed: 0" and "Email No." number the rows, and count no word."""
    if not header:
        return ()
    return tuple(column.position for column in numeric if _WORD.fullmatch(header[column.position]))


def _is_sentence(cell: str) -> bool:
    return cell.count(" ") > 2


def _is_last(text: _Column, columns: Sequence[_Column], *, has_header: bool) -> bool:
    """Whether no column of its own follows the text."""
    later = columns[text.position + 1 :]
    if has_header:
        return not any(column.name for column in later)
    return not later


def _is_spillage(column: _Column, text: _Column, row_count: int) -> bool:
    """Unquoted separators push a few texts into the next columns. What most rows fill is a column."""
    return column.position > text.position and 2 * len(column.filled_cells) <= row_count


def _require_headings(unread: Sequence[_Column], *, has_header: bool) -> None:
    """A second text with no heading could be the subject, a name, a remark or the message's other half."""
    for column in unread:
        if column.name:
            continue
        example = printable(column.filled_cells[0], 40)
        remedy = "Head it" if has_header else 'Add a header row with "label" and "text", and head it'
        raise TableError(
            f'column {column.number} has no heading, and holds text too, such as "{example}". '
            f'{remedy} "subject" to have it read, or "other" to leave it out. '
            "If it is part of the message, put each message in quotes"
        )
