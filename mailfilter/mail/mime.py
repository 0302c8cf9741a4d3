"""Take a MIME body apart with the email package, within the limits, and decode its text."""

import binascii
import email.message
import re
import string
from dataclasses import dataclass, field
from email.feedparser import FeedParser
from typing import Any, NamedTuple, cast

from mailfilter.mail.attachments import form_of, invitation_texts
from mailfilter.mail.charsets import decode_html, decode_raw, decode_subject, decode_text, decode_words
from mailfilter.mail.headers import Split, split_message
from mailfilter.mail.limits import MAX_DEPTH, MAX_FIELD_LENGTH, MAX_PARAMETERS, MAX_PARTS

_MIME_HEADERS = ("content-type", "content-transfer-encoding", "content-disposition")
_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,30}/[a-z0-9.+_-]{1,100}")
_ONE_PARAMETER = re.compile(r'[\w/.+-]+;\s*([a-zA-Z]+)=(?:"([\w =.+/-]+)"|([\w=.+/-]+))', re.ASCII)
_LABEL = re.compile(r"[a-z0-9._:-]{1,40}")
_NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
_JOINT = "\u0100"  # stands for a line break while parsing: no byte is read as this character
_LIST_FOOTER = re.compile(rb"\n(?=--|__)")


class Part(NamedTuple):
    content_type: str
    filename: str
    charset: str  # as declared
    encoding: str  # the transfer encoding
    size: int  # as sent; 0 for a multipart


class Text(NamedTuple):
    content: str
    is_html: bool
    is_shown: bool = True  # False for the alternative that a mail client passes over
    is_invitation: bool = False  # shown beside whichever alternative is


@dataclass(slots=True)
class Body:
    parts: list[Part] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    defects: set[str] = field(default_factory=set)
    parsed: int = 0  # parts that the parser has begun


class _LimitError(Exception):
    """Stops the parser. The parts that it has finished are still read."""


class _Entity(email.message.Message):
    """A part as the parser builds it. Every string holds one character for each byte."""

    def __init__(self, body: Body, depth: int) -> None:
        super().__init__()
        self.depth = depth
        self._parameters: dict[str, dict[str, Any]] = {}
        self.mime_headers: dict[str, str] = {}  # the stock class searches a list, again and again
        self._body = body
        self._type = ""  # the parser asks for it again and again

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        _count_part(self._body, payload.depth)
        super().attach(payload)

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        self._payload = payload.replace(_JOINT, "\n")

    def set_raw(self, name: str, value: str) -> None:
        if (name := name.lower()) not in _MIME_HEADERS or name in self.mime_headers:
            return
        # Reading parameters takes time quadratic in the number of semicolons.
        pieces = [piece for piece in value.replace("\n", "").split(";") if piece.strip()]
        self.mime_headers[name] = ";".join(pieces[:MAX_PARAMETERS]).strip()
        super().set_raw(name, self.mime_headers[name])
        if name == "content-type":
            found = _MEDIA_TYPE.match(super().get_content_type())
            self._type = found[0] if found else "text/plain"

    def get(self, name: str, failobj: Any = None) -> Any:
        return self.mime_headers.get(name, failobj)

    def declared_type(self) -> str:
        return self._type or self.get_default_type()

    def get_content_type(self) -> str:
        # Told the truth, the parser would open an attached message without undoing its transfer encoding.
        kind = self.declared_type()
        return "application/octet-stream" if kind.startswith("message/") else kind

    def get_boundary(self, failobj: Any = None) -> Any:
        value = self._raw_parameter("boundary", "content-type")[1].rstrip()
        return value if 0 < len(value) <= MAX_FIELD_LENGTH else failobj

    def parameter(self, name: str, header: str = "content-type") -> str:
        charset, value = self._raw_parameter(name, header)
        if not (value := value[: 4 * MAX_FIELD_LENGTH]):
            return ""
        return decode_text(value.encode("latin-1"), charset) if charset else decode_words(decode_raw(value))

    def _raw_parameter(self, name: str, header: str) -> tuple[str, str]:
        """The charset, if RFC 2231 gives one, and the value. The stock getters would run any codec."""
        if name not in (written := self.get(header, "")).lower():
            return "", ""
        if simple := _ONE_PARAMETER.fullmatch(written):
            return "", simple[2] or simple[3] if simple[1].lower() == name else ""
        if header not in self._parameters:
            try:
                self._parameters[header] = dict(reversed(self.get_params([], header)))
            except (TypeError, ValueError):  # the pieces of a continued parameter are misnumbered
                self._parameters[header] = {}
        value = self._parameters[header].get(name, "")
        return (_label(value[0] or ""), value[2]) if isinstance(value, tuple) else ("", value)


def read_body(message: Split) -> Body:
    body = Body()
    body.texts = _read_message(message, body, depth=0)
    return body


