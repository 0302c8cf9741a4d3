"""Work out, from enough of CSS and the old HTML attributes, whether a reader can see an element's text."""

import re
from collections.abc import Mapping
from math import dist
from typing import NamedTuple

_PROPERTIES = (
    "display|visibility|opacity|font-size|color|background(?:-color|-image)?|(?:max-)?(?:height|width)"
    "|overflow|text-indent|left|top"
)
_DECLARATION = re.compile(rf";\s*+({_PROPERTIES})\s*+:\s*+([^;!]{{0,200}})")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BLOCK = re.compile(r"([^{}]*+)([{}]|\Z)")
_LENGTH = re.compile(r"(-?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}))\s*([a-z%]*)")
_COLOUR = re.compile(r"#?([\da-f]{6}|[\da-f]{3})\b|rgba?\((\d{1,3}),? *(\d{1,3}),? *(\d{1,3})(?:, *1)?\)")
_NAMED = {"white": (255, 255, 255), "black": (0, 0, 0), "red": (255, 0, 0), "blue": (0, 0, 255)}
_CLEAR = ("", "none", "transparent", "inherit", "initial", "unset")
_PIXELS = {"pt": 4 / 3, "rem": 16, "in": 96, "cm": 38, "mm": 3.8}
_SMALLEST_LEGIBLE = 3  # pixels
_OFF_SCREEN = -500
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
    font_size: float = 16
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
    depth, selectors = 0, ""
    for text, brace in _BLOCK.findall(_COMMENT.sub(" ", sheet.lower())):
        if brace == "{":
            selectors, depth = text.rpartition(";")[2], depth + 1
            continue
        declarations = _declarations(text)
        if depth > 1:
            is_shown = not declarations.get("display", "none").startswith("none")
            declarations = {"display": "block"} if is_shown else {}
        for selector in selectors.split(",") if declarations else ():
            rules.setdefault(selector.strip(), {}).update(declarations)
        selectors, depth = "", max(0, depth - 1)
    return rules


def page_look(rules: Rules) -> Look:
    """Only plain selectors are applied. If another one paints a background, no colour can be judged."""
    is_painted = any(
        not re.fullmatch(r"[.#]?[\w-]+", selector) and any(name.startswith("background") for name in declared)
        for selector, declared in rules.items()
    )
    return Look(background=None) if is_painted else Look()


def look_of(tag: str, attributes: Attributes, rules: Rules, parent: Look) -> Look:
    declared = _cascade(tag, attributes, rules)
    if not declared:
        return parent
    is_removed, is_invisible, font_size, colour, background = parent
    if "visibility" in declared:
        is_invisible = declared["visibility"].startswith(("hidden", "collapse"))
    if "font-size" in declared:
        font_size = _pixels(declared["font-size"], font_size, default=16)
    if "color" in declared and not declared["color"].startswith("inherit"):
        colour = _colour(declared["color"])
        is_invisible |= declared["color"].startswith("transparent")
    for name in ("background-color", "background", "background-image"):
        if (value := declared.get(name, "").strip()) not in _CLEAR:
            background = None if "url(" in value else _colour(value)
    return Look(is_removed or _is_removed(declared), is_invisible, font_size, colour, background)


def _cascade(tag: str, attributes: Attributes, rules: Rules) -> Declarations:
    declared: Declarations = {}
    if tag == "a":
        declared["color"] = "blue"
    if "hidden" in attributes:
        declared["display"] = "none"
    if "background" in attributes:
        declared["background-image"] = "url("
    if value := attributes.get("bgcolor"):
        declared["background-color"] = value.lower()
    if tag in ("font", "body") and (value := attributes.get("color" if tag == "font" else "text")):
        declared["color"] = value.lower()
    if rules:
        classes = [f".{name}" for name in (attributes.get("class") or "").lower().split()]
        for selector in (tag, *classes, f"#{(attributes.get('id') or '').lower()}"):
            if selector in rules:
                declared.update(rules[selector])
    if value := attributes.get("style"):
        declared.update(_declarations(value.lower()))
    return declared


def _declarations(style: str) -> Declarations:
    return dict(_DECLARATION.findall(";" + (_COMMENT.sub("", style) if "/*" in style else style)))


def _is_removed(declared: Declarations) -> bool:
    def at_most(limit: float, *names: str) -> bool:
        return any(_pixels(declared[name], 16, limit + 1) <= limit for name in declared.keys() & names)

    return (
        declared.get("display", "").startswith("none")
        or at_most(0.05, "opacity")
        or (
            "hidden" in declared.get("overflow", "")
            and at_most(1, "height", "max-height", "width", "max-width")
        )
        or at_most(_OFF_SCREEN, "text-indent", "left", "top")
    )


def _pixels(value: str, font_size: float, default: float) -> float:
    if not (found := _LENGTH.match(value)):
        return default
    return float(found[1]) * (_PIXELS | {"em": font_size, "%": font_size / 100}).get(found[2], 1)


def _colour(value: str) -> Colour | None:
    value = value.strip()
    if not (found := _COLOUR.match(value)):
        return _NAMED.get(value)
    if digits := found[1]:
        return tuple(bytes.fromhex(digits if len(digits) == 6 else "".join(2 * digit for digit in digits)))
    return tuple(map(int, found.groups()[1:]))
