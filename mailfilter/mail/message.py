"""A message as its reader would see it."""

import re
from dataclasses import dataclass, replace

from mailfilter.mail.charsets import decode_raw, encodable
from mailfilter.mail.envelope import Envelope, envelope_of
from mailfilter.mail.headers import Fields, split_message
from mailfilter.mail.limits import MAX_BODY_BYTES, MAX_HEADER_LENGTH, MAX_HEADERS, MAX_LINKS
from mailfilter.mail.links import Link, links_in, without_wrappers
from mailfilter.mail.markup import Image, Page, read_html
from mailfilter.mail.mime import Body, Part, Text, read_body
from mailfilter.mail.references import STORE_MARK, is_made_by_store

_QUOTED_ID = re.compile(rb"^[> ]{0,8}(?:original-)?message-id:\s{0,20}(<[!-;=?-~]{1,900}>)", re.I | re.M)
_MOST_QUOTED = 3
_NO_ENVELOPE = envelope_of([])
_NO_PAGE = Page()


@dataclass(frozen=True, slots=True)
class Message:
    envelope: Envelope
    headers: tuple[tuple[str, str], ...] = ()  # lower-case name, unfolded value with its encoded words
    text: str = ""  # what a reader sees, also in an invitation or in an attached text, page or message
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


def text_message(text: str) -> Message:
    """A bare text with no headers: an SMS, a row of a table, or a command line's."""
    text = encodable(text[:MAX_BODY_BYTES])
    links = links_in(text)
    return Message(_NO_ENVELOPE, text=without_wrappers(text, links), links=tuple(links), size=len(text))


def assemble(fields: Fields, envelope: Envelope, body: Body) -> Message:
    """The last step of `read_message`, for callers that take many messages through each step together."""
    shown_pages, other_pages = _read_pages(body.texts)
    shown = _joined(shown_pages)
    passed_over = _joined(other_pages)
    links = shown.links[:MAX_LINKS]
    defects = frozenset(body.defects)
    if shown.is_cut or passed_over.is_cut:
        defects |= {"too much html"}
    if _is_delivery_report(envelope, fields):
        envelope = _with_quoted_ids(envelope, body.raw)
    return Message(
        envelope=envelope,
        headers=_readable_headers(fields[:MAX_HEADERS]),
        text=shown.text,
        hidden_text=shown.hidden_text,
        alternative_text=without_wrappers(passed_over.text, links),
        links=tuple(links),
        images=tuple(shown.images[:MAX_LINKS]),
        parts=tuple(body.parts),
        html_tags=shown.tags,
        size=len(body.raw),
        defects=defects,
    )


def _read_pages(texts: list[Text]) -> tuple[list[Page], list[Page]]:
    """Return the pages that a mail client shows, and those that it passes over."""
    html_size = 0
    for text in texts:
        if text.is_html:
            html_size += len(text.content)
    shown = []
    passed_over = []
    room_for_links = MAX_LINKS
    for text in texts:
        if text.is_html:
            page = read_html(text.content, share=len(text.content) / (html_size or 1))
        else:
            page = _read_plain(text.content, most_links=room_for_links if text.is_shown else 0)
        if text.is_shown:
            shown.append(page)
            room_for_links -= len(page.links)
        else:
            passed_over.append(page)
    return shown, passed_over


def _read_plain(content: str, most_links: int) -> Page:
    if "\r" in content:  # looking for one character is many times faster than for two
        content = content.replace("\r\n", "\n")
    content = content.strip()
    links = links_in(content, most_links) if most_links > 0 else []
    return Page(without_wrappers(content, links), links=links)


def _joined(pages: list[Page]) -> Page:
    if not pages:
        return _NO_PAGE
    if len(pages) == 1:
        return pages[0]
    links: list[Link] = []
    images: list[Image] = []
    tags: set[str] = set()
    for page in pages:
        links += page.links
        images += page.images
        tags |= page.tags
    return Page(
        text="\n".join(page.text for page in pages if page.text),
        hidden_text="\n".join(page.hidden_text for page in pages if page.hidden_text),
        links=links,
        images=images,
        tags=frozenset(tags),
        is_cut=any(page.is_cut for page in pages),
    )


def _is_delivery_report(envelope: Envelope, fields: Fields) -> bool:
    if envelope.sender.startswith(("mailer-daemon@", "postmaster@")):
        return True
    for name, value in fields:
        if value == "<>" and name == "return-path":
            return True
        if name == "content-type" and value.lower().startswith("multipart/report"):
            return True
    return False


def _with_quoted_ids(envelope: Envelope, body: bytes) -> Envelope:
    """A delivery report answers a message too, but may name it only in its body."""
    quoted_ids = [quoted.decode("latin-1") for quoted in _QUOTED_ID.findall(body)[:_MOST_QUOTED]]
    references = dict.fromkeys([*quoted_ids, *envelope.author.references])
    author = envelope.author._replace(references=tuple(references))
    return replace(envelope, author=author)


def _readable_headers(fields: Fields) -> tuple[tuple[str, str], ...]:
    """Decoded, cut to length, and without the fields that a store made."""
    values = "".join([value for _, value in fields])
    if values.isascii() and len(values) <= MAX_HEADER_LENGTH and STORE_MARK not in values:  # most mail
        return tuple(fields)
    headers = []
    for name, value in fields:
        if not is_made_by_store(name, value):
            headers.append((name, decode_raw(value[:MAX_HEADER_LENGTH])))
    return tuple(headers)
