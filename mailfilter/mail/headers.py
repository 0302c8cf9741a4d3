"""Part a message into its header fields and its body, free of what storage and mail clients add.

The email package ends the headers at the first malformed line. An IMAP server ends them at the first empty
one, and so does this: a message has one identity, whether it is fetched whole or as its header block.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mailfilter.mail.limits import READ_LIMIT
from mailfilter.mail.memo import memoized

# Names are in lower case. Values are unfolded, and hold one character for each byte.
Fields = list[tuple[str, str]]
Headers = Mapping[str, str]  # the first field of each name

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:>?From (?! *:).*\n?)*")  # a byte order mark, mbox From lines
_NAME = re.compile(r"[!-9;-~]{1,200}")
_ADDED_BY_CLIENTS = re.compile(
    r"status|content-length|lines|xref|x-(status|keywords|label|uidl?|tuid|imap(base)?|(account|identity)-key"
    r"|gmail-labels|gm-(labels|thrid|msgid)|from-line|folder|(offlineimap|evolution).*"
    r"|(mozilla|kmail|getmail|mutt|gnus|claws|sylpheed)-.*)"
)


class Split(NamedTuple):
    fields: Fields
    stray: str  # text after the last header, where the empty line before the body is missing
    body: bytes  # its lines end in LF


def split_message(raw: bytes) -> Split:
    raw = _with_line_feeds(raw[:READ_LIMIT])
    raw = _PREAMBLE.sub(b"", raw, count=1)
    if raw.startswith(b"\n"):
        return Split(fields=[], stray="", body=raw[1:])
    head, _, body = raw.partition(b"\n\n")
    fields, stray = _read_head(head)
    return Split(fields, stray, body)


def first_of_each(fields: Fields) -> dict[str, str]:
    """Map each name to its first value, which is the one that mail clients use."""
    return dict(reversed(fields))


def _with_line_feeds(raw: bytes) -> bytes:
    if b"\r" not in raw:
        return raw
    ending = b"\r\n" if b"\n" in raw else b"\r"
    raw = raw.replace(ending, b"\n")
    if b"\r" in raw:  # a careless conversion to CRLF doubles the CRs that were there
        raw = raw.replace(ending, b"\n")
    return raw


def _read_head(head: bytes) -> tuple[Fields, str]:
    """Return the fields, and the lines after the last of them."""
    spaced = head.decode("latin-1").replace("\t", " ").replace("\r", " ")
    unfolded = spaced.replace("\n ", " ")
    fields = []
    stray_lines: list[str] = []
    for line in unfolded.split("\n"):
        written_name, colon, value = line.partition(":")
        name = _field_name(written_name) if colon else None
        if name:
            fields.append((name, value.strip(" ")))
            if stray_lines:
                stray_lines = []
        elif name is None:
            stray_lines.append(line.lstrip(" "))
    return fields, "\n".join(stray_lines).strip(" \n")


@memoized(most_entries=1024, longest_key=100)
def _field_name(written: str) -> str | None:
    """The name in lower case; "" if a client added the field, and None if this is no name."""
    name = written.rstrip(" ")
    if not _NAME.fullmatch(name):
        return None
    name = name.lower()
    return "" if _ADDED_BY_CLIENTS.fullmatch(name) else name
