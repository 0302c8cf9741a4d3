"""Tell what kind of data set a path is, and read its labelled messages in order."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mailfilter.domain.category import BY_NAME, Category
from mailfilter.errors import MailfilterError
from mailfilter.text import printable
from mailfilter.training.columns import label_of, plain
from mailfilter.training.examples import Example
from mailfilter.training.mailboxes import read_mail
from mailfilter.training.tables import MESSAGE_LIMIT, read_table
from mailfilter.training.textfile import TextFile, past_limit, read_text_file

_MAIL = re.compile(
    r"From \S|(Return-Path|Received|Delivered-To|From|Message-ID|MIME-Version):", re.IGNORECASE
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".zip")
_GIVE_A_LABEL = "Give mail as --spam PATH or --ham PATH."


@dataclass(frozen=True)
class Sources:
    datasets: Sequence[Path]
    spam: Sequence[Path] = ()
    ham: Sequence[Path] = ()

    @property
    def paths(self) -> list[Path]:
        return [*self.datasets, *self.spam, *self.ham]

    @property
    def name(self) -> str:
        return ", ".join(path.absolute().name for path in self.paths)

    def apart(self) -> list["Sources"]:
        """Each data set by itself. The mail given as spam and as ham is one more."""
        mail = [Sources((), self.spam, self.ham)] if self.spam or self.ham else []
        return [Sources([path]) for path in self.datasets] + mail


def read_examples(sources: Sources) -> Iterator[Example]:
    readers = [
        *((path, _read_dataset(path)) for path in sources.datasets),
        *((path, _read_labelled_mail(path, is_spam=True)) for path in sources.spam),
        *((path, _read_labelled_mail(path, is_spam=False)) for path in sources.ham),
    ]
    for path, examples in readers:
        count = 0
        for count, example in enumerate(examples, 1):
            if count > MESSAGE_LIMIT:
                raise past_limit(path, f"{MESSAGE_LIMIT:,} messages")
            yield example
        if not count:
            raise MailfilterError(f"{path} holds no messages.")


def _read_labelled_mail(path: Path, *, is_spam: bool) -> Iterator[Example]:
    if path.suffix.lower() in _TABLE_SUFFIXES or (path / "index").is_file():
        raise MailfilterError(f"{path} carries its own labels. Give it without --spam or --ham.")
    for _, raw in read_mail(path):
        if raw.strip():
            yield Example(is_spam, raw)


def _read_dataset(path: Path) -> Iterator[Example]:
    if path.is_dir():
        yield from _read_folder(path)
        return
    file = read_text_file(path)
    first_line = next((line for line in file.lines() if line.strip()), "")
    is_spam, message = _index_entry(first_line, path.parent)
    if path.name == "index" or (is_spam is not None and _is_file(message)):
        yield from _read_index(file, path.parent)
    elif _MAIL.match(first_line) and path.suffix.lower() not in _TABLE_SUFFIXES:
        raise MailfilterError(f"{path} is mail with no label. {_GIVE_A_LABEL}")
    else:
        yield from read_table(file)


def _read_folder(folder: Path) -> Iterator[Example]:
    if (folder / "index").is_file():
        yield from _read_dataset(folder / "index")
        return
    children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    streams = [child for child in children if (child / "index").is_file()]
    labelled = [(child, label) for child in children if (label := _label_in_name(child)) is not None]
    nested = [child for child in children if (child / "spam").is_dir() and (child / "ham").is_dir()]
    if streams or nested:
        for child in sorted({*streams, *nested}):
            yield from _read_folder(child)
    elif labelled:
        for child, is_spam in labelled:
            yield from _read_labelled_mail(child, is_spam=is_spam)
    else:
        raise MailfilterError(f"{folder} holds no index, and no spam and ham folders. {_GIVE_A_LABEL}")


def _label_in_name(path: Path) -> bool | None:
    """Read the label in names such as Spam, easy_ham_2, not_spam and ham.mbox."""
    if not path.is_dir() and path.suffix.lower() not in ("", ".mbox"):
        return None
    words = set(re.findall(r"[a-z]+", re.sub(r"no[nt]?[\W_]?spam", "ham", path.stem.lower())))
    return None if ("spam" in words) == ("ham" in words) else "spam" in words


def _read_index(file: TextFile, folder: Path) -> Iterator[Example]:
    filled = (
        (number, line) for number, line in enumerate(file.lines(), 1) if line.strip() and line[0] != "#"
    )
    entries = list(itertools.islice(filled, MESSAGE_LIMIT + 1))
    if len(entries) > MESSAGE_LIMIT:
        raise past_limit(file.name, f"{MESSAGE_LIMIT:,} messages")
    categories = _categories_beside(folder)
    for number, line in entries:
        is_spam, message = _index_entry(line, folder)
        if is_spam is None:
            raise MailfilterError(
                f'{file.name}, row {number}: "{printable(line, 40)}" is not "spam PATH" or "ham PATH".'
            )
        if not _is_file(message):
            raise MailfilterError(
                f"{file.name}, row {number}: there is no file {printable(str(message), 200)}."
            )
        _, raw = next(read_mail(message))
        yield Example(is_spam, raw, None if is_spam else categories.get(message))


def _categories_beside(folder: Path) -> dict[Path, Category | None]:
    """A stream may have a file of `letter PATH` lines. Any other word leaves the category open."""
    if not (folder / "categories").is_file():
        return {}
    entries = (_split_entry(line, folder) for line in read_text_file(folder / "categories").lines())
    return {path: BY_NAME.get(plain(word)) for word, path in entries}


def _index_entry(line: str, folder: Path) -> tuple[bool | None, Path]:
    label, path = _split_entry(line, folder)
    return label_of(label), path


def _split_entry(line: str, folder: Path) -> tuple[str, Path]:
    label, name = [*re.split(r"[\s,;]+", line.strip(), maxsplit=1), ""][:2]
    return label, folder / name.strip('"').replace("\\", "/")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a table's text is often too long to be a file name
        return False
