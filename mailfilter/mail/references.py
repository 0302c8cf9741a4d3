"""Which messages a message answers. One that cites only itself answers none, under whichever id."""

import re

from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_HEADER_LENGTH, MAX_REFERENCES

ID = re.compile(rf"<[^<>]{{1,{MAX_FIELD_LENGTH - 2}}}>")
# Proton Bridge adds its own id for a message to its References, and uses it for a missing Message-ID.
STORE_MARK = "@protonmail."
_STORE_ID_ENDINGS = (f"{STORE_MARK}internalid>", f"{STORE_MARK}conversationid>")


def read_references(message_id: str, in_reply_to: str, references: str) -> tuple[str, ...]:
    """From the two headers' values. The nearest ancestors come first."""
    if not in_reply_to and not references:
        return ()
    # A store's id stays in In-Reply-To: no store puts it there, and it may be the parent's only id.
    cited = ID.findall(in_reply_to[:MAX_HEADER_LENGTH].replace(" ", ""))
    ancestors = ID.findall(references[-MAX_HEADER_LENGTH:].replace(" ", ""))
    for ancestor in reversed(ancestors):
        if not ancestor.endswith(_STORE_ID_ENDINGS):
            cited.append(ancestor)
    distinct = dict.fromkeys(cited)
    distinct.pop(message_id, None)
    return tuple(distinct)[:MAX_REFERENCES]


def is_made_by_store(name: str, value: str) -> bool:
    """Whether a field holds only a store's own ids, which say nothing about the sender."""
    if name not in ("references", "message-id"):
        return False
    words = value.split()
    return bool(words) and all(word.endswith(_STORE_ID_ENDINGS) for word in words)
