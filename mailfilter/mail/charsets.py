"""Turn the bytes of a body or a header into text.

A message's identity is hashed from what `decode_raw` and `decode_words` give, so they must never change.
"""

import re
from email.errors import HeaderParseError
from email.header import decode_header

from w3lib.encoding import html_encoding, html_to_unicode

# Seven-bit charsets that mail uses and that the web's Encoding Standard leaves out.
_MAIL_ONLY = frozenset({"utf-7", "unicode-1-1-utf-7", "hz-gb-2312", "iso-2022-kr"})
_LIKE_ASCII = frozenset({"", "us-ascii", "utf-8", "iso-8859-1", "windows-1252"})
_ENCODED_WORDS = re.compile(r"(?:=\?[\w.:*-]{1,50}\?[BbQq]\?[ !->@-~]*+\?=(?:\s+(?==\?))?)+", re.ASCII)
_Q_WORD = re.compile(r"=\?[^?]{1,50}\?[Qq]\?[^?]*+\?=")
_EIGHT_BIT = re.compile(r"[\x80-\xff]")


def decode_html(data: bytes, charset: str = "") -> str:
    """Read as a browser would: gb2312 as GBK, latin-1 as cp1252, a missing or unknown label by the bytes."""
    if charset in _MAIL_ONLY:
        return encodable(data.decode(charset, "replace"))
    _, text = html_to_unicode(_declared(charset), data)
    return text


def decode_text(data: bytes, charset: str = "") -> str:
    """The same for plain text, where a `<meta charset>` is only words."""
    if charset in _LIKE_ASCII and data.isascii():  # most mail, and ten times faster
        return data.decode()
    if b"<" in data and charset not in _MAIL_ONLY:
        charset = html_encoding(_declared(charset), data.replace(b"<", b" "))
    return decode_html(data, charset)


def decode_subject(value: str) -> str:
    """Like `decode_raw`, but free to change, as it is no part of a message's identity."""
    if "\x1b$" in value:  # Japanese mailers write ISO-2022-JP without saying so
        return decode_text(_without_idle_escapes(value.encode("latin-1")), "iso-2022-jp")
    if value.isascii() or "=?" in value:
        return decode_raw(value)
    return decode_text(value.encode("latin-1"))


def decode_raw(value: str) -> str:
    """Decode the 8-bit bytes of a header, which `value` holds one to a character."""
    if value.isascii():
        return value
    escaped = _Q_WORD.sub(_escape_eight_bit, value)
    return decode_html(escaped.encode("latin-1"))


def decode_words(value: str) -> str:
    """Decode RFC 2047 encoded words, wherever they stand."""
    return _ENCODED_WORDS.sub(_decode_run, value) if "=?" in value else value


def encodable(text: str) -> str:
    """Replace lone surrogates, which cannot be hashed, stored or printed."""
    return text.encode(errors="replace").decode()


def _declared(charset: str) -> str | None:
    """As a Content-Type's parameter. us-ascii is what software writes when nobody told it the charset."""
    return None if charset in ("", "us-ascii") else f"charset={charset}"


def _escape_eight_bit(word: re.Match[str]) -> str:
    """Bytes inside an encoded word are in that word's charset: escape them, as the sender should have."""
    return _EIGHT_BIT.sub(lambda byte: f"={ord(byte[0]):X}", word[0])


def _without_idle_escapes(data: bytes) -> bytes:
    """Joined pieces of ISO-2022-JP have two escapes in a row, which a browser takes for an error."""
    return data.replace(b"\x1b(B\x1b", b"\x1b")


def _decode_run(run: re.Match[str]) -> str:
    """Decode adjacent encoded words together, since a character may be split between two."""
    try:
        pieces = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    texts = []
    for data, label in pieces:
        if label:
            charset, _, _language = label.partition("*")  # RFC 2231
            texts.append(decode_html(_without_idle_escapes(data), charset))
    return "".join(texts)
