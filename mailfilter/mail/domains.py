"""Tell which host names belong to one owner, by the Public Suffix List."""

import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

from publicsuffixlist import PSLFILE, PublicSuffixList

from mailfilter.mail.memo import memoized

LONGEST_HOST = 253
_LONGEST_FOREIGN_HOST = 64  # Punycode takes quadratic time, and the owner is at the end of a name


def ascii_host(host: str) -> str:
    """Lower case, no final dot, other scripts in their xn-- form. A look-alike stays a different name."""
    host = host[-LONGEST_HOST:].removesuffix(".")
    if host.isascii():
        return host.lower()
    labels = host[-_LONGEST_FOREIGN_HOST:].split(".")
    return ".".join(_ascii_label(label) for label in labels)


def _ascii_label(label: str) -> str:
    if label.isascii():
        return label.lower()
    # Not the idna codec: it drops invisible characters and folds look-alikes into plain letters.
    composed = unicodedata.normalize("NFC", label.lower())
    return "xn--" + composed.encode("punycode").decode()


@memoized(most_entries=4096, longest_key=LONGEST_HOST)
def registered_domain(host: str) -> str:
    """`example.co.uk` for `Mail.Example.co.uk`. An IP address or a bare suffix stands for itself."""
    host = ascii_host(host)
    is_ip_address = ":" in host or host.rpartition(".")[2].isdigit()
    if is_ip_address:
        return host
    top_level = host.removesuffix(".").rpartition(".")[2]
    rules = _rules_by_top_level().get(top_level, b"")
    suffixes = _suffix_list(rules, with_punycode="xn--" in host)
    return suffixes.privatesuffix(host) or host


@cache
def _suffix_list(rules: bytes, *, with_punycode: bool) -> PublicSuffixList:
    """Encoding the foreign suffixes takes most of the time to load, and few hosts need them."""
    return PublicSuffixList(rules, accept_encoded_idn=with_punycode)


@cache
def _rules_by_top_level() -> dict[str, bytes]:
    """The list's lines, still unparsed: a mailbox meets few top-level domains, and all would take 3 MB.

    A rule of one label is left out, since any top-level domain counts as a public suffix.
    """
    lines: defaultdict[bytes, bytearray] = defaultdict(bytearray)
    with Path(PSLFILE).open("rb") as file:
        for line in file:
            _, dot, top_level = line.rpartition(b".")
            if dot and not line.startswith(b"//"):
                lines[top_level.strip()] += line
    return {_ascii_label(top_level.decode()): bytes(rules) for top_level, rules in lines.items()}


def domain_of(address: str) -> str:
    """The registered domain of a mail address."""
    return registered_domain(address.rpartition("@")[2])


def name_in(domain: str) -> str:
    """`millpottery` for `mill-pottery.example`."""
    return domain.partition(".")[0].replace("-", "")


def same_owner(host: str, other: str) -> bool:
    return bool(host) and registered_domain(host) == registered_domain(other)
