"""Part a message into its header fields and its body, free of what storage and mail clients add.

The email package ends the headers at the first malformed line. An IMAP server ends them at the first empty
one, and so does this: a message has one identity, whether it is fetched whole or as its header block.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from mailfilter.mail.limits import READ_LIMIT

# Names are in lower case. Values are unfolded, and hold one character for each byte.
Fields = list[tuple[str, str]]
Headers = Mapping[str, str]  # the first field of each name

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:>?From (?! *:).*\n?)*")  # a byte order mark, mbox From lines
_LINE = re.compile(r"(?:([!-9;-~]{1,200}+) *+:)? *+(.*)\n")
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
    raw = raw[:READ_LIMIT]
    if b"\r" in raw:
        # Twice, since a careless conversion to CRLF doubles the CRs that were there.
        ending = b"\r\n" if b"\n" in raw else b"\r"
        raw = raw.replace(ending, b"\n").replace(ending, b"\n")
    raw = _PREAMBLE.sub(b"", raw, count=1)
    head, body = (b"", raw[1:]) if raw.startswith(b"\n") else raw.partition(b"\n\n")[::2]
    unfolded = head.decode("latin-1").replace("\t", " ").replace("\r", " ").replace("\n ", " ") + "\n"
    fields, stray = [], []
    for written, value in _LINE.findall(unfolded):
        if not written:
            stray.append(value)
        elif name := _kept_name(written):
            fields.append((name, value.rstrip(" ")))
            stray = []
    return Split(fields, "\n".join(stray).strip(" \n"), body)


@lru_cache(maxsize=1024)
def _kept_name(written: str) -> str:
    name = written.lower()
    return "" if _ADDED_BY_CLIENTS.fullmatch(name) else name
