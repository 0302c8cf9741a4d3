"""Read HTML as a mail client shows it: the visible text apart from the hidden, the links, the images."""

import re
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from mailfilter.mail.defuse import RENAMED_PREFIX, rename_formatting, within_limits
from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_LINKS
from mailfilter.mail.links import Link, host_of, link_to, links_in, without_wrappers
from mailfilter.mail.memo import memoized
from mailfilter.mail.styles import (
    STYLING_ATTRIBUTES,
    Attributes,
    Look,
    Rules,
    look_of,
    page_look,
    read_rules,
    styling_key,
)

_NOT_TEXT = frozenset({"script", "style", "title", "template", "iframe", "noembed", "noframes"})
_BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details div dl dt fieldset figcaption "
    "figure footer form header hr img h1 h2 h3 h4 h5 h6 li main nav ol option p pre section summary table td "
    "textarea th tr ul".split()
)
_URL_ATTRIBUTES = {
    "a": "href",
    "area": "href",
    "base": "href",
    "form": "action",
    "iframe": "src",
    "img": "src",
}
_LONGEST_TAG = 20
_BLOCK_EDGE = "\0"  # the parser lets no NUL through
_BLANKS = re.compile(r"[ \t\n\r\f]+")
_WIDE_GAP = re.compile(r"  (?<=\S \S  ) ?\w \w \w\b")
_ODD_SPACES = "\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f"
_AFTER_ODD_SPACE = r"(?<!\s\s\s\s)\s{0,3}\w\s\w\s\w\b"
_TINY = frozenset({"0", "1", "2", "0px", "1px", "2px"})

_Pieces = list[str]  # of a text that is being collected


class Image(NamedTuple):
    host: str  # "" if the image is in the message
    text: str  # its alt text
    is_tiny: bool  # a tracking pixel or a spacer


@dataclass(slots=True)
class Page:
    text: str = ""
    hidden_text: str = ""
    links: list[Link] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    tags: frozenset[str] = frozenset()
    is_cut: bool = False


def read_html(html: str, share: float = 1) -> Page:
    """`share` is this part's fraction of the limits, which hold for a whole message."""
    most_links = ceil(MAX_LINKS * share)
    bounded = within_limits(html, share)
    tree = LexborHTMLParser(rename_formatting(bounded), options=LexborDocumentOptions.WO_EVENTS)
    walk = _Walk(_screen_rules(tree), most_links)
    walk.run(tree.root)
    text = _tidy(walk.visible)
    links = [link_to(url, "".join(label)) for url, label in walk.anchors]
    labels = {link.text for link in links}
    for written_out in links_in(text, most_links - len(links)):
        if written_out.url not in labels:
            links.append(written_out)
    return Page(
        text=without_wrappers(text, links),
        hidden_text=_tidy(walk.hidden),
        links=links,
        images=walk.images,
        tags=frozenset([tag[:_LONGEST_TAG] for tag in walk.tags]),
        is_cut=len(bounded) < len(html),
    )


def _screen_rules(tree: LexborHTMLParser) -> Rules:
    sheets = [sheet.text() for sheet in tree.tags("style") if sheet.attributes.get("media") != "print"]
    return read_rules(" ".join(sheets)) if sheets else {}


def _tidy(pieces: _Pieces) -> str:
    """One line for each block, with single spaces."""
    if not pieces:
        return ""
    text = _collapse_blanks("".join(pieces))
    lines = [block.strip() for block in text.split(_BLOCK_EDGE)]
    return "\n".join(filter(None, lines))


def _collapse_blanks(text: str) -> str:
    if _has_spaced_letters(text):
        return _BLANKS.sub(_one_or_two_spaces, text)
    return " ".join(text.split())


def _has_spaced_letters(text: str) -> bool:
    """Where letters are spaced out, only the kind or the width of a gap tells where a word ends."""
    if _WIDE_GAP.search(text):
        return True
    if text.isascii():
        return False
    # One search for each space that occurs is much faster than one for any of them.
    return any(space in text and re.search(space + _AFTER_ODD_SPACE, text) for space in _ODD_SPACES)


def _one_or_two_spaces(blanks: re.Match[str]) -> str:
    return " " if len(blanks[0]) == 1 else "  "


@memoized(most_entries=256, longest_key=_LONGEST_TAG)
def _kind_of(parsed_tag: str) -> tuple[str, bool, bool] | None:
    """The tag as it was written, whether it is a block, and whether it holds text. None for a comment."""
    if parsed_tag.startswith("-"):
        return None
    tag = parsed_tag.removeprefix(RENAMED_PREFIX)
    return tag, tag in _BLOCKS, tag not in _NOT_TEXT


