"""Read a part's Content-Type and the parameters of its headers (RFC 2045 and 2231)."""

import email.message
import re
from functools import lru_cache
from typing import Any, NamedTuple

from mailfilter.mail.charsets import decode_raw, decode_text, decode_words
from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_HEADER_LENGTH, MAX_PARAMETERS
from mailfilter.mail.memo import memoized

_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,30}/[a-z0-9.+_-]{1,100}")
_LABEL = re.compile(r"[a-z0-9._:-]{1,40}")


class ContentType(NamedTuple):
    media_type: str
    charset: str
    filename: str
    boundary: str  # "" unless it is a multipart


@memoized(most_entries=256, longest_key=200)
def read_content_type(header: str) -> ContentType:
    declared = _MEDIA_TYPE.match(header.lower())
    media_type = declared[0] if declared else "text/plain"
    boundary = ""
    if media_type.startswith("multipart/"):
        _, boundary = _raw_parameter(header, "boundary")
    charset = read_label(read_parameter(header, "charset"))
    return ContentType(media_type, charset, read_parameter(header, "name"), boundary.rstrip())


@memoized(most_entries=64, longest_key=50)
def read_label(value: str) -> str:
    """The name of a charset or a transfer encoding, in lower case and without what surrounds it."""
    label = _LABEL.search(value.lower())
    return label[0] if label else ""


def read_parameter(header: str, name: str) -> str:
    """The decoded value, or "" if the header has no such parameter."""
    charset, value = _raw_parameter(header, name)
    value = value[: 4 * MAX_FIELD_LENGTH]
    if charset:
        return decode_text(value.encode("latin-1"), charset)
    return decode_words(decode_raw(value))


def _raw_parameter(header: str, name: str) -> tuple[str, str]:
    """The charset, if RFC 2231 gives one, and the value. The package's own getters would run any codec."""
    if name not in header.lower():
        return "", ""
    # Reading parameters takes time quadratic in the number of semicolons.
    pieces = [piece for piece in header.split(";") if piece.strip()]
    bounded = ";".join(pieces[:MAX_PARAMETERS])[:MAX_HEADER_LENGTH]
    value = _parameters(bounded).get(name, "")
    if isinstance(value, tuple):
        charset, _language, text = value
        return read_label(charset or ""), text
    return "", value


@lru_cache(maxsize=8)  # one header is asked for several parameters in a row
def _parameters(header: str) -> dict[str, Any]:
    part = email.message.Message()
    part["content-type"] = header
    try:
        return dict(reversed(part.get_params([])))  # the first of a name counts
    except (TypeError, ValueError):  # the pieces of a continued parameter are misnumbered
        return {}
