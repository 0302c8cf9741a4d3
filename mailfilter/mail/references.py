"""Which messages a message answers. One that cites only itself answers none, under whichever id."""

import re

from mailfilter.mail.headers import Fields
from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_HEADER_LENGTH, MAX_REFERENCES

ID = re.compile(rf"<[^<>]{{1,{MAX_FIELD_LENGTH - 2}}}>")
# Proton Bridge adds its own id for a message to its References, and uses it for a missing Message-ID.
_STORE_ID_ENDINGS = ("@protonmail.internalid>", "@protonmail.conversationid>")


def read_references(message_id: str, parent: str, thread: str) -> tuple[str, ...]:
    """From In-Reply-To and References. The nearest ancestors come first."""
    parents = ID.findall(parent[:MAX_HEADER_LENGTH].replace(" ", ""))
    ancestors = ID.findall(thread[-MAX_HEADER_LENGTH:].replace(" ", ""))
    # A store's id stays in In-Reply-To: no store puts it there, and it may be the parent's only id.
    ancestors = [one for one in reversed(ancestors) if not one.endswith(_STORE_ID_ENDINGS)]
    others = [one for one in dict.fromkeys(parents + ancestors) if one != message_id]
    return tuple(others[:MAX_REFERENCES])


def without_store_ids(fields: Fields) -> Fields:
    """Leave out the fields that a store made, which say nothing about the sender."""
    return [
        (name, value)
        for name, value in fields
        if name not in ("references", "message-id") or not _holds_only_store_ids(value)
    ]


def _holds_only_store_ids(value: str) -> bool:
    words = value.split()
    return bool(words) and all(word.endswith(_STORE_ID_ENDINGS) for word in words)
