"""Whom a display name or a subject claims to come from."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from importlib.resources import files

from mailfilter.clues.disguises import plain_text
from mailfilter.clues.world.register import ListKind, listing_of
from mailfilter.clues.world.repute import REPUTABLE, Repute, repute_of
from mailfilter.mail.domains import registered_domain

_MOST_WORDS = 16
_MOST_INITIALS = 3
_LONGEST_TEXT = 120
_WORD = re.compile(r"[a-zA-Z0-9\xc0-\u024f]+")  # a brand may stand amid another script, with no space
_UNSPACED = re.compile("[\u3040-\u9fff]")  # Japanese and Chinese put no space between words
_ALIKE = str.maketrans("i10", "llo")  # as PayPaI and Amaz0n rely on


def _listed_brands() -> list[str]:
    countries = tomllib.loads(files(__package__).joinpath("brands.toml").read_text(encoding="utf-8"))
    return [brand for sectors in countries.values() for brands in sectors.values() for brand in brands]


def _letters_of(text: str) -> str:
    """`creditagricole` for `Crédit Agricole`."""
    letters = "".join(_WORD.findall(text)).lower()
    return (
        letters
        if letters.isascii()
        else unicodedata.normalize("NFD", letters).encode("ascii", "ignore").decode()
    )


_LISTED = _listed_brands()
_UNSPACED_BRAND = re.compile("|".join(filter(_UNSPACED.search, _LISTED)))
_SPELLINGS = {_letters_of(brand): brand for brand in _LISTED if not _UNSPACED.search(brand)}
_SURNAMES = frozenset(letters for letters, brand in _SPELLINGS.items() if brand.endswith("*"))
_BRANDS = frozenset(letters.translate(_ALIKE) for letters in _SPELLINGS)
_BEGINNINGS = frozenset(brand[:end] for brand in _BRANDS for end in range(1, len(brand)))


@lru_cache(maxsize=256)
def latin_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain_text(text[:_LONGEST_TEXT]))[:_MOST_WORDS])


@lru_cache(maxsize=256)
def brand_in(text: str) -> str:
    """The first brand in `text`, as a reader sees it there, or ""."""
    if not text.isascii() and (found := _UNSPACED_BRAND.search(plain_text(text))):
        return found[0]
    words = latin_words(text)
    lower = [(word.lower() if word.isascii() else _letters_of(word)).translate(_ALIKE) for word in words]
    for start in range(len(words)):
        joined = ""
        for end in range(start, len(words)):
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
    if _letters_of(brand) in _SURNAMES and (latin_words(name)[0] != brand.split()[0] or f"{brand}," in name):
        return ""
    # Anyone can register a brand's name with something added. Brands keep the bare name in each country.
    domain = registered_domain(host)
    label, _, ending = domain.partition(".")
    is_national = len(domain.rpartition(".")[2]) == 2 and listing_of(ending) != ListKind.HOSTING
    is_bare_name = label == _letters_of(brand) in _SPELLINGS
    return "" if repute is Repute.UNKNOWN and is_national and is_bare_name else brand


def has_respelled_brand(text: str) -> bool:
    """Whether a brand in it is written to fool a filter, as in `PayPaI`, `Amaz0n` or `Cost-co`."""
    brand = brand_in(text)
    if not brand or _UNSPACED.search(brand):
        return False
    spelling = _SPELLINGS.get(_letters_of(brand))
    if spelling is None:
        return True
    is_cut_up = len(brand.split()) > len(latin_words(spelling))
    return is_cut_up and brand not in plain_text(text)


def _is_chance(words: tuple[str, ...], text: str, *, is_first: bool) -> bool:
    """Three letters turn up by chance, as in "Follow-ups". They must lead, or stand apart in capitals."""
    letters = "".join(words)
    if len(letters) > _MOST_INITIALS:
        return False
    stands_apart = letters.isupper() and f"-{letters}" not in text
    return _letters_of(letters) not in _SPELLINGS or not (is_first or stands_apart)
