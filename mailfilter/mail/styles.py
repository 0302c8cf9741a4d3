"""Work out, from enough of CSS and the old HTML attributes, whether a reader can see an element's text."""

import re
from collections.abc import Mapping
from math import dist
from typing import NamedTuple

from mailfilter.mail.memo import memoized

_PROPERTIES = (
    "display|visibility|opacity|font-size|color|background(?:-color|-image)?|(?:max-)?(?:height|width)"
    "|overflow|text-indent|left|top"
)
_DECLARATION = re.compile(rf";\s*+({_PROPERTIES})\s*+:\s*+([^;!]{{0,200}})")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BLOCK = re.compile(r"([^{}]*+)([{}]|\Z)")
_PLAIN_SELECTOR = re.compile(r"[.#]?[\w-]+")
_LENGTH = re.compile(r"(-?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}))\s*([a-z%]*)")
_COLOUR = re.compile(r"#?([\da-f]{6}|[\da-f]{3})\b|rgba?\((\d{1,3}),? *(\d{1,3}),? *(\d{1,3})(?:, *1)?\)")
_NAMED = {"white": (255, 255, 255), "black": (0, 0, 0), "red": (255, 0, 0), "blue": (0, 0, 255)}
_COLOUR_ATTRIBUTES = {"font": "color", "body": "text"}
_BACKGROUNDS = ("background-color", "background", "background-image")  # a later one covers an earlier
_CLEAR = ("", "none", "transparent", "inherit", "initial", "unset")
_PIXELS = {"pt": 4 / 3, "rem": 16, "in": 96, "cm": 38, "mm": 3.8}
_DEFAULT_FONT_SIZE = 16  # pixels
_SMALLEST_LEGIBLE = 3  # pixels
_OFF_SCREEN = -500
# The value of each property at or under which nothing of an element is seen.
_VANISHES_AT = {"opacity": 0.05, "text-indent": _OFF_SCREEN, "left": _OFF_SCREEN, "top": _OFF_SCREEN}
_VANISHES_AT_IF_CLIPPED = _VANISHES_AT | {"height": 1, "max-height": 1, "width": 1, "max-width": 1}
_LEAST_CONTRAST = 24  # the distance between two colours whose channels go up to 255

STYLING_ATTRIBUTES = frozenset({"background", "bgcolor", "class", "color", "hidden", "id", "style", "text"})

Attributes = Mapping[str, str | None]
Colour = tuple[int, ...]  # red, green and blue
Declarations = dict[str, str]
Rules = dict[str, Declarations]


class Look(NamedTuple):
    """What an element inherits. A colour of None is one that we cannot tell."""

    is_removed: bool = False  # no descendant can undo this, unlike the others
    is_invisible: bool = False
    font_size: float = _DEFAULT_FONT_SIZE
    colour: Colour | None = _NAMED["black"]
    background: Colour | None = _NAMED["white"]

    def hides_text(self) -> bool:
        if self.is_removed or self.is_invisible or self.font_size < _SMALLEST_LEGIBLE:
            return True
        if self.colour is None or self.background is None:
            return False
        return dist(self.colour, self.background) < _LEAST_CONTRAST


def read_rules(sheet: str) -> Rules:
    """Map each selector to its declarations. What some screens show is visible, so @media can only reveal."""
    rules: Rules = {}
    depth = 0
    selectors = ""
    for text, brace in _BLOCK.findall(_COMMENT.sub(" ", sheet.lower())):
        if brace == "{":
            selectors = text.rpartition(";")[2]
            depth += 1
            continue
        declarations = _declarations(text)
        if depth > 1:
            declarations = _revealing_only(declarations)
        if declarations:
            for selector in selectors.split(","):
                rules.setdefault(selector.strip(), {}).update(declarations)
        selectors = ""
        depth = max(0, depth - 1)
    return rules


def _revealing_only(declarations: Declarations) -> Declarations:
    if declarations.get("display", "none").startswith("none"):
        return {}
    return {"display": "block"}


def page_look(rules: Rules) -> Look:
    """Only plain selectors are applied. If another one paints a background, no colour can be judged."""
    for selector, declared in rules.items():
        paints = not declared.keys().isdisjoint(_BACKGROUNDS)
        if paints and not _PLAIN_SELECTOR.fullmatch(selector):
            return Look(background=None)
    return Look()


