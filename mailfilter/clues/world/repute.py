"""How a host stands in the world."""

import re
from enum import StrEnum
from functools import lru_cache

from mailfilter.clues.world import names
from mailfilter.clues.world.register import ListKind, listing_of
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.received import is_private


class Repute(StrEnum):
    """From the most reassuring to the least. The values are part of tokens."""

    FAMOUS = "a famous domain"
    KNOWN = "a known domain"
    FREE_MAIL = "a free mail service"
    RELAY = "an alias relay"
    BULK_MAILER = "a bulk mailer"
    UNKNOWN = "an unknown domain"
    SHORTENER = "a link shortener"
    FREE_HOSTING = "free hosting"
    THROW_AWAY = "an unknown domain with a cheap ending"


REPUTABLE = frozenset({Repute.FAMOUS, Repute.KNOWN})
DISPOSABLE = frozenset({Repute.FREE_HOSTING, Repute.THROW_AWAY})
OBSCURE = DISPOSABLE | {Repute.UNKNOWN, Repute.SHORTENER}
_SHARED = frozenset({Repute.FREE_MAIL, Repute.RELAY, Repute.BULK_MAILER, Repute.FREE_HOSTING})

_NAMED = {
    **dict.fromkeys(names.OWN_SHORT_NAMES.split(), Repute.FAMOUS),
    **dict.fromkeys(names.NOT_FREE_MAIL.split(), Repute.KNOWN),
    **dict.fromkeys(names.FREE_MAIL.split(), Repute.FREE_MAIL),
    **dict.fromkeys(names.RELAYS.split(), Repute.RELAY),
    **dict.fromkeys(names.BULK_MAILERS.split(), Repute.BULK_MAILER),
    **dict.fromkeys(names.FREE_HOSTING.split(), Repute.FREE_HOSTING),
}
_LISTED: dict[int | None, Repute] = {
    ListKind.SHORTENER: Repute.SHORTENER,
    ListKind.FREE_MAIL: Repute.FREE_MAIL,
    ListKind.TOP_TEN_THOUSAND: Repute.FAMOUS,
    ListKind.TOP_MILLION: Repute.KNOWN,
    ListKind.DYNAMIC_DNS: Repute.FREE_HOSTING,
}
_CHEAP_ENDINGS = frozenset(names.CHEAP_ENDINGS.split())
_INSTITUTIONS = frozenset(names.INSTITUTIONS.split())
_WORLDWIDE_ENDINGS = frozenset(names.WORLDWIDE_ENDINGS.split()) | _CHEAP_ENDINGS
_MOST_LABELS = 5  # of a shared suffix
_LIKE_A_COUNTRY = re.compile(r"[a-z]{2}\.(?:com|net|org)")  # registries, such as uk.com
# Hide My Email writes the author's address into a name longer than the 20 letters that a user may choose.
_HIDDEN_BY_APPLE = re.compile(r"(?=[^@]{21})[^@]+_at_[^@]+@icloud\.com")


def sending_host(address: str) -> str:
    """The host to judge an address by. One of Apple's relays shares its domain with free mail."""
    if _HIDDEN_BY_APPLE.fullmatch(address):
        return names.APPLE_RELAY
    _, at_sign, host = address.rpartition("@")
    return host if at_sign else ""


def firm_of(address: str) -> str:
    """Its registered domain, or "" if strangers share that or it has only a network address."""
    host = sending_host(address)
    if host.startswith("[") or repute_of(host) in _SHARED:
        return ""
    return registered_domain(host)


@lru_cache(maxsize=2048)
def repute_of(host: str) -> Repute:
    """A service that anyone can use is a class of its own, since its fame says nothing of its users."""
    if "." not in host and ":" not in host:
        return Repute.UNKNOWN
    suffixes = _suffixes_of(host)
    for suffix in suffixes:
        if suffix in _NAMED:
            return _NAMED[suffix]
    if _is_ip_address(host):
        return Repute.UNKNOWN if is_private(host) else Repute.FREE_HOSTING
    domain = registered_domain(host)
    for suffix in suffixes:
        if len(suffix) <= len(domain) and _is_free_hosting(suffix):
            return _repute_on_free_hosting(host, domain)
    return _repute_of_own_domain(host, domain)


def _suffixes_of(host: str) -> list[str]:
    """The host and its parents of two labels or more, the longest first."""
    labels = host.rsplit(".", _MOST_LABELS)
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]


def _is_ip_address(host: str) -> bool:
    last_label = host.rpartition(".")[2]
    return last_label.isdigit() or ":" in host


def _repute_on_free_hosting(host: str, domain: str) -> Repute:
    """Projects and towns hand out names too. A site there that is well known itself is no throw-away."""
    is_known = listing_of(domain) == ListKind.TOP_MILLION and not _is_free_hosting(domain)
    if is_known and host == domain:
        return Repute.KNOWN
    return Repute.FREE_HOSTING


def _repute_of_own_domain(host: str, domain: str) -> Repute:
    """The public lists decide, and else the domain's ending."""
    name, _, ending = domain.partition(".")
    listed = _LISTED.get(listing_of(domain))
    if listed:
        return _NAMED.get(f"{name}.*", listed)
    if _is_institution(host):
        return Repute.KNOWN
    if ending in _CHEAP_ENDINGS:
        return Repute.THROW_AWAY
    return Repute.UNKNOWN


def _is_free_hosting(suffix: str) -> bool:
    """Towns, societies and registries hand out names too, mostly under their own country's ending."""
    ending = suffix.rpartition(".")[2]
    is_national = len(ending) == 2 and ending not in _WORLDWIDE_ENDINGS
    if is_national or _LIKE_A_COUNTRY.fullmatch(suffix) or _is_institution(suffix):
        return False
    return listing_of(suffix) == ListKind.HOSTING


def _is_institution(host: str) -> bool:
    """`.gov`, `.gov.uk` and `gov.scot`, but not `.ac`, which is an island's, or a `gov.xyz` of anybody's."""
    *subdomains, second_level, top_level = host.rsplit(".", 2)
    if len(top_level) == 2:
        return bool(subdomains) and second_level in _INSTITUTIONS
    if top_level in _INSTITUTIONS:
        return True
    return second_level == "gov" and listing_of(f"gov.{top_level}") == ListKind.HOSTING
