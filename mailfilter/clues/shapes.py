"""Reduce a header's value to its shape, which is the same in all mail that one program makes."""

import re
from functools import lru_cache

from mailfilter.clues.characters import byte_table, translated

_PHRASE = re.compile(r"[\w.-]+(?: [\w.-]+)*")
_ALPHANUMERIC_RUN = re.compile(r"[a-zA-Z0-9]+")
_LONGEST_COUNTED = 20


def _class_of(character: str) -> str:
    if character.isdigit():
        return "9"
    if character.islower() or not character.isascii():
        return "a"
    if character.isupper():
        return "A"
    return character


_CLASS_TABLE = byte_table(_class_of)


def shape(text: str) -> str:
    """`Aa9-` for `Mx7-`."""
    return translated(text, _CLASS_TABLE)


def outline(text: str) -> str:
    """`d4.x3` for `2024.a7f`: four digits, a dot, and three letters or digits."""
    return _ALPHANUMERIC_RUN.sub(_class_and_length, text[:60])[:30]


@lru_cache(maxsize=256)
def punctuation(text: str) -> str:
    """`x <x@x>` for `Ann Lee <ann@lee.example>`."""
    return _PHRASE.sub("x", text)[:14]


def _class_and_length(match: re.Match[str]) -> str:
    characters = match[0]
    length = min(len(characters), _LONGEST_COUNTED)
    return f"d{length}" if characters.isdigit() else f"x{length}"
