"""Whom a display name or a subject claims to come from."""

import re
from functools import lru_cache

from mailfilter.clues.disguises import plain_text
from mailfilter.clues.world import names

_ALIKE = str.maketrans("i10", "llo")  # as PayPaI and Amaz0n rely on
_BRANDS = frozenset(names.BRANDS.translate(_ALIKE).split())
_BEGINNINGS = frozenset(brand[:end] for brand in _BRANDS for end in range(1, len(brand)))
_UNSPACED_BRAND = re.compile("|".join(names.UNSPACED_BRANDS.split()))
_MOST_WORDS, _LONGEST_BRAND = 16, 3  # in words
_LONGEST_TEXT = 120
_WORD = re.compile(r"[a-zA-Z0-9\xc0-\u024f]+")  # a brand may stand amid another script, with no space


@lru_cache(maxsize=256)
def latin_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain_text(text[:_LONGEST_TEXT]))[:_MOST_WORDS])


def brand_in(text: str) -> str:
    """The first brand in `text`, as a reader sees it there, or ""."""
    if not text.isascii() and (found := _UNSPACED_BRAND.search(text)):
        return found[0]
    words = latin_words(text)
    lower = [word.lower().translate(_ALIKE) for word in words]
    for start in range(len(words)):
        joined = ""
        for end in range(start, min(start + _LONGEST_BRAND, len(words))):
            joined += lower[end]
            if joined in _BRANDS:
                return " ".join(words[start : end + 1])
            if joined not in _BEGINNINGS:
                break
    return ""
