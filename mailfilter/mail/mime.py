"""Take a MIME body apart at its boundaries (RFC 2046), within the limits, and decode its text.

The email package reads parameters and transfer encodings. Its parser has no limits, and takes twice as long.
"""

import binascii
import email.message
import re
import string
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, cast

from mailfilter.mail.attachments import form_of, invitation_texts
from mailfilter.mail.charsets import decode_html, decode_raw, decode_subject, decode_text, decode_words
from mailfilter.mail.headers import Headers, Split, split_message
from mailfilter.mail.limits import (
    MAX_BODY_BYTES,
    MAX_BODY_LINES,
    MAX_DEPTH,
    MAX_FIELD_LENGTH,
    MAX_HEADER_LENGTH,
    MAX_PARAMETERS,
    MAX_PARTS,
)

_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,30}/[a-z0-9.+_-]{1,100}")
_LABEL = re.compile(r"[a-z0-9._:-]{1,40}")
_DASHED_LINE = re.compile(rb"\n--(.*)")
_PART_HEADERS = re.compile(rb"(?:(?:From |[!-9;-~]*+:|[\t ]).*+\n?)*+")
_NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
_LIST_FOOTER = re.compile(rb"\n(?=--|__)")


class Part(NamedTuple):
    content_type: str
    filename: str
    charset: str  # as declared
    encoding: str  # the transfer encoding


class Text(NamedTuple):
    content: str
    is_html: bool
    is_shown: bool = True  # False for the alternative that a mail client passes over
    is_invitation: bool = False  # shown beside whichever alternative is


@dataclass(slots=True)
class Body:
    raw: bytes  # as much as was read
    parts: list[Part] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    defects: set[str] = field(default_factory=set)


def read_body(message: Split) -> Body:
    raw = message.body[:MAX_BODY_BYTES].replace(b"\r", b"\n")
    if raw.count(b"\n") > MAX_BODY_LINES:
        raw = b"\n".join(raw.split(b"\n", MAX_BODY_LINES)[:-1])
    body = Body(raw.rstrip())  # an mbox and some servers add an empty line
    body.texts = _read_message(Split(message.fields, message.stray, body.raw), body, depth=0)
    return body


def _read_message(message: Split, body: Body, depth: int) -> list[Text]:
    texts = _read_part(dict(reversed(message.fields)), message.body, body, depth, is_top=True)
    if not message.stray:
        return texts
    body.defects.add("stray header line")
    return [Text(decode_raw(message.stray), is_html=False), *texts]


def _read_part(headers: Headers, raw: bytes, body: Body, depth: int, *, is_top: bool = False) -> list[Text]:
    """Note the part in `body`, and return its texts in order."""
    if len(body.parts) >= MAX_PARTS or depth > MAX_DEPTH:
        body.defects.add("too many parts")
        return []
    declared, disposition = headers.get("content-type", ""), headers.get("content-disposition", "")
    kind = found[0] if (found := _MEDIA_TYPE.match(declared.lower())) else "text/plain"
    charset = _label(_parameter(declared, "charset"))
    filename = (_parameter(disposition, "filename") or _parameter(declared, "name")).strip()
    is_multipart = kind.startswith("multipart/")
    children = _children(raw, _raw_parameter(declared, "boundary")[1].rstrip()) if is_multipart else []
    encoding = "" if children and is_top else _label(headers.get("content-transfer-encoding"))
    body.parts.append(Part(kind, filename[-MAX_FIELD_LENGTH:], charset, encoding))
    if children:
        return _read_children(kind, children, body, depth + 1)
    if is_multipart:
        body.defects.add("no boundary")
    content = _decoded(raw, encoding)
    form = form_of(kind, filename, content, is_file=bool(filename) or _is_attached(headers))
    if form is None:
        return []
    if form == "message":
        message = split_message(content)
        subject = dict(reversed(message.fields)).get("subject", "")[: 4 * MAX_FIELD_LENGTH]
        heading = Text(decode_words(decode_subject(subject)), is_html=False)
        return [heading, *_read_message(message, body, depth + 1)]
    text = decode_html(content, charset) if form == "page" else decode_text(content, charset)
    if "\ufffd" in text[:-1]:  # the last character may have been cut in two
        body.defects.add("wrong charset")
    if form == "calendar":
        return [Text(each, is_html, is_invitation=True) for each, is_html in invitation_texts(text)]
    return [Text(text, is_html=form == "page")]


