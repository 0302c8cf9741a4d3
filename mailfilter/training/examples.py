"""One labelled message, in whichever form its data set holds it, and the lesson that it gives."""

import re
from collections.abc import Iterable
from itertools import chain, filterfalse
from typing import NamedTuple

import numpy as np
import py3langid
from numpy.typing import NDArray

from mailfilter.clues.keys import extract
from mailfilter.clues.posts import subject_as_written, text_as_written
from mailfilter.clues.tokens import tokenize, wording_runs
from mailfilter.clues.world.questions import world_runs
from mailfilter.clues.world.source import NO_ACQUAINTANCE
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Lesson
from mailfilter.errors import MailfilterError
from mailfilter.mail.message import Message, read_message, text_message

_BODY_AFTER_SUBJECT = re.compile(rb"\A(Subject:[^\n]*\n)(?![\w-]+:|\s)")
# Kaggle's table counts substrings: "ect" and "won" are mostly parts of "subject" and "wonder".
_SHORTEST_WHOLE_WORD = 5
# All nines is the shape of a number, and no one's number.
_ADDRESS_OR_NUMBER = re.compile(r"@\w|(?!9{5})\d{5}")
_ENOUGH_TO_TELL_A_LANGUAGE = 600  # characters
_NO_MESSAGE = text_message("")


class WordCounts(NamedTuple):
    """A row of a count table. `words` is the table's header, and only counts above zero are kept."""

    words: tuple[str, ...]
    columns: NDArray[np.int32]
    counts: NDArray[np.float32]


class Example(NamedTuple):
    is_spam: bool
    content: bytes | str | WordCounts  # raw mail, bare text, or counts
    category: Category | None = None  # of good mail, where the data set gives it

    @property
    def evidence(self) -> Evidence:
        """A data set may hold a few wrong labels, as a mailbox does."""
        return Evidence.LEFT_BY_US if self.is_spam else Evidence.READ


class Sample(NamedTuple):
    """What the trainer takes from an example."""

    lesson: Lesson
    category: Category | None  # of good mail, where the data set gives it
    language: str


def require_both_labels(labels: Iterable[bool]) -> None:
    found = set(labels)
    if len(found) < 2:
        present, absent = ("spam", "ham") if True in found else ("ham", "spam")
        raise MailfilterError(
            f"Every message is {present}, and a model needs both kinds. Add a data set, or --{absent} PATH."
        )


def message_of(example: Example) -> Message:
    content = example.content
    if isinstance(content, WordCounts):
        return _NO_MESSAGE
    if isinstance(content, str):
        if not content.startswith("Subject:") or "\n" not in content:
            return text_message(content)
        content = b"Content-Type: text/plain; charset=utf-8\n" + content.replace("\n", "\n\n", 1).encode()
    # Enron-Spam leaves out the empty line after the subject.
    return read_message(_BODY_AFTER_SUBJECT.sub(rb"\1\n", content))


def tokens_of(example: Example, message: Message) -> set[str]:
    if not isinstance(example.content, WordCounts):
        return tokenize(message)
    words = (example.content.words[column] for column in example.content.columns.tolist())
    return {word if len(word) >= _SHORTEST_WHOLE_WORD else f"letters:{word}" for word in words}


def sample_of(example: Example, *, headers: bool = True) -> Sample:
    """Without `headers`, it keeps what means the same in any mailbox, and nothing of who wrote to whom."""
    message = message_of(example)
    if headers or isinstance(example.content, WordCounts):
        tokens = tokens_of(example, message)
    else:
        wording = chain.from_iterable(wording_runs(message))
        tokens = set(filterfalse(_ADDRESS_OR_NUMBER.search, wording))
        if message.envelope.sender:  # some data sets have blanked it
            tokens.update(*world_runs(message, NO_ACQUAINTANCE))
    author = message.envelope.author
    is_good_post = author.is_post and not example.is_spam
    lesson = Lesson(extract(tokens), example.evidence, f"{author.address} {author.behind}".strip(), 0.0)
    category = Category.LETTER if is_good_post else example.category
    return Sample(lesson, category, _language_of(example, message))


def _language_of(example: Example, message: Message) -> str:
    content = example.content
    if isinstance(content, WordCounts):
        text = " ".join(content.words[column] for column in content.columns.tolist())
    else:
        text = f"{subject_as_written(message.envelope)} {text_as_written(message)}"
    language: str = py3langid.classify(text[:_ENOUGH_TO_TELL_A_LANGUAGE])[0]
    return language
