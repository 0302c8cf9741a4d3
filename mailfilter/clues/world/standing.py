"""How a host stands in the world."""

from enum import StrEnum
from functools import lru_cache

from mailfilter.clues.world import names
from mailfilter.clues.world.compiler import ListKind
from mailfilter.clues.world.register import the_register
from mailfilter.mail.domains import registered_domain


class Repute(StrEnum):
    """From the most reassuring to the least. The values are part of tokens."""

    FAMOUS = "a famous domain"
    KNOWN = "a known domain"
    FREE_MAIL = "a free mail service"
    BULK_MAILER = "a bulk mailer"
    UNKNOWN = "an unknown domain"
    SHORTENER = "a link shortener"
    FREE_HOSTING = "free hosting"
    THROW_AWAY = "an unknown domain with a cheap ending"


REPUTABLE = frozenset({Repute.FAMOUS, Repute.KNOWN})
DISPOSABLE = frozenset({Repute.FREE_HOSTING, Repute.THROW_AWAY})
OBSCURE = DISPOSABLE | {Repute.UNKNOWN, Repute.SHORTENER}

_NAMED = {
    name: standing
    for standing, listed in {
        Repute.FAMOUS: names.OWN_SHORT_NAMES,
        Repute.FREE_MAIL: names.FREE_MAIL,
        Repute.BULK_MAILER: names.BULK_MAILERS,
        Repute.FREE_HOSTING: names.FREE_HOSTING,
    }.items()
    for name in listed.split()
}
_LISTED: dict[int | None, Repute] = {
    ListKind.SHORTENER: Repute.SHORTENER,
    ListKind.HOSTING: Repute.FREE_HOSTING,
    ListKind.TOP_TEN_THOUSAND: Repute.FAMOUS,
    ListKind.TOP_MILLION: Repute.KNOWN,
    ListKind.DYNAMIC_DNS: Repute.FREE_HOSTING,
}
_CHEAP_ENDINGS = frozenset(names.CHEAP_ENDINGS.split())
_INSTITUTIONS = frozenset(names.INSTITUTIONS.split())
_MOST_LABELS = 5  # of a shared suffix


@lru_cache(maxsize=2048)
def standing_of(host: str) -> Repute:
    """A service that anyone can use is a class of its own, since its fame says nothing of its users."""
    if "." not in host and ":" not in host:
        return Repute.UNKNOWN
    domain, labels, register = registered_domain(host), host.rsplit(".", _MOST_LABELS), the_register()
    name, _, ending = domain.partition(".")
    parents = [".".join(labels[at:]) for at in range(len(labels) - 1)]
    if named := next(filter(None, map(_NAMED.get, parents)), None):
        return named
    if labels[-1].isdigit() or ":" in host:  # a bare IP address
        return Repute.FREE_HOSTING
    if "." in ending and ending not in _CHEAP_ENDINGS and not _is_institution(labels):
        above = [parent for parent in parents if len(parent) < len(domain)]
        if ListKind.HOSTING in map(register.listing, above):
            return Repute.FREE_HOSTING
    if listed := _LISTED.get(register.listing(domain)):
        return _NAMED.get(f"{name}.*", listed)
    if _is_institution(labels):
        return Repute.KNOWN
    return Repute.THROW_AWAY if ending in _CHEAP_ENDINGS else Repute.UNKNOWN


def _is_institution(labels: list[str]) -> bool:
    """`.gov` and `.gov.uk`, but not `.ac`, which is an island's."""
    if len(labels[-1]) == 2:
        return len(labels) > 2 and labels[-2] in _INSTITUTIONS
    return labels[-1] in _INSTITUTIONS
