"""Find out whether all that the owner ever sent someone is one short reply, such as "Please stop"."""

import re
from itertools import chain

from mailfilter.account.reading import Reader
from mailfilter.clues.words import lower_words
from mailfilter.mail.message import Message, read_message
from mailfilter.store.state import Store

BRIEF_WORDS = 12
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
# Such as "On 3 May, Ann wrote:", in any language.
_ATTRIBUTION = re.compile(r"^(?=.*\d).*(?:\n.{0,40})?[:：][ \t]*$(?=\s*>)", re.MULTILINE)
_REPLY_PREFIX = re.compile(r"\w{2,4} ?[:：]")  # such as "Re:"
# A signature, or a quote whose lines are not marked.
_TAIL = re.compile(r"^[ \t]*(?:--[ \t]*$|[-_]{4})|^(?=.*@).*[:：][ \t]*$|^\w+[:：].*@", re.MULTILINE)


def _words_of_prose(line: str) -> int:
    """A greeting, a name or an address is a short line that ends no sentence."""
    count = sum(word[0].isalpha() for word in lower_words(line))
    return count if count > BRIEF_WORDS / 2 or line.rstrip().endswith(tuple(".!?。！？")) else 0


def is_brief_reply(message: Message) -> bool:
    unquoted = _QUOTED_LINE.sub("", _ATTRIBUTION.sub("", message.text.replace("\r", "")))
    lines = _TAIL.split(unquoted, maxsplit=1)[0].splitlines()
    words = sum(map(_words_of_prose, lines))
    is_reply = message.envelope.references or _REPLY_PREFIX.match(message.envelope.subject)
    return bool(is_reply) and words <= BRIEF_WORDS


def weigh_replies(store: Store, reader: Reader, tries: int) -> None:
    """Only for those whose mail waits to be judged, so that the Sent folder is never read whole."""
    for address in store.sent.unweighed_recipients():
        sent = chain.from_iterable(reader.read(store.sent.only_message_to(address), tries))
        own = [read_message(one.raw) for one in sent if address in one.envelope.recipients]
        store.sent.record_weighing(address, is_brief=any(map(is_brief_reply, own)))
