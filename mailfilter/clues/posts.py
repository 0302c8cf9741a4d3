"""Take off what a discussion list adds to every post. It says nothing of a post, yet would vouch for spam."""

import re

from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import Message

_LONGEST_FOOTER = 700
_RULES = ("\n" + "_" * 20, "\n-- \n", "\n--\n")


def subject_as_written(envelope: Envelope) -> str:
    """Without the list's name in brackets."""
    if not envelope.list_address or "[" not in envelope.subject:
        return envelope.subject
    tag = re.escape(f"[{_list_name(envelope)}]")
    return re.sub(f"(?i){tag} ?", "", envelope.subject)


def text_as_written(message: Message) -> str:
    """Without a footer, which names the list below a rule, or in Mailman's words."""
    text = message.text
    if not message.envelope.list_address:
        return text
    name = _list_name(message.envelope)
    ending = text[-_LONGEST_FOOTER:]
    start = max(map(ending.rfind, _RULES))
    if start < 0:
        start = ending.lower().rfind(f"\n{name} mailing list")
    is_footer = start >= 0 and name in ending[start:].lower()
    return text.removesuffix(ending[start:]) if is_footer else text


def _list_name(envelope: Envelope) -> str:
    return envelope.list_address.partition("@")[0]
