"""Turn labelled examples into the model's lessons."""

import re
from itertools import filterfalse

from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize, tokenize_wording
from mailfilter.domain.lesson import Lesson
from mailfilter.mail.message import Message, read_message, text_message
from mailfilter.training.examples import Example, WordCounts

_BODY_AFTER_SUBJECT = re.compile(rb"\A(Subject:[^\n]*\n)(?![\w-]+:|\s)")
# Kaggle's table counts substrings: "ect" and "won" are mostly parts of "subject" and "wonder".
_SHORTEST_WHOLE_WORD = 5
# All nines is the shape of a number, and no one's number.
_ADDRESS_OR_NUMBER = re.compile(r"@\w|(?!9{5})\d{5}")
_NO_MESSAGE = text_message("")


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


def tokens_of(example: Example, message: Message, *, headers: bool = True) -> set[str]:
    if not isinstance(example.content, WordCounts):
        return tokenize(message) if headers else tokenize_wording(message)
    words = (example.content.words[column] for column in example.content.columns.tolist())
    return {word if len(word) >= _SHORTEST_WHOLE_WORD else f"letters:{word}" for word in words}


def lesson_of(example: Example, *, headers: bool = True) -> Lesson:
    """Without `headers`, it keeps nothing that tells who wrote to whom."""
    message = message_of(example)
    tokens = tokens_of(example, message, headers=headers)
    features = extract(tokens if headers else set(filterfalse(_ADDRESS_OR_NUMBER.search, tokens)))
    return Lesson(features, example.evidence, message.envelope.sender, 0.0)
