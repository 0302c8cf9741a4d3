"""Take off what a discussion list adds to every post. It says nothing of a post, yet would vouch for spam."""

import re
from functools import lru_cache

from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import Message

_LONGEST_FOOTER = 700
_RULES = ("\n" + "_" * 20, "\n-- \n", "\n--\n")


def subject_as_written(envelope: Envelope) -> str:
    """Without the list's name in brackets."""
    if not envelope.list_address or "[" not in envelope.subject:
        return envelope.subject
    return _subject_tag(_list_name(envelope)).sub("", envelope.subject)


def text_as_written(message: Message) -> str:
    """Without a footer, which names the list below a rule, or in Mailman's words."""
    text = message.text
    if not message.envelope.list_address:
        return text
    name = _list_name(message.envelope)
    ending = text[-_LONGEST_FOOTER:]
    start = max(ending.rfind(rule) for rule in _RULES)
    if start < 0:
        start = ending.lower().rfind(f"\n{name} mailing list")
    if start < 0:
        return text
    footer = ending[start:]
    return text.removesuffix(footer) if name in footer.lower() else text


@lru_cache(maxsize=64)
def _subject_tag(list_name: str) -> re.Pattern[str]:
    return re.compile(rf"\[{re.escape(list_name)}\] ?", re.IGNORECASE)


def _list_name(envelope: Envelope) -> str:
    return envelope.list_address.partition("@")[0]