def _children(raw: bytes, boundary: str) -> list[bytes]:
    """What lies between the boundary lines. Without a closing one, the last part runs to the end."""
    raw, opening, start, children = b"\n" + raw, boundary.encode("latin-1"), 0, []
    for line in _DASHED_LINE.finditer(raw) if boundary else ():
        if (name := line[1].rstrip(b" \t")) in (opening, opening + b"--"):
            children += [raw[start : line.start()]] if 0 < start <= line.start() else []
            if name != opening or len(children) >= MAX_PARTS:
                return children
            start = line.end() + 1
    return [*children, raw[start:]] if start else []


def _read_children(kind: str, children: list[bytes], body: Body, depth: int) -> list[Text]:
    read = []
    for child in children:
        content = _PART_HEADERS.sub(b"", child, count=1)
        headers = {"content-type": "message/rfc822"} if kind == "multipart/digest" else {}
        headers.update(reversed(split_message(child.removesuffix(content)).fields))
        read.append((_is_attached(headers), _read_part(headers, content.removeprefix(b"\n"), body, depth)))
    if kind == "multipart/alternative":
        return _choose([texts for _, texts in read])
    # The body comes first, as in a mail client, so that an attachment cannot crowd it out.
    return [text for _, texts in sorted(read, key=itemgetter(0)) for text in texts]


def _is_attached(headers: Headers) -> bool:
    return headers.get("content-disposition", "").partition(";")[0].strip().lower() == "attachment"


def _choose(alternatives: list[list[Text]]) -> list[Text]:
    """Mail clients show the last HTML alternative, or else the first plain one (RFC 2046, 5.1.4)."""
    invitations = [text for texts in alternatives for text in texts if text.is_invitation]
    letters = [[text for text in texts if not text.is_invitation] for texts in alternatives]
    filled = [texts for texts in letters if any(text.content.strip() for text in texts)]
    shown = next((texts for texts in reversed(filled) if any(text.is_html for text in texts)), None)
    return [
        text if texts is (shown or filled[0]) else Text(text.content, text.is_html, is_shown=False)
        for texts in filled
        for text in texts
    ] + invitations


def _parameter(header: str, name: str) -> str:
    charset, value = _raw_parameter(header, name)
    value = value[: 4 * MAX_FIELD_LENGTH]
    return decode_text(value.encode("latin-1"), charset) if charset else decode_words(decode_raw(value))


def _raw_parameter(header: str, name: str) -> tuple[str, str]:
    """The charset, if RFC 2231 gives one, and the value. The package's own getters would run any codec."""
    # Reading parameters takes time quadratic in the number of semicolons.
    pieces = filter(str.strip, header.split(";")) if name in header.lower() else ()
    value = _parameters(";".join(islice(pieces, MAX_PARAMETERS))[:MAX_HEADER_LENGTH]).get(name, "")
    return (_label(value[0]), value[2]) if isinstance(value, tuple) else ("", value)


@lru_cache(maxsize=64)
def _parameters(header: str) -> dict[str, Any]:
    part = email.message.Message()
    part["content-type"] = header
    try:
        return dict(reversed(part.get_params([])))
    except (TypeError, ValueError):  # the pieces of a continued parameter are misnumbered
        return {}


def _decoded(raw: bytes, encoding: str) -> bytes:
    if encoding in ("", "7bit", "8bit", "binary"):
        return raw
    if encoding != "base64":
        part = email.message.Message()
        part["content-transfer-encoding"] = encoding
        part.set_payload(raw)
        return cast(bytes, part.get_payload(decode=True))
    # The email package gives up on base64 that is cut off, padded midway or followed by a list's footer.
    if len(raw.decode("ascii", "ignore")) < len(raw) * 0.8:
        return raw  # a gateway has decoded it and left the label
    encoded, *footer = _LIST_FOOTER.split(raw, maxsplit=1)
    runs = encoded.translate(None, _NOT_BASE64).split(b"=")
    decoded = [binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs if run]
    return b"\n".join([b"".join(decoded), *footer])


def _label(value: str | None) -> str:
    return found[0] if value and (found := _LABEL.search(value.lower())) else ""
