"""Find out whether all that the owner ever sent someone is one short reply, such as "Please stop"."""

import re

from mailfilter.account.reading import Reader
from mailfilter.clues.words import lower_words
from mailfilter.mail.message import Message, read_message
from mailfilter.store.state import Store

BRIEF_WORDS = 12
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
# Such as "On 3 May, Ann wrote:", in any language.
_ATTRIBUTION = re.compile(r"^(?=.*\d).*(?:\n.{0,40})?[:：][ \t]*$(?=\s*>)", re.MULTILINE)
_REPLY_PREFIX = re.compile(r"\w{2,4} ?[:：]")  # such as "Re:"
# A signature, or a quote whose lines are not marked.
_TAIL = re.compile(r"^[ \t]*(?:--[ \t]*$|[-_]{4})|^(?=.*@).*[:：][ \t]*$|^\w+[:：].*@", re.MULTILINE)


def _words_of_prose(line: str) -> int:
    """A greeting, a name or an address is a short line that ends no sentence."""
    count = sum(word[0].isalpha() for word in lower_words(line))
    ends_sentence = line.rstrip().endswith(_SENTENCE_ENDS)
    return count if count > BRIEF_WORDS / 2 or ends_sentence else 0


def _without_quotes_and_signature(text: str) -> str:
    text = text.replace("\r", "")
    text = _ATTRIBUTION.sub("", text)
    text = _QUOTED_LINE.sub("", text)
    return _TAIL.split(text, maxsplit=1)[0]


def is_brief_reply(message: Message) -> bool:
    lines = _without_quotes_and_signature(message.text).splitlines()
    word_count = sum(_words_of_prose(line) for line in lines)
    is_reply = message.envelope.references or _REPLY_PREFIX.match(message.envelope.subject)
    return bool(is_reply) and word_count <= BRIEF_WORDS


def weigh_replies(store: Store, reader: Reader, tries: int) -> None:
    """Only for those whose mail waits to be judged, so that the Sent folder is never read whole."""
    for address in store.sent.unweighed_recipients():
        sent: list[Message] = []
        for batch in reader.read(store.sent.only_message_to(address), tries):
            sent.extend(read_message(read.raw) for read in batch if address in read.envelope.recipients)
        is_brief = any(is_brief_reply(message) for message in sent)
        store.sent.record_weighing(address, is_brief=is_brief)
