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
_REMEMBERED_TEXTS = 512  # the names, subjects and openings of one batch


def _listed_brands() -> list[str]:
    countries = tomllib.loads(files(__package__).joinpath("brands.toml").read_text(encoding="utf-8"))
    listed = []
    for sectors in countries.values():
        for brands in sectors.values():
            listed += brands
    return listed


def _letters_of(text: str) -> str:
    """`creditagricole` for `Crédit Agricole`."""
    letters = "".join(_WORD.findall(text)).lower()
    if letters.isascii():
        return letters
    return unicodedata.normalize("NFD", letters).encode("ascii", "ignore").decode()


def _skeleton(letters: str) -> str:
    """One spelling for the characters that look alike, as PayPaI and Amaz0n rely on."""
    return letters.replace("i", "l").replace("1", "l").replace("0", "o")


def _beginnings_of(brands: frozenset[str]) -> frozenset[str]:
    beginnings = set()
    for brand in brands:
        for end in range(len(brand)):
            beginnings.add(brand[:end])
    return frozenset(beginnings - {""})


_LISTED = _listed_brands()
_UNSPACED_BRAND = re.compile("|".join(brand for brand in _LISTED if _UNSPACED.search(brand)))
_SPELLINGS = {_letters_of(brand): brand for brand in _LISTED if not _UNSPACED.search(brand)}
_SURNAMES = frozenset(letters for letters, brand in _SPELLINGS.items() if brand.endswith("*"))
_BRANDS = frozenset(_skeleton(letters) for letters in _SPELLINGS)
_BEGINNINGS = _beginnings_of(_BRANDS)


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def latin_words(text: str) -> tuple[str, ...]:
    """The first few words in Latin letters and digits, after any disguise is undone."""
    words = _WORD.findall(plain_text(text[:_LONGEST_TEXT]))
    return tuple(words[:_MOST_WORDS])


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def brand_in(text: str) -> str:
    """The first brand in `text`, as a reader sees it there, or ""."""
    if not text.isascii():
        unspaced_brand = _UNSPACED_BRAND.search(plain_text(text))
        if unspaced_brand:
            return unspaced_brand[0]
    words = latin_words(text)
    skeletons = _skeletons_of(words)
    for start, skeleton in enumerate(skeletons):
        if skeleton not in _BEGINNINGS and skeleton not in _BRANDS:
            continue
        joined = ""
        for last in range(start, len(words)):  # a brand may be spread over several words
            joined += skeletons[last]
            if joined in _BRANDS and not _is_chance(words[start : last + 1], text, is_first=start == 0):
                return " ".join(words[start : last + 1])
            if joined not in _BEGINNINGS:
                break
    return ""


def _skeletons_of(words: tuple[str, ...]) -> list[str]:
    text = " ".join(words)
    if text.isascii():  # all words at once, which is several times faster
        return _skeleton(text.lower()).split()
    return [_skeleton(_letters_of(word)) for word in words]


def borrowed_brand(name: str, host: str) -> str:
    """The brand that a display name claims although `host` is not plausibly that brand's, or "".

    No list has all of a brand's domains, or the firms that write for it, so any reputable one passes.
    """
    name = name.replace(f"@{host}", "")  # some people's name is their address
    brand = brand_in(name)
    if not brand:
        return ""
    repute = repute_of(host)
    if repute in REPUTABLE or repute is Repute.RELAY or _is_surname(brand, name):
        return ""
    if repute is Repute.UNKNOWN and _is_national_domain_of(brand, registered_domain(host)):
        return ""
    return brand


def _is_surname(brand: str, name: str) -> bool:
    """As in `Ann Norton` and `Norton, Ann`."""
    if _letters_of(brand) not in _SURNAMES:
        return False
    return latin_words(name)[0] != brand.split()[0] or f"{brand}," in name


def _is_national_domain_of(brand: str, domain: str) -> bool:
    """Anyone can register a brand's name with something added. Brands keep the bare name in each country."""
    label, _, ending = domain.partition(".")
    if label != _letters_of(brand) or label not in _SPELLINGS:
        return False
    is_country = len(domain.rpartition(".")[2]) == 2
    return is_country and listing_of(ending) != ListKind.HOSTING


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
    if _letters_of(letters) not in _SPELLINGS:
        return True
    stands_apart = letters.isupper() and f"-{letters}" not in text
    return not is_first and not stands_apart
