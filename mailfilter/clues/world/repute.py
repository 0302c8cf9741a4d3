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
    name: repute
    for repute, listed in {
        Repute.FAMOUS: names.OWN_SHORT_NAMES,
        Repute.KNOWN: names.NOT_FREE_MAIL,
        Repute.FREE_MAIL: names.FREE_MAIL,
        Repute.RELAY: names.RELAYS,
        Repute.BULK_MAILER: names.BULK_MAILERS,
        Repute.FREE_HOSTING: names.FREE_HOSTING,
    }.items()
    for name in listed.split()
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
    return address.rpartition("@")[2] if "@" in address else ""


def firm_of(address: str) -> str:
    """Its registered domain, or "" if strangers share that."""
    host = sending_host(address)
    return "" if repute_of(host) in _SHARED else registered_domain(host)


@lru_cache(maxsize=2048)
def repute_of(host: str) -> Repute:
    """A service that anyone can use is a class of its own, since its fame says nothing of its users."""
    if "." not in host and ":" not in host:
        return Repute.UNKNOWN
    domain, labels = registered_domain(host), host.rsplit(".", _MOST_LABELS)
    name, _, ending = domain.partition(".")
    parents = [".".join(labels[at:]) for at in range(len(labels) - 1)]
    if named := next(filter(None, map(_NAMED.get, parents)), None):
        return named
    if labels[-1].isdigit() or ":" in host:  # a bare IP address
        return Repute.UNKNOWN if is_private(host) else Repute.FREE_HOSTING
    if any(_is_free_hosting(parent) for parent in parents if len(parent) <= len(domain)):
        # Projects and towns are on that list too. A site there that is well known itself is no throw-away.
        is_known = listing_of(domain) == ListKind.TOP_MILLION and not _is_free_hosting(domain)
        return Repute.KNOWN if is_known and host == domain else Repute.FREE_HOSTING
    if listed := _LISTED.get(listing_of(domain)):
        return _NAMED.get(f"{name}.*", listed)
    if _is_institution(labels):
        return Repute.KNOWN
    return Repute.THROW_AWAY if ending in _CHEAP_ENDINGS else Repute.UNKNOWN


def _is_free_hosting(suffix: str) -> bool:
    """Towns, societies and registries hand out names too, mostly under their own country's ending."""
    labels = suffix.split(".")
    is_national = len(labels[-1]) == 2 and labels[-1] not in _WORLDWIDE_ENDINGS
    if is_national or _LIKE_A_COUNTRY.fullmatch(suffix) or _is_institution(labels):
        return False
    return listing_of(suffix) == ListKind.HOSTING


def _is_institution(labels: list[str]) -> bool:
    """`.gov`, `.gov.uk` and `gov.scot`, but not `.ac`, which is an island's, or a `gov.xyz` of anybody's."""
    if len(labels[-1]) == 2:
        return len(labels) > 2 and labels[-2] in _INSTITUTIONS
    is_government = labels[-2] == "gov" and listing_of(".".join(labels[-2:])) == ListKind.HOSTING
    return is_government or labels[-1] in _INSTITUTIONS
