"""A message as its reader would see it."""

import re
from dataclasses import dataclass, replace
from operator import itemgetter

from mailfilter.mail.charsets import decode_raw, encodable
from mailfilter.mail.envelope import Envelope, envelope_of
from mailfilter.mail.headers import Fields, split_message
from mailfilter.mail.limits import MAX_BODY_BYTES, MAX_HEADER_LENGTH, MAX_HEADERS, MAX_LINKS
from mailfilter.mail.links import Link, links_in, without_wrappers
from mailfilter.mail.markup import Image, Page, read_html
from mailfilter.mail.mime import Body, Part, read_body
from mailfilter.mail.references import without_store_ids

_QUOTED_ID = re.compile(rb"^[> ]{0,8}(?:original-)?message-id:\s{0,20}(<[!-;=?-~]{1,900}>)", re.I | re.M)
_MOST_QUOTED = 3
_NO_ENVELOPE = envelope_of([])


@dataclass(frozen=True, slots=True)
class Message:
    envelope: Envelope
    headers: tuple[tuple[str, str], ...] = ()  # lower-case name, unfolded value with its encoded words
    text: str = ""
    hidden_text: str = ""  # in the HTML, but styled so that nobody sees it
    alternative_text: str = ""  # of the alternatives that a mail client passes over
    links: tuple[Link, ...] = ()
    images: tuple[Image, ...] = ()
    parts: tuple[Part, ...] = ()  # in order, containers included
    html_tags: frozenset[str] = frozenset()
    size: int = 0  # of the body that was read
    defects: frozenset[str] = frozenset()


def read_message(raw: bytes) -> Message:
    """Read any bytes at all, within the limits."""
    split = split_message(raw)
    return assemble(split.fields, envelope_of(split.fields), read_body(split))


def assemble(fields: Fields, envelope: Envelope, body: Body) -> Message:
    html_size = sum(len(text.content) for text in body.texts if text.is_html)
    shown: list[Page] = []
    passed_over: list[Page] = []
    for text in body.texts:
        if text.is_html:
            page = read_html(text.content, share=len(text.content) / (html_size or 1))
        else:
            plain = text.content.replace("\r\n", "\n").strip()
            room = MAX_LINKS - sum(len(page.links) for page in shown)
            links = links_in(plain, room) if text.is_shown and room > 0 else []
            page = Page(without_wrappers(plain, links), links=links)
        (shown if text.is_shown else passed_over).append(page)
        if page.is_cut:
            body.defects.add("too much html")
    links = [link for page in shown for link in page.links][:MAX_LINKS]
    alternative_text = "\n".join([page.text for page in passed_over if page.text])
    return Message(
        envelope=_with_bounced(envelope, fields, body.raw),
        headers=_decoded(without_store_ids(fields[:MAX_HEADERS])),
        text="\n".join([page.text for page in shown if page.text]),
        hidden_text="\n".join([page.hidden_text for page in shown if page.hidden_text]),
        alternative_text=without_wrappers(alternative_text, links),
        links=tuple(links),
        images=tuple([image for page in shown for image in page.images][:MAX_LINKS]),
        parts=tuple(body.parts),
        html_tags=frozenset([tag for page in shown for tag in page.tags]),
        size=len(body.raw),
        defects=frozenset(body.defects),
    )


def _with_bounced(envelope: Envelope, fields: Fields, body: bytes) -> Envelope:
    """A delivery report answers a message too, but may name it only in its body."""
    is_report = envelope.sender.startswith(("mailer-daemon@", "postmaster@")) or any(
        value == "<>" if name == "return-path" else value.lower().startswith("multipart/report")
        for name, value in fields
        if name in ("return-path", "content-type")
    )
    if not is_report:
        return envelope
    quoted = [found.decode("latin-1") for found in _QUOTED_ID.findall(body)[:_MOST_QUOTED]]
    references = tuple(dict.fromkeys([*quoted, *envelope.author.references]))
    return replace(envelope, author=envelope.author._replace(references=references))


def _decoded(fields: Fields) -> tuple[tuple[str, str], ...]:
    values = "".join(map(itemgetter(1), fields))
    if values.isascii() and len(values) <= MAX_HEADER_LENGTH:
        return tuple(fields)
    return tuple([(name, decode_raw(value[:MAX_HEADER_LENGTH])) for name, value in fields])


def text_message(text: str) -> Message:
    """A bare text with no headers: an SMS, a row of a table, or a command line's."""
    text = encodable(text[:MAX_BODY_BYTES])
    links = links_in(text)
    return Message(_NO_ENVELOPE, text=without_wrappers(text, links), links=tuple(links), size=len(text))
