"""Find out whether all that the owner ever sent someone is one short reply, such as "Please stop"."""

import re
from itertools import chain

from mailfilter.account.reading import Reader
from mailfilter.clues.wording import lower_words
from mailfilter.mail.message import Message, read_message
from mailfilter.store.state import Store

BRIEF_WORDS = 12
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
# Such as "On 3 May, Ann wrote:", in any language.
_ATTRIBUTION = re.compile(r"^(?=.*\d).*[:：][ \t]*$(?=\s*>)", re.MULTILINE)
# A signature, or a quote whose lines are not marked.
_TAIL = re.compile(r"^[ \t]*(?:--[ \t]*$|[-_]{4})|^(?=.*@).*[:：][ \t]*$|^\w+[:：].*@", re.MULTILINE)


def is_brief_reply(message: Message) -> bool:
    unquoted = _QUOTED_LINE.sub("", _ATTRIBUTION.sub("", message.text.replace("\r", "")))
    words = [word for word in lower_words(_TAIL.split(unquoted, maxsplit=1)[0]) if word[0].isalpha()]
    return bool(message.envelope.references) and len(words) <= BRIEF_WORDS


def weigh_replies(store: Store, reader: Reader, tries: int) -> None:
    """Only for those whose mail waits to be judged, so that the Sent folder is never read whole."""
    for address in store.senders.unweighed_recipients():
        replies = chain.from_iterable(reader.read(store.senders.only_replies_to(address), tries))
        own = [read_message(one.raw) for one in replies if address in one.envelope.recipients]
        store.senders.record_weighing(address, is_brief=any(map(is_brief_reply, own)))