def _count_part(body: Body, depth: int) -> None:
    body.parsed += 1
    if body.parsed >= MAX_PARTS or depth > MAX_DEPTH:
        raise _LimitError


def _parse(message: Split, body: Body, depth: int) -> _Entity:
    root = _Entity(body, depth)
    for name, value in message.fields:
        if name in _MIME_HEADERS:
            root.set_raw(name, value)
    content = message.body.decode("latin-1")
    if root.get_content_maintype() != "multipart":
        root.set_payload(content)  # the parser would only walk through the lines
        return root
    begun: list[_Entity] = []

    def begin() -> _Entity:
        begun.append(_Entity(body, depth))
        return begun[-1]

    parser = FeedParser(begin)
    try:
        parser.feed(f"Content-Type: {root['content-type']}\n\n{_with_long_lines(content)}")
        parser.close()
    except _LimitError:
        body.defects.add("too many parts")
    if begun[0].is_multipart():
        return begun[0]
    root.set_payload(content)
    return root


def _with_long_lines(content: str) -> str:
    """The parser's time goes by lines, and only boundaries and the headers under them matter to it."""
    pieces = [piece.partition("\n\n") for piece in content.split("\n--")]
    return "\n--".join([head + gap + rest.replace("\n", _JOINT) for head, gap, rest in pieces])


def _read_message(message: Split, body: Body, depth: int) -> list[Text]:
    texts = _read_entity(_parse(message, body, depth), body)
    if not message.stray:
        return texts
    body.defects.add("stray header line")
    return [Text(decode_raw(message.stray), is_html=False), *texts]


def _read_entity(entity: _Entity, body: Body) -> list[Text]:
    """Note the part in `body`, and return its texts in order."""
    kind = entity.declared_type()
    charset = _label(entity.parameter("charset"))
    encoding = _label(entity.get("content-transfer-encoding", ""))
    filename = entity.parameter("filename", "content-disposition") or entity.parameter("name")
    payload = entity.get_payload() or ""
    size = len(payload) if isinstance(payload, str) else 0
    body.parts.append(Part(kind, filename.strip()[-MAX_FIELD_LENGTH:], charset, encoding, size))
    if isinstance(payload, list):
        children = [(child, _read_entity(child, body)) for child in cast(list[_Entity], payload)]
        if kind == "multipart/alternative":
            return _choose([texts for _, texts in children])
        # The body comes first, as in a mail client, so that an attachment cannot crowd it out.
        children.sort(key=lambda child: child[0].get_content_disposition() == "attachment")
        return [text for _, texts in children for text in texts]
    if kind.startswith("multipart/"):
        body.defects.add("no boundary")
    content = _content(entity, encoding)
    is_file = bool(filename) or entity.get_content_disposition() == "attachment"
    form = form_of(kind, filename.strip(), content, is_file=is_file)
    if form == "message":
        return _read_attached(content, body, entity.depth + 1)
    if form is None:
        return []
    text = decode_html(content, charset) if form == "page" else decode_text(content, charset)
    if "\ufffd" in text[:-1]:  # the last character may have been cut in two
        body.defects.add("wrong charset")
    if form == "calendar":
        return [Text(each, is_html, is_invitation=True) for each, is_html in invitation_texts(text)]
    return [Text(text, is_html=form == "page")]


def _read_attached(raw: bytes, body: Body, depth: int) -> list[Text]:
    try:
        _count_part(body, depth)
    except _LimitError:
        body.defects.add("too many parts")
        return []
    message = split_message(raw)
    subject = next((value for name, value in message.fields if name == "subject"), "")
    heading = Text(decode_words(decode_subject(subject[: 4 * MAX_FIELD_LENGTH])), is_html=False)
    return [heading, *_read_message(message, body, depth)]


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


def _content(entity: _Entity, encoding: str) -> bytes:
    if encoding in ("", "7bit", "8bit", "binary"):
        return cast(str, entity.get_payload() or "").encode("latin-1")
    if encoding != "base64":
        entity.mime_headers["content-transfer-encoding"] = encoding
        return cast(bytes, entity.get_payload(decode=True) or b"")
    # The email package gives up on base64 that is cut off, padded midway or followed by a list's footer.
    content = cast(str, entity.get_payload() or "").encode("latin-1")
    if len(content.decode("ascii", "ignore")) < len(content) * 0.8:
        return content  # a gateway has decoded it and left the label
    encoded, *footer = _LIST_FOOTER.split(content, maxsplit=1)
    runs = encoded.translate(None, _NOT_BASE64).split(b"=")
    decoded = [binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs if run]
    return b"\n".join([b"".join(decoded), *footer])


def _label(value: str) -> str:
    return found[0] if value and (found := _LABEL.search(value.lower())) else ""
