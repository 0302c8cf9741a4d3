"""Tell which host names belong to one owner, by the Public Suffix List."""

import unicodedata
from functools import cache, lru_cache

from publicsuffixlist import PublicSuffixList

LONGEST_HOST = 253
_LONGEST_FOREIGN_HOST = 64  # Punycode takes quadratic time, and the owner is at the end of a name


def ascii_host(host: str) -> str:
    """Lower case, no final dot, other scripts in their xn-- form. A look-alike stays a different name."""
    host = host[-LONGEST_HOST:].removesuffix(".")
    if host.isascii():
        return host.lower()
    return ".".join(map(_ascii_label, host[-_LONGEST_FOREIGN_HOST:].split(".")))


def registered_domain(host: str) -> str:
    """`example.co.uk` for `Mail.Example.co.uk`. An IP address or a bare suffix stands for itself."""
    return _registered_domain(host[-LONGEST_HOST:])


@lru_cache(maxsize=4096)
def _registered_domain(host: str) -> str:
    host = ascii_host(host)
    if ":" in host or host.rpartition(".")[2].isdigit():
        return host
    return _suffixes("xn--" in host).privatesuffix(host) or host


def _ascii_label(label: str) -> str:
    if label.isascii():
        return label.lower()
    # Not the idna codec: it drops invisible characters and folds look-alikes into plain letters.
    return "xn--" + unicodedata.normalize("NFC", label.lower()).encode("punycode").decode()


@cache
def _suffixes(with_punycode: bool) -> PublicSuffixList:
    """Encoding the foreign suffixes takes most of the time to load, and few hosts need them."""
    return PublicSuffixList(accept_encoded_idn=with_punycode)


def domain_of(address: str) -> str:
    return registered_domain(address.rpartition("@")[2])


def name_in(domain: str) -> str:
    """`millpottery` for `mill-pottery.example`."""
    return domain.partition(".")[0].replace("-", "")


def same_owner(host: str, other: str) -> bool:
    return bool(host) and registered_domain(host) == registered_domain(other)