class _Scope:
    """All elements of a page that have the same look."""

    __slots__ = ("inner", "is_displayed", "is_hidden", "look")

    def __init__(self, look: Look) -> None:
        self.look = look
        self.is_displayed = not look.is_removed
        self.is_hidden = look.hides_text()
        self.inner: dict[object, _Scope] = {}  # by a child's tag and styling attributes


class _Walk:
    """Collects a page's text, links and images in one pass over its nodes."""

    def __init__(self, rules: Rules, most_links: int) -> None:
        self.visible: _Pieces = []
        self.hidden: _Pieces = []
        self.anchors: list[tuple[str, _Pieces]] = []  # each link's URL and label
        self.images: list[Image] = []
        self.tags: set[str] = set()
        self._rules = rules
        self._most_links = most_links
        self._scopes: dict[Look, _Scope] = {}

    def run(self, node: LexborNode | None) -> None:
        """A loop with its own stack, since HTML can nest deeper than Python may recurse.

        It is the hottest loop in reading mail, so the common cases are written out in it.
        """
        visible = self.visible
        tags = self.tags
        has_rules = bool(self._rules)
        scope = self._scope_for(page_look(self._rules))
        label: _Pieces | None = None  # of the link that we are in
        # For each open element: its next sibling, the scope and label around it, and whether it is a block.
        stack: list[tuple[LexborNode | None, _Scope, _Pieces | None, bool]] = []
        while True:
            while node is None:
                if not stack:
                    self._release_scopes()
                    return
                node, scope, label, ends_block = stack.pop()
                if ends_block:
                    visible.append(_BLOCK_EDGE)

            text = node.text_content
            if text is not None:
                if scope.is_hidden:
                    self._add_hidden(text)
                else:
                    visible.append(text)
                    if label is not None:
                        label.append(text)
                node = node.next
                continue

            kind = _kind_of(node.tag or "-")
            if kind is None:
                node = node.next
                continue

            tag, is_block, holds_text = kind
            tags.add(tag)
            outer_scope = scope
            outer_label = label
            attributes = node.attributes
            if attributes and not STYLING_ATTRIBUTES.isdisjoint(attributes):
                scope = self._styled_scope(scope, tag, attributes)
            elif has_rules or (attributes and tag == "a"):
                scope = scope.inner.get(tag) or self._new_inner_scope(scope, tag, tag, attributes)
            if tag in _URL_ATTRIBUTES and (attributes or has_rules):
                label = self._note_url(tag, attributes, label)
            is_block = is_block and scope.is_displayed
            if is_block:
                visible.append(_BLOCK_EDGE)
                if label is not None:
                    label.append(" ")
            stack.append((node.next, outer_scope, outer_label, is_block))
            node = node.first_child if holds_text else None

    def _add_hidden(self, text: str) -> None:
        self.hidden.append(text)
        self.hidden.append(" ")
        if text.isspace():  # white space on white is still a gap between two words
            self.visible.append(" ")

    def _styled_scope(self, outer: _Scope, tag: str, attributes: Attributes) -> _Scope:
        """Generated mail repeats the same few styles, so each is worked out once."""
        key = styling_key(tag, attributes)
        return outer.inner.get(key) or self._new_inner_scope(outer, key, tag, attributes)

    def _new_inner_scope(self, outer: _Scope, key: object, tag: str, attributes: Attributes) -> _Scope:
        scope = self._scope_for(look_of(tag, attributes, self._rules, outer.look))
        outer.inner[key] = scope
        return scope

    def _scope_for(self, look: Look) -> _Scope:
        scope = self._scopes.get(look)
        if scope is None:
            scope = _Scope(look)
            self._scopes[look] = scope
        return scope

    def _release_scopes(self) -> None:
        """They refer to each other, and would otherwise wait for the garbage collector."""
        for scope in self._scopes.values():
            scope.inner.clear()

    def _note_url(self, tag: str, attributes: Attributes, label: _Pieces | None) -> _Pieces | None:
        """Record an image or a link. Return the label that the element's text belongs to."""
        url = attributes.get(_URL_ATTRIBUTES[tag]) or ""
        if tag == "img":
            if len(self.images) < self._most_links:
                self.images.append(_image(url, attributes))
            return label
        if not url:
            return label
        own_label: _Pieces = []
        if len(self.anchors) < self._most_links and not url.startswith("#"):
            self.anchors.append((url, own_label))
        return own_label if tag == "a" else label


def _image(url: str, attributes: Attributes) -> Image:
    is_tiny = attributes.get("width") in _TINY or attributes.get("height") in _TINY
    alt_text = attributes.get("alt") or ""
    return Image(host_of(url), alt_text[:MAX_FIELD_LENGTH], is_tiny)
