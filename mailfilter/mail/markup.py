"""Read HTML as a mail client shows it: the visible text apart from the hidden, the links, the images."""

import re
from dataclasses import dataclass, field
from itertools import repeat
from math import ceil
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_HTML_WORDS, MAX_LINKS, MAX_TAGS
from mailfilter.mail.links import Link, host_of, link_to, links_in, without_wrappers
from mailfilter.mail.styles import STYLING_ATTRIBUTES, Attributes, Look, Rules, look_of, page_look, read_rules

_ATTRIBUTE_GAPS = " \t\n\r\f/\"'"
# The HTML Standard copies every unclosed formatting element into each later paragraph, so a few kilobytes
# can grow to gigabytes. Under another name they are ordinary elements.
_FORMATTING = r"(?=(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])"
_OPENS_FORMATTING = re.compile(f"<{_FORMATTING}", re.IGNORECASE | re.ASCII)
_CLOSES_FORMATTING = re.compile(f"</{_FORMATTING}", re.IGNORECASE | re.ASCII)
_RENAMED = "inline-"
_NOT_TEXT = frozenset({"script", "style", "title", "template", "iframe", "noembed", "noframes"})
_BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details div dl dt fieldset figcaption "
    "figure footer form header hr img h1 h2 h3 h4 h5 h6 li main nav ol option p pre section summary table td "
    "textarea th tr ul".split()
)
_TARGETS = {"a": "href", "area": "href", "base": "href", "form": "action", "iframe": "src", "img": "src"}
_BLANKS = re.compile(r"[ \t\n\r\f]+")
_WIDE_GAP = re.compile(r"  (?<=\S \S  ) ?\w \w \w\b")
_ODD_GAP = re.compile(r"[\xa0\u2000-\u200a\u202f](?<!\s\s\s\s)\s{0,3}\w\s\w\s\w\b")
_TINY = frozenset({"0", "1", "2", "0px", "1px", "2px"})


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
    tags: set[str] = field(default_factory=set)
    is_cut: bool = False


def read_html(html: str, share: float = 1) -> Page:
    """`share` is this part's fraction of the limits, which hold for a whole message."""
    most_links = ceil(MAX_LINKS * share)
    bounded = _cut(_cut(html, "<", int(MAX_TAGS * share)), _ATTRIBUTE_GAPS, int(MAX_HTML_WORDS * share))
    renamed = _CLOSES_FORMATTING.sub(f"</{_RENAMED}", _OPENS_FORMATTING.sub(f"<{_RENAMED}", bounded))
    tree = LexborHTMLParser(renamed, options=LexborDocumentOptions.WO_EVENTS)
    sheets = [sheet.text() for sheet in tree.tags("style") if sheet.attributes.get("media") != "print"]
    walk = _Walk(read_rules(" ".join(sheets)), most_links)
    walk.run(tree.root)
    page = walk.page
    page.text, page.hidden_text = _tidy(walk.visible), _tidy(walk.hidden)
    page.links = [link_to(url, "".join(pieces)) for url, pieces in walk.anchors]
    shown = {link.text for link in page.links}
    page.links += [one for one in links_in(page.text, most_links - len(page.links)) if one.url not in shown]
    page.text = without_wrappers(page.text, page.links)
    page.is_cut = len(bounded) < len(html)
    return page


def _cut(html: str, separators: str, most: int) -> str:
    """Keep `most` runs of the characters in `separators`, and what lies between them."""
    if len(html) <= most or sum(map(html.count, separators)) <= most:
        return html
    pieces = re.split(f"[{separators}]+", html, maxsplit=most + 1)
    return html if len(pieces) <= most + 1 else html[: len(html) - len(pieces[-1]) - 1]


def _tidy(pieces: list[str]) -> str:
    """One line for each block, with single spaces. NUL marks the blocks: the parser lets none through."""
    text = "".join(pieces)
    # Where letters are spaced out, only the kind or the width of a gap tells where a word ends.
    if _WIDE_GAP.search(text) or (not text.isascii() and _ODD_GAP.search(text)):
        text = _BLANKS.sub(lambda blanks: "  "[: len(blanks[0])], text)
    else:
        text = " ".join(text.split())
    blocks = text.split("\0")
    return "\n".join(filter(None, map(str.strip, blocks)))


class _Walk:
    def __init__(self, rules: Rules, most_links: int) -> None:
        self.most_links = most_links
        self.rules = rules
        self.page = Page()
        self.visible: list[str] = []
        self.hidden: list[str] = []
        self.anchors: list[tuple[str, list[str]]] = []
        self._looks: dict[object, tuple[Look, list[str]]] = {}

    def run(self, node: LexborNode | None) -> None:
        """A loop with its own stack, since HTML can nest deeper than Python may recurse."""
        look = page_look(self.rules)
        sink: list[str] = self.visible
        anchor: list[str] | None = None
        stack: list[tuple[LexborNode | None, Look, list[str], list[str] | None, bool]] = []
        visible, tags, has_rules = self.visible, set[str](), bool(self.rules)
        while node is not None or stack:
            if node is None:
                node, look, sink, anchor, ends_block = stack.pop()
                if ends_block:
                    visible.append("\0")
                continue
            tag = node.tag or "-"
            if tag[0] == "-":  # text or a comment
                if tag == "-text":
                    sink.append(text := node.text_content or "")
                    if sink is not visible:
                        self._end_hidden(text)
                    elif anchor is not None:
                        anchor.append(text)
                node = node.next
                continue
            tags.add(tag := tag.removeprefix(_RENAMED))
            outer_look, outer_sink, outer_anchor = look, sink, anchor
            if (attributes := node.attributes) or has_rules:
                if has_rules or tag == "a" or not STYLING_ATTRIBUTES.isdisjoint(attributes):
                    look, sink = self._look(tag, attributes, look)
                if tag in _TARGETS:
                    anchor = self._note_target(tag, attributes, anchor)
            if is_block := tag in _BLOCKS and not look.is_removed:
                visible.append("\0")
                if anchor is not None:
                    anchor.append(" ")
            stack.append((node.next, outer_look, outer_sink, outer_anchor, is_block))
            node = None if tag in _NOT_TEXT else node.first_child
        self.page.tags = {tag[:20] for tag in tags}

    def _end_hidden(self, text: str) -> None:
        self.hidden.append(" ")
        if text.isspace():  # white space on white is still a gap between two words
            self.visible.append(" ")

    def _look(self, tag: str, attributes: Attributes, parent: Look) -> tuple[Look, list[str]]:
        """With where its text goes. Generated mail repeats the same few styles."""
        key = (tag, parent, *map(attributes.get, STYLING_ATTRIBUTES, repeat(False)))
        if (known := self._looks.get(key)) is None:
            look = look_of(tag, attributes, self.rules, parent)
            known = self._looks[key] = look, self.hidden if look.hides_text() else self.visible
        return known

    def _note_target(self, tag: str, attributes: Attributes, anchor: list[str] | None) -> list[str] | None:
        """Record an image or a link. Return where the element's text goes as a link's text."""
        url = attributes.get(_TARGETS[tag]) or ""
        if tag == "img":
            if len(self.page.images) < self.most_links:
                is_tiny = attributes.get("width") in _TINY or attributes.get("height") in _TINY
                text = (attributes.get("alt") or "")[:MAX_FIELD_LENGTH]
                self.page.images.append(Image(host_of(url), text, is_tiny))
        elif url:
            pieces: list[str] = []
            if len(self.anchors) < self.most_links and not url.startswith("#"):
                self.anchors.append((url, pieces))
            return pieces if tag == "a" else anchor
        return anchor
