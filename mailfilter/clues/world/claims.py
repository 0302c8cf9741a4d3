"""Whom a display name or a subject claims to come from."""

import re
from functools import lru_cache

from mailfilter.clues.disguises import plain_text
from mailfilter.clues.world import names
from mailfilter.clues.world.register import ListKind, listing_of
from mailfilter.clues.world.repute import REPUTABLE, Repute, repute_of
from mailfilter.mail.domains import registered_domain

_ALIKE = str.maketrans("i10", "llo")  # as PayPaI and Amaz0n rely on
_BRANDS = frozenset(names.BRANDS.translate(_ALIKE).split())
_BEGINNINGS = frozenset(brand[:end] for brand in _BRANDS for end in range(1, len(brand)))
_SPELLED = frozenset(names.BRANDS.split())
_SURNAMES = frozenset(names.SURNAMES.split())
_UNSPACED_BRAND = re.compile("|".join(names.UNSPACED_BRANDS.split()))
_MOST_WORDS, _LONGEST_BRAND = 16, 3  # in words
_MOST_INITIALS = 3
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
            if joined in _BRANDS and not _is_chance(words[start : end + 1], text, is_first=not start):
                return " ".join(words[start : end + 1])
            if joined not in _BEGINNINGS:
                break
    return ""


def borrowed_brand(name: str, host: str) -> str:
    """The brand that a display name claims although `host` is not plausibly that brand's, or "".

    No list has all of a brand's domains, or the firms that write for it, so any reputable one passes.
    """
    name = name.replace(f"@{host}", "")  # some people's name is their address
    brand, repute = brand_in(name), repute_of(host)
    if not brand or repute in REPUTABLE or repute is Repute.RELAY:
        return ""
    if brand.lower() in _SURNAMES and (latin_words(name)[0] != brand or f"{brand}," in name):
        return ""
    # Anyone can register a brand's name with something added. Brands keep the bare name in each country.
    domain = registered_domain(host)
    label, _, ending = domain.partition(".")
    is_national = len(domain.rpartition(".")[2]) == 2 and listing_of(ending) != ListKind.HOSTING
    is_bare_name = label == brand.replace(" ", "").lower() in _SPELLED
    return "" if repute is Repute.UNKNOWN and is_national and is_bare_name else brand


def _is_chance(words: tuple[str, ...], text: str, *, is_first: bool) -> bool:
    """Three letters turn up by chance, as in "Follow-ups". They must lead, or stand apart in capitals."""
    letters = "".join(words)
    if len(letters) > _MOST_INITIALS:
        return False
    stands_apart = letters.isupper() and f"-{letters}" not in text
    return letters.lower() not in _SPELLED or not (is_first or stands_apart)
