"""The public data sets as features, which are cached until the code or the lists that make them change."""

import pickle
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import mailfilter
from benchmarks.starter import CACHE, MODELS, checksum, locate
from mailfilter.clues.world.register import table_file
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.parallel import on_all_cores
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import message_of, sample_of

PERSONAL = "personal-2025"
LETTERS = "letters-2019-2026"
NOTICES = "good-2019-2026"
MAILINGS = "mailings-2019-2026"
SPANISH = "letters-es"
LISTS = "lists-2019-2026"
# Real mail of the present day. Only this is measured on the first day.
REAL = [
    PERSONAL,
    "spam-2021",
    "spam-2023-2025",
    "spam-2019-2026",
    "gvt-2019-2026",
    LISTS,
    LETTERS,
    SPANISH,
    NOTICES,
    MAILINGS,
]
LANGUAGES = "en de fr es pt it nl pl ja zh".split()

_FEATURE_CODE = ["clues", "mail", "domain/lesson.py", "training/examples.py", "training/tables.py"]


class Mail(NamedTuple):
    """A message as it arrives, with every header and a list's footer."""

    lesson: Lesson
    category: Category | None  # where the data set gives it
    language: str
    heading: tuple[str, str, str]  # the sender's name, the subject and the sender's address


def mail_in(data, name):
    return _cached(locate(data, name), _as_it_arrives)


def examples_in(data, name):
    """What the trainer takes from a data set."""
    return _cached(locate(data, name), _as_it_is_taught)


def _as_it_is_taught(example):
    return sample_of(example, headers=False)


def _as_it_arrives(example):
    envelope = message_of(example).envelope
    sample = sample_of(example)
    language = sample.language if sample.language in LANGUAGES else "other"
    heading = envelope.sender_name, envelope.subject, envelope.sender
    return Mail(sample.lesson, example.category, language, heading)


@cache
def _cached(path, study):
    edition = checksum(path) if path.is_relative_to(MODELS) else str(path.absolute())
    key = sha256(f"{_code_version()} {edition} {study.__name__}".encode()).hexdigest()[:16]
    file = CACHE / f"{path.name}-{key}.pickle"
    if file.exists():
        return pickle.loads(file.read_bytes())
    studied = list(on_all_cores(partial(map, study), read_examples(Sources([path]))))
    CACHE.mkdir(parents=True, exist_ok=True)
    file.write_bytes(pickle.dumps(studied))
    return studied


@cache
def _code_version():
    package = Path(mailfilter.__file__).parent
    files = [Path(__file__), table_file()]
    for path in (package / name for name in _FEATURE_CODE):
        files += [path] if path.is_file() else sorted([*path.rglob("*.py"), *path.rglob("*.toml")])
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
