"""Turn labelled examples into the model's lessons."""

import re
from dataclasses import replace
from itertools import filterfalse

from mailfilter.clues.acquaintance import NO_ACQUAINTANCE
from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize, tokenize_wording
from mailfilter.clues.world.questions import world_tokens
from mailfilter.domain.category import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.mail.message import Message, read_message, text_message
from mailfilter.training.examples import Example, WordCounts

_BODY_AFTER_SUBJECT = re.compile(rb"\A(Subject:[^\n]*\n)(?![\w-]+:|\s)")
# Kaggle's table counts substrings: "ect" and "won" are mostly parts of "subject" and "wonder".
_SHORTEST_WHOLE_WORD = 5
# All nines is the shape of a number, and no one's number.
_ADDRESS_OR_NUMBER = re.compile(r"@\w|(?!9{5})\d{5}")
_RULE = re.compile(r"^[-_]{20,}$", re.MULTILINE)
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


def tokens_of(example: Example, message: Message) -> set[str]:
    if not isinstance(example.content, WordCounts):
        return tokenize(message)
    words = (example.content.words[column] for column in example.content.columns.tolist())
    return {word if len(word) >= _SHORTEST_WHOLE_WORD else f"letters:{word}" for word in words}


def lesson_of(example: Example, *, headers: bool = True) -> tuple[Lesson, Category | None]:
    """Without `headers`, it keeps what means the same in any mailbox, and nothing of who wrote to whom."""
    message = message_of(example)
    if headers or isinstance(example.content, WordCounts):
        tokens = tokens_of(example, message)
    else:
        tokens = set(filterfalse(_ADDRESS_OR_NUMBER.search, tokenize_wording(_before_the_list(message))))
        if message.envelope.sender:  # some data sets have blanked it
            tokens.update(world_tokens(message, NO_ACQUAINTANCE))
    author = message.envelope.author
    is_good_post = author.is_post and not example.is_spam
    lesson = Lesson(extract(tokens), example.evidence, f"{author.address} {author.behind}".strip(), 0.0)
    return lesson, Category.LETTER if is_good_post else example.category


def _before_the_list(message: Message) -> Message:
    """Without a mailing list's name, tag and footer, which would tell the data set and so the label."""
    name, _, host = map(re.escape, message.envelope.list_address.partition("@"))
    if not (name and host):
        return message
    marks = re.compile(rf"\[{name}\] ?|{name}(?: mailing list|@\S+)?|(?:https?://)?{host}\S*", re.IGNORECASE)
    subject, text = marks.sub("", message.envelope.subject), marks.sub("", _RULE.sub("", message.text))
    return replace(message, envelope=replace(message.envelope, subject=subject), text=text)
