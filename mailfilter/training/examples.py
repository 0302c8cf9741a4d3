"""One labelled message, in whichever form its data set holds it, and the lesson that it gives."""

import re
from collections.abc import Iterable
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
_UTF8_HEADER = b"Content-Type: text/plain; charset=utf-8\n"
_NO_MESSAGE = text_message("")


class WordCounts(NamedTuple):
    """A row of a count table. `words` is the table's header, and only counts above zero are kept."""

    words: tuple[str, ...]
    columns: NDArray[np.int32]
    counts: NDArray[np.float32]

    def present_words(self) -> list[str]:
        return [self.words[column] for column in self.columns.tolist()]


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
    distinct_labels = set(labels)
    if len(distinct_labels) == 2:
        return
    present = "spam" if True in distinct_labels else "ham"
    absent = "ham" if present == "spam" else "spam"
    raise MailfilterError(
        f"Every message is {present}, and a model needs both kinds. Add a data set, or --{absent} PATH."
    )


def message_of(example: Example) -> Message:
    """Parse the example as mail. Word counts give an empty message."""
    content = example.content
    if isinstance(content, WordCounts):
        return _NO_MESSAGE
    if isinstance(content, str):
        subject_line, line_break, body = content.partition("\n")
        if not subject_line.startswith("Subject:") or not line_break:
            return text_message(content)
        content = _UTF8_HEADER + f"{subject_line}\n\n{body}".encode()
    # Enron-Spam leaves out the empty line after the subject.
    return read_message(_BODY_AFTER_SUBJECT.sub(rb"\1\n", content))


def tokens_of(example: Example, message: Message) -> set[str]:
    if not isinstance(example.content, WordCounts):
        return tokenize(message)
    words = example.content.present_words()
    return {word if len(word) >= _SHORTEST_WHOLE_WORD else f"letters:{word}" for word in words}


def sample_of(example: Example, *, headers: bool = True) -> Sample:
    """Without `headers`, the lesson holds only tokens that can be shared."""
    message = message_of(example)
    if headers or isinstance(example.content, WordCounts):
        tokens = tokens_of(example, message)
    else:
        tokens = _shareable_tokens(message)
    author = message.envelope.author
    sender = f"{author.address} {author.behind}".strip()
    lesson = Lesson(extract(tokens), example.evidence, sender, received=0.0)
    is_good_post = author.is_post and not example.is_spam
    category = Category.LETTER if is_good_post else example.category
    return Sample(lesson, category, _language_of(example, message))


def _shareable_tokens(message: Message) -> set[str]:
    """What means the same in any mailbox, and says nothing of who wrote to whom."""
    tokens: set[str] = set()
    for run in wording_runs(message):
        tokens.update(run)
    tokens = {token for token in tokens if not _ADDRESS_OR_NUMBER.search(token)}
    if message.envelope.sender:  # some data sets have blanked it
        tokens.update(*world_runs(message, NO_ACQUAINTANCE))
    return tokens


def _language_of(example: Example, message: Message) -> str:
    if isinstance(example.content, WordCounts):
        text = " ".join(example.content.present_words())
    else:
        text = f"{subject_as_written(message.envelope)} {text_as_written(message)}"
    language, _confidence = py3langid.classify(text[:_ENOUGH_TO_TELL_A_LANGUAGE])
    return str(language)
