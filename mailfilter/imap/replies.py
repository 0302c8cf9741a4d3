"""Turn a server's answers to STATUS, SELECT and FETCH into our values. Pure."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from imapclient.datetime_util import parse_to_datetime
from imapclient.imap_utf7 import decode as decode_folder_name
from imapclient.response_parser import parse_response

from mailfilter.domain.places import Flags, Summary
from mailfilter.imap.server import Fetched
from mailfilter.mail.limits import READ_LIMIT

_FLAGS = {
    b"\\seen": Flags.SEEN,
    b"\\answered": Flags.VALUED,
    b"\\flagged": Flags.VALUED,
    b"\\deleted": Flags.DELETED,
    b"junk": Flags.JUNK,
    b"$junk": Flags.STANDARD_JUNK,
    b"$phishing": Flags.PHISHING,
    b"nonjunk": Flags.NON_JUNK,
    b"notjunk": Flags.NOT_JUNK,
    b"$notjunk": Flags.STANDARD_NOT_JUNK,
}


def summaries_from(status_lines: Sequence[Any]) -> dict[str, Summary]:
    """By the folder's name."""
    parsed = parse_response([line for line in status_lines if line])
    summaries = {}
    for name, items in _pairs(parsed):
        # The parser takes a name such as 2024 for a number.
        folder = str(name) if isinstance(name, int) else decode_folder_name(name)
        summaries[folder] = summary_from(dict(_pairs(items)))
    return summaries


def _pairs(alternating: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """IMAP lists each name and then its value."""
    return zip(alternating[::2], alternating[1::2], strict=True)


def summary_from(items: dict[bytes, Any]) -> Summary:
    return Summary(
        uidvalidity=items.get(b"UIDVALIDITY") or 0,
        uidnext=items.get(b"UIDNEXT") or 0,
        count=items.get(b"MESSAGES") or 0,
        modseq=items.get(b"HIGHESTMODSEQ") or 0,
    )


def fetched_from(items: dict[bytes, Any]) -> Fetched:
    received = items.get(b"INTERNALDATE")
    saved = items.get(b"SAVEDATE")  # which imapclient leaves unparsed
    return Fetched(
        flags=_flags(items.get(b"FLAGS") or ()),
        data=_content(items),
        size=items.get(b"RFC822.SIZE") or 0,
        received=received.timestamp() if received else None,
        saved=_timestamp(saved) if isinstance(saved, bytes) else None,
    )


def _flags(names: Sequence[object]) -> Flags:
    flags = Flags.NONE
    for name in names:
        if isinstance(name, bytes):
            flags |= _FLAGS.get(name.lower(), Flags.NONE)
    return flags


def _content(items: dict[bytes, Any]) -> bytes | None:
    """The header or the whole message, whichever was asked for."""
    for key, value in items.items():
        if key.startswith(b"BODY["):
            return value[:READ_LIMIT] if isinstance(value, bytes) else None
    return None


def _timestamp(text: bytes) -> float | None:
    with suppress(ValueError):
        return float(parse_to_datetime(text, normalise=False).timestamp())
    return None