def styling_key(tag: str, attributes: Attributes) -> tuple[object, ...]:
    """All that `look_of` reads of an element: those with equal keys look alike under the same parent."""
    return (
        tag,
        attributes.get("style"),
        attributes.get("class"),
        attributes.get("id"),
        attributes.get("color"),
        attributes.get("bgcolor"),
        attributes.get("text"),
        "background" in attributes,
        "hidden" in attributes,
    )


def look_of(tag: str, attributes: Attributes, rules: Rules, parent: Look) -> Look:
    """The look of an element, from what is declared for it and what it inherits."""
    declared = _cascade(tag, attributes, rules)
    if not declared:
        return parent
    is_removed, is_invisible, font_size, colour, background = parent
    is_removed = is_removed or _is_removed(declared)
    if "visibility" in declared:
        is_invisible = declared["visibility"].startswith(("hidden", "collapse"))
    if "font-size" in declared:
        font_size = _font_size(declared["font-size"], inherited=font_size)
    if "color" in declared and not declared["color"].startswith("inherit"):
        colour = _colour(declared["color"])
        if declared["color"].startswith("transparent"):
            is_invisible = True
    for name in _BACKGROUNDS:
        if name in declared and declared[name].strip() not in _CLEAR:
            background = None if "url(" in declared[name] else _colour(declared[name])
    return Look(is_removed, is_invisible, font_size, colour, background)


def _cascade(tag: str, attributes: Attributes, rules: Rules) -> Declarations:
    """The style attribute overrides the style sheet, which overrides the old attributes."""
    declared = _presentational_hints(tag, attributes)
    if rules:
        for selector in _selectors_for(tag, attributes):
            if selector in rules:
                declared.update(rules[selector])
    if style := attributes.get("style"):
        declared.update(_declarations(style))
    return declared


def _presentational_hints(tag: str, attributes: Attributes) -> Declarations:
    """What the tag and the old HTML attributes mean in CSS."""
    declared: Declarations = {}
    if tag == "a":
        declared["color"] = "blue"
    if "hidden" in attributes:
        declared["display"] = "none"
    if "background" in attributes:
        declared["background-image"] = "url("
    if background := attributes.get("bgcolor"):
        declared["background-color"] = background.lower()
    if tag in _COLOUR_ATTRIBUTES:
        colour = attributes.get(_COLOUR_ATTRIBUTES[tag])
        if colour:
            declared["color"] = colour.lower()
    return declared


def _selectors_for(tag: str, attributes: Attributes) -> list[str]:
    """The plain selectors that match an element, the least specific first."""
    selectors = [tag]
    if classes := attributes.get("class"):
        for name in classes.lower().split():
            selectors.append(f".{name}")
    identifier = attributes.get("id") or ""
    selectors.append(f"#{identifier.lower()}")
    return selectors


@memoized(most_entries=256, longest_key=500)
def _declarations(style: str) -> Declarations:
    """Those that bear on whether text is seen."""
    style = style.lower()
    if "/*" in style:
        style = _COMMENT.sub("", style)
    return dict(_DECLARATION.findall(";" + style))


def _is_removed(declared: Declarations) -> bool:
    """Not displayed, see-through, clipped to nothing or pushed off the screen."""
    if declared.get("display", "").startswith("none"):
        return True
    is_clipped = "hidden" in declared.get("overflow", "")
    limits = _VANISHES_AT_IF_CLIPPED if is_clipped else _VANISHES_AT
    for name, value in declared.items():
        if name in limits:
            amount = _pixels(value, _DEFAULT_FONT_SIZE)
            if amount is not None and amount <= limits[name]:
                return True
    return False


def _font_size(value: str, inherited: float) -> float:
    pixels = _pixels(value, inherited)
    return _DEFAULT_FONT_SIZE if pixels is None else pixels


def _pixels(value: str, font_size: float) -> float | None:
    """A CSS length in pixels, or None if `value` is no length."""
    length = _LENGTH.match(value)
    if not length:
        return None
    number, unit = length.groups()
    if unit == "em":
        return float(number) * font_size
    if unit == "%":
        return float(number) * (font_size / 100)
    return float(number) * _PIXELS.get(unit, 1)


@memoized(most_entries=256, longest_key=50)
def _colour(value: str) -> Colour | None:
    value = value.strip()
    notation = _COLOUR.match(value)
    if not notation:
        return _NAMED.get(value)
    hex_digits, red, green, blue = notation.groups()
    if not hex_digits:
        return int(red), int(green), int(blue)
    if len(hex_digits) == 3:
        hex_digits = "".join(digit + digit for digit in hex_digits)
    return tuple(bytes.fromhex(hex_digits))
