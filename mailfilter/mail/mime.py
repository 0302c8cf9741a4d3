"""Take a MIME body apart at its boundaries (RFC 2046), within the limits, and decode its text.

The email package's parser has no limits, and takes twice as long.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mailfilter.mail.attachments import Form, form_of, invitation_texts
from mailfilter.mail.charsets import decode_html, decode_raw, decode_subject, decode_text, decode_words
from mailfilter.mail.headers import Headers, Split, first_of_each, split_message
from mailfilter.mail.limits import MAX_BODY_BYTES, MAX_BODY_LINES, MAX_DEPTH, MAX_FIELD_LENGTH, MAX_PARTS
from mailfilter.mail.parameters import read_content_type, read_label, read_parameter
from mailfilter.mail.transfer import decode_transfer

_DASHED_LINE = re.compile(rb"\n--(.*)")
_PART_HEADERS = re.compile(rb"(?:(?:From |[!-9;-~]*+:|[\t ]).*+\n?)*+")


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
    if len(raw) > MAX_BODY_LINES and raw.count(b"\n") > MAX_BODY_LINES:
        lines = raw.split(b"\n", MAX_BODY_LINES)
        raw = b"\n".join(lines[:MAX_BODY_LINES])
    body = Body(raw.rstrip())  # an mbox and some servers add an empty line
    body.texts = _read_message(message, body.raw, body, depth=0)
    return body


def _read_message(message: Split, raw: bytes, body: Body, depth: int) -> list[Text]:
    """The texts of a message, or of an attached one. `raw` is as much of its body as is to be read."""
    texts = _read_part(first_of_each(message.fields), raw, body, depth, is_top=True)
    if not message.stray:
        return texts
    body.defects.add("stray header line")
    return [Text(decode_raw(message.stray), is_html=False), *texts]


def _read_part(headers: Headers, raw: bytes, body: Body, depth: int, *, is_top: bool = False) -> list[Text]:
    """Note the part in `body`, and return its texts in order."""
    if len(body.parts) >= MAX_PARTS or depth > MAX_DEPTH:
        body.defects.add("too many parts")
        return []
    media_type, charset, filename, boundary = read_content_type(headers.get("content-type", ""))
    if "content-disposition" in headers:
        filename = read_parameter(headers["content-disposition"], "filename") or filename
    filename = filename.strip()
    children = _split_at(boundary, raw) if boundary else []
    encoding = "" if children and is_top else read_label(headers.get("content-transfer-encoding", ""))
    body.parts.append(Part(media_type, filename[-MAX_FIELD_LENGTH:], charset, encoding))
    if children:
        return _read_children(media_type, children, body, depth + 1)
    if media_type.startswith("multipart/"):
        body.defects.add("no boundary")
    content = decode_transfer(raw, encoding)
    form = form_of(media_type, filename, content, is_file=bool(filename) or _is_attached(headers))
    if form is None:
        return []
    if form == "message":
        return _read_attached_message(content, body, depth + 1)
    return _read_text(form, content, charset, body)


def _read_attached_message(content: bytes, body: Body, depth: int) -> list[Text]:
    message = split_message(content)
    subject = first_of_each(message.fields).get("subject", "")[: 4 * MAX_FIELD_LENGTH]
    heading = Text(decode_words(decode_subject(subject)), is_html=False)
    return [heading, *_read_message(message, message.body, body, depth)]


def _read_text(form: Form, content: bytes, charset: str, body: Body) -> list[Text]:
    is_page = form == "page"
    text = decode_html(content, charset) if is_page else decode_text(content, charset)
    if text.find("\ufffd", 0, -1) >= 0:  # the last character may have been cut in two
        body.defects.add("wrong charset")
    if form == "calendar":
        return [Text(shown, is_html, is_invitation=True) for shown, is_html in invitation_texts(text)]
    return [Text(text, is_page)]


def _split_at(boundary: str, raw: bytes) -> list[bytes]:
    """What lies between the boundary lines. Without a closing one, the last part runs to the end."""
    raw = b"\n" + raw
    opening = boundary.encode("latin-1")
    closing = opening + b"--"
    children: list[bytes] = []
    start = None  # of the part that is open
    for line in _DASHED_LINE.finditer(raw):
        name = line[1].rstrip(b" \t")
        if name not in (opening, closing):
            continue
        if start is not None and start <= line.start():
            children.append(raw[start : line.start()])
        if name == closing or len(children) >= MAX_PARTS:
            return children
        start = line.end() + 1
    if start is not None:
        children.append(raw[start:])
    return children


def _read_children(media_type: str, children: list[bytes], body: Body, depth: int) -> list[Text]:
    alternatives = []
    inline: list[Text] = []
    attached: list[Text] = []
    for child in children:
        headers, content = _split_part(child)
        if media_type == "multipart/digest":
            headers.setdefault("content-type", "message/rfc822")
        texts = _read_part(headers, content, body, depth)
        if media_type == "multipart/alternative":
            alternatives.append(texts)
        elif _is_attached(headers):
            attached += texts
        else:
            inline += texts
    if alternatives:
        return _choose_among(alternatives)
    # The body comes first, as in a mail client, so that an attachment cannot crowd it out.
    return inline + attached


def _split_part(part: bytes) -> tuple[dict[str, str], bytes]:
    """Its headers and its content, which starts at the first line that is no header."""
    content = _PART_HEADERS.sub(b"", part, count=1)
    head = part.removesuffix(content)
    return first_of_each(split_message(head).fields), content.removeprefix(b"\n")


def _is_attached(headers: Headers) -> bool:
    disposition = headers.get("content-disposition", "").partition(";")[0]
    return disposition.strip().lower() == "attachment"


def _choose_among(alternatives: list[list[Text]]) -> list[Text]:
    """All their texts, with those marked that a mail client passes over."""
    invitations = []
    letters = []
    for texts in alternatives:
        invitations += [text for text in texts if text.is_invitation]
        letter = [text for text in texts if not text.is_invitation]
        if any(text.content.strip() for text in letter):
            letters.append(letter)
    if not letters:
        return invitations
    shown = _shown_alternative(letters)
    marked = []
    for letter in letters:
        if letter is shown:
            marked += letter
        else:
            marked += [Text(text.content, text.is_html, is_shown=False) for text in letter]
    return marked + invitations


def _shown_alternative(letters: list[list[Text]]) -> list[Text]:
    """Mail clients show the last HTML alternative, or else the first plain one (RFC 2046, 5.1.4)."""
    for letter in reversed(letters):
        if any(text.is_html for text in letter):
            return letter
    return letters[0]
