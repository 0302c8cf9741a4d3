"""Undo a part's Content-Transfer-Encoding (RFC 2045, 6), however damaged the part is."""

import binascii
import email.message
import re
import string
from typing import cast

_BASE64_ALPHABET = f"{string.ascii_letters}{string.digits}+/=".encode()
_NOT_BASE64 = bytes(byte for byte in range(256) if byte not in _BASE64_ALPHABET)
_LIST_FOOTER = re.compile(rb"\n(?=--|__)")
_LEAST_ASCII_SHARE = 0.8  # of what is really base64


def decode_transfer(raw: bytes, encoding: str) -> bytes:
    if encoding in ("", "7bit", "8bit", "binary"):
        return raw
    if encoding == "quoted-printable":
        return binascii.a2b_qp(raw)
    if encoding == "base64":
        return _decode_base64(raw)
    part = email.message.Message()  # it knows uuencode, under several names
    part["content-transfer-encoding"] = encoding
    part.set_payload(raw)
    return cast(bytes, part.get_payload(decode=True))


def _decode_base64(raw: bytes) -> bytes:
    """The email package gives up on base64 that is cut off, padded midway or followed by a list's footer."""
    if len(raw.decode("ascii", "ignore")) < len(raw) * _LEAST_ASCII_SHARE:
        return raw  # a gateway has decoded it and left the label
    encoded, *footer = _LIST_FOOTER.split(raw, maxsplit=1)
    runs = encoded.translate(None, _NOT_BASE64).split(b"=")
    decoded = b"".join([_decode_run(run) for run in runs if run])
    return b"\n".join([decoded, *footer])


def _decode_run(run: bytes) -> bytes:
    if len(run) % 4 == 1:  # a lone last character holds less than a byte
        run = run[:-1]
    return binascii.a2b_base64(run + b"==")
