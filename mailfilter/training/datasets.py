"""Tell what kind of data set a path is, and read its labelled messages in order."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from mailfilter.domain.decision import BY_NAME
from mailfilter.errors import MailfilterError
from mailfilter.text import printable
from mailfilter.training.columns import label_of, plain
from mailfilter.training.examples import Example
from mailfilter.training.mailboxes import read_mail
from mailfilter.training.tables import MESSAGE_LIMIT, read_table
from mailfilter.training.textfile import TextFile, past_limit

_MAIL = re.compile(r"From \S|(Return-Path|Received|Delivered-To|From|Message-ID|MIME-Version):", re.I)
_TABLE_SUFFIXES = (".csv", ".tsv", ".zip")
_GIVE_A_LABEL = "Give mail as --spam PATH or --ham PATH."


class Sources(NamedTuple):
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
    labels = [None] * len(sources.datasets) + [True] * len(sources.spam) + [False] * len(sources.ham)
    for path, is_spam in zip(sources.paths, labels, strict=True):
        count, examples = 0, _read_dataset(path) if is_spam is None else _read_mail_as(path, is_spam)
        for count, example in enumerate(examples, 1):
            if count > MESSAGE_LIMIT:
                raise past_limit(path, f"{MESSAGE_LIMIT:,} messages")
            yield example
        if not count:
            raise MailfilterError(f"{path} holds no messages.")


def _read_mail_as(path: Path, is_spam: bool) -> Iterator[Example]:
    if path.suffix.lower() in _TABLE_SUFFIXES or (path / "index").is_file():
        raise MailfilterError(f"{path} carries its own labels. Give it without --spam or --ham.")
    return (Example(is_spam, raw) for _, raw in read_mail(path) if raw.strip())


def _read_dataset(path: Path) -> Iterator[Example]:
    if path.is_dir():
        return _read_dataset(path / "index") if (path / "index").is_file() else _read_folder(path)
    file = TextFile(path)
    _, word, rest = next(_entries(file), (0, "", ""))
    if path.name == "index" or (label_of(word) is not None and os.path.isfile(path.parent / rest)):
        return _read_index(file, path.parent)
    if _MAIL.match(f"{word} {rest}") and path.suffix.lower() not in _TABLE_SUFFIXES:
        raise MailfilterError(f"{path} is mail with no label. {_GIVE_A_LABEL}")
    return read_table(file)


def _read_folder(folder: Path) -> Iterator[Example]:
    children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    nested = [one for one in children if (one / "spam").is_dir() and (one / "ham").is_dir()]
    sets = [one for one in children if one in nested or (one / "index").is_file()]
    labels = {one: is_spam for one in children if (is_spam := _label_in_name(one)) is not None}
    if not sets and not labels:
        raise MailfilterError(f"{folder} holds no index, and no spam and ham folders. {_GIVE_A_LABEL}")
    parts = map(_read_dataset, sets) if sets else map(_read_mail_as, labels, labels.values())
    return chain.from_iterable(parts)


def _label_in_name(path: Path) -> bool | None:
    """Read the label in names such as Spam, easy_ham_2, not_spam and ham.mbox."""
    if not path.is_dir() and path.suffix.lower() not in ("", ".mbox"):
        return None
    words = set(re.findall(r"[a-z]+", re.sub(r"no[nt]?[\W_]?spam", "ham", path.stem.lower())))
    return None if ("spam" in words) == ("ham" in words) else "spam" in words


def _read_index(file: TextFile, folder: Path) -> Iterator[Example]:
    if next(islice(_entries(file), MESSAGE_LIMIT, None), None):
        raise past_limit(file.name, f"{MESSAGE_LIMIT:,} messages")
    # A stream may have a file of `letter PATH` lines too. Any other word leaves the category open.
    told = _entries(TextFile(folder / "categories")) if (folder / "categories").is_file() else ()
    categories = {Path(name): BY_NAME.get(plain(word)) for _, word, name in told}
    for number, word, name in _entries(file):
        if (is_spam := label_of(word)) is None:
            problem = f'"{printable(word + " " + name, 40)}" is not "spam PATH" or "ham PATH"'
            raise MailfilterError(f"{file.name}, row {number}: {problem}.")
        if not os.path.isfile(folder / name):
            raise MailfilterError(f"{file.name}, row {number}: there is no file {printable(name, 200)}.")
        _, raw = next(read_mail(folder / name))
        yield Example(is_spam, raw, None if is_spam else categories.get(Path(name)))


def _entries(file: TextFile) -> Iterator[tuple[int, str, str]]:
    """Each line's number, first word and path."""
    for number, line in enumerate(file.lines(), 1):
        if line.strip() and line[0] != "#":
            word, name, *_ = [*re.split(r"[\s,;]+", line.strip(), maxsplit=1), ""]
            yield number, word, name.strip('"').replace("\\", "/")
