"""Tell what kind of data set a path is, and read its labelled messages in order."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mailfilter.domain.decision import BY_NAME, Category
from mailfilter.errors import MailfilterError
from mailfilter.text import printable
from mailfilter.training.cells import is_label, label_of, normalised
from mailfilter.training.examples import Example
from mailfilter.training.mailboxes import read_mail
from mailfilter.training.tables import MESSAGE_LIMIT, Warn, read_table
from mailfilter.training.textfile import TextFile, past_limit

_MAIL = re.compile(r"From \S|(Return-Path|Received|Delivered-To|From|Message-ID|MIME-Version):", re.I)
_NOT_SPAM = re.compile(r"no[nt]?[\W_]?spam")
_TABLE_SUFFIXES = (".csv", ".tsv", ".zip")
_GIVE_A_LABEL = "Give mail as --spam PATH or --ham PATH."


class Sources(NamedTuple):
    """What a command was given to read."""

    datasets: Sequence[Path]
    spam: Sequence[Path] = ()
    ham: Sequence[Path] = ()
    code_page: str | None = None  # of the tables and indexes that are not Unicode

    @property
    def paths(self) -> list[Path]:
        return [*self.datasets, *self.spam, *self.ham]

    @property
    def name(self) -> str:
        return ", ".join(path.absolute().name for path in self.paths)

    def apart(self) -> list["Sources"]:
        """Each data set by itself. The mail given as spam and as ham is one more."""
        parts = [Sources([path], code_page=self.code_page) for path in self.datasets]
        if self.spam or self.ham:
            parts.append(self._replace(datasets=()))
        return parts


class _Entry(NamedTuple):
    """A line of an index, such as `spam data/1.eml`."""

    number: int
    word: str
    path: str


def read_examples(sources: Sources, warn: Warn = lambda _: None) -> Iterator[Example]:
    for path in sources.datasets:
        yield from _within_limits(path, _read_dataset(path, sources.code_page, warn))
    for path in sources.spam:
        yield from _within_limits(path, _read_mail_as(path, is_spam=True))
    for path in sources.ham:
        yield from _within_limits(path, _read_mail_as(path, is_spam=False))


def _within_limits(path: Path, examples: Iterator[Example]) -> Iterator[Example]:
    """Pass the examples on, and stop if there are none or too many."""
    count = 0
    for example in examples:
        count += 1
        if count > MESSAGE_LIMIT:
            raise past_limit(path, f"{MESSAGE_LIMIT:,} messages")
        yield example
    if not count:
        raise MailfilterError(f"{path} holds no messages.")


def _read_mail_as(path: Path, *, is_spam: bool) -> Iterator[Example]:
    if _is_named_as_table(path) or _is_stream(path):
        raise MailfilterError(f"{path} carries its own labels. Give it without --spam or --ham.")
    return (Example(is_spam, raw) for _, raw in read_mail(path) if raw.strip())


def _read_dataset(path: Path, code_page: str | None, warn: Warn) -> Iterator[Example]:
    if _is_stream(path):
        return _read_index(TextFile(path / "index", code_page), path, code_page)
    if path.is_dir():
        return _read_folder(path, code_page, warn)
    file = TextFile(path, code_page)
    first = next(_entries(file), _Entry(number=0, word="", path=""))
    reads_as_index = is_label(first.word) and os.path.isfile(path.parent / first.path)
    if path.name == "index" or reads_as_index:
        return _read_index(file, path.parent, code_page)
    if _MAIL.match(f"{first.word} {first.path}") and not _is_named_as_table(path):
        raise MailfilterError(f"{path} is mail with no label. {_GIVE_A_LABEL}")
    return read_table(file, warn)


def _read_folder(folder: Path, code_page: str | None, warn: Warn) -> Iterator[Example]:
    """Read the data sets in it, or else the mailboxes whose names give a label."""
    children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    datasets = [child for child in children if _has_label_folders(child) or _is_stream(child)]
    if datasets:
        for dataset in datasets:
            yield from _read_dataset(dataset, code_page, warn)
        return
    mailboxes = [child for child in children if _label_in_name(child) is not None]
    if not mailboxes:
        raise MailfilterError(f"{folder} holds no index, and no spam and ham folders. {_GIVE_A_LABEL}")
    for mailbox in mailboxes:
        yield from _read_mail_as(mailbox, is_spam=_label_in_name(mailbox) is True)


def _is_named_as_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLE_SUFFIXES


def _is_stream(path: Path) -> bool:
    return (path / "index").is_file()


def _has_label_folders(path: Path) -> bool:
    return (path / "spam").is_dir() and (path / "ham").is_dir()


def _label_in_name(path: Path) -> bool | None:
    """Read the label in names such as Spam, easy_ham_2, not_spam and ham.mbox."""
    if not path.is_dir() and path.suffix.lower() not in ("", ".mbox"):
        return None
    name = _NOT_SPAM.sub("ham", path.stem.lower())
    words = re.findall(r"[a-z]+", name)
    says_spam = "spam" in words
    says_ham = "ham" in words
    if says_spam == says_ham:
        return None
    return says_spam


def _read_index(index: TextFile, folder: Path, code_page: str | None) -> Iterator[Example]:
    surplus_entries = islice(_entries(index), MESSAGE_LIMIT, None)
    if any(surplus_entries):
        raise past_limit(index.name, f"{MESSAGE_LIMIT:,} messages")
    categories = _categories_in(folder, code_page)
    for entry in _entries(index):
        place = f"{index.name}, row {entry.number}"
        is_spam = label_of(entry.word)
        if is_spam is None:
            line = printable(f"{entry.word} {entry.path}", 40)
            raise MailfilterError(f'{place}: "{line}" is not "spam PATH" or "ham PATH".')
        path = folder / entry.path
        if not os.path.isfile(path):
            raise MailfilterError(f"{place}: there is no file {printable(entry.path, 200)}.")
        _, raw = next(read_mail(path))
        category = None if is_spam else categories.get(path)
        yield Example(is_spam, raw, category)


def _categories_in(stream: Path, code_page: str | None) -> dict[Path, Category | None]:
    """From the stream's file of `letter PATH` lines, if any. An unknown word leaves the category open."""
    path = stream / "categories"
    if not path.is_file():
        return {}
    entries = _entries(TextFile(path, code_page))
    return {stream / entry.path: BY_NAME.get(normalised(entry.word)) for entry in entries}


def _entries(file: TextFile) -> Iterator[_Entry]:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        parts = re.split(r"[\s,;]+", line.strip(), maxsplit=1)
        path = parts[1] if len(parts) > 1 else ""
        yield _Entry(number, word=parts[0], path=path.strip('"').replace("\\", "/"))
