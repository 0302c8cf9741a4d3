"""Tokens for who sent a message, and how well its claims agree."""

import re
from functools import lru_cache

from mailfilter.clues.disguises import reveal
from mailfilter.clues.runs import Runs
from mailfilter.clues.shapes import shape
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.words import lower_words, masked
from mailfilter.mail.domains import domain_of, name_in, registered_domain
from mailfilter.mail.envelope import Envelope

_LONGEST_NAME = 100
_MOST_NAME_WORDS = 6
_MOST_SIGNERS = 4
_MOST_RESULTS = 6
_REMEMBERED_SENDERS = 256  # most mail comes from a sender who wrote a short while ago
_HEADERS_WITH_DOMAIN = ("reply-to", "return-path", "sender", "message-id")
_DOMAIN = re.compile(r"@([\w.-]+)")
_WORD = re.compile(r"[a-z]{3,20}")


def sender_runs(envelope: Envelope, first_values: dict[str, str]) -> Runs:
    """`first_values` has the value of the topmost header of each name."""
    domain = domain_of(envelope.sender)
    yield _from_tokens(envelope, domain)
    yield _authentication_tokens(envelope)
    yield _name_tokens(envelope.sender_name[:_LONGEST_NAME], envelope.sender)
    yield _address_tokens(envelope.sender)
    yield _agreement_tokens(envelope, domain)
    yield _other_domain_tokens(envelope.sender, domain, first_values)


def has_disguised_name(envelope: Envelope) -> bool:
    _, tricks = reveal(envelope.sender_name[:_LONGEST_NAME])
    return bool(tricks)


def _from_tokens(envelope: Envelope, domain: str) -> list[str]:
    """An address counts only together with how it arrived, so a forged one is a stranger's."""
    origin = envelope.origin
    host = envelope.sender.rpartition("@")[2]
    way = "proven" if origin.is_proven else f"via {origin.relay or 'unknown'}, {origin.authenticity}"
    return [f"from:{envelope.sender} {way}", f"from:{host} {way}", f"from:*.{domain} {way}"]


def _authentication_tokens(envelope: Envelope) -> list[str]:
    origin = envelope.origin
    doubt = "" if origin.stamp_is_certain else " (claimed)"
    tokens = [f"relay:{origin.relay}", f"auth:{origin.authenticity}{doubt}"]
    for signer in origin.signers[:_MOST_SIGNERS]:
        tokens.append(f"signer:{registered_domain(signer)}{doubt}")
    for result in origin.results[:_MOST_RESULTS]:
        tokens.append(f"auth:{result}{doubt}")
    return tokens


@lru_cache(maxsize=_REMEMBERED_SENDERS)
def _name_tokens(name: str, address: str) -> tuple[str, ...]:
    words = lower_words(name)
    tokens = [f"name:{word}" for word in words[:_MOST_NAME_WORDS]]
    if not words:
        tokens.append("name:(none)")
    _, tricks = reveal(name)
    for trick in tricks:
        tokens.append(f"name:with {trick}")
    if tricks:
        tokens.append(DISGUISED)
    tokens.append(f"agreement:name {_name_against_address(words, address)}")
    return tuple(tokens)


def _name_against_address(words: list[str], address: str) -> str:
    """Where in the address the words of the display name turn up."""
    if not words:
        return "missing"
    label = name_in(domain_of(address))
    if label and label in "".join(words):
        return "is the domain's"
    mailbox, _, host = address.rpartition("@")
    places = {"part of the domain": label, "in a subdomain": host, "before the @": mailbox}
    long_words = [word for word in words if len(word) > 2]
    for place, text in places.items():
        for word in long_words:
            if word in text:
                return place
    return "unlike the address"


@lru_cache(maxsize=_REMEMBERED_SENDERS)
def _address_tokens(address: str) -> tuple[str, ...]:
    mailbox, _, host = address.rpartition("@")
    domain = registered_domain(host)
    subdomains = host.count(".") - domain.count(".")
    besides_letters = sorted(set(shape(domain)) - {"a", "."})
    tokens = [
        f"address:ends in .{domain.rpartition('.')[2]}",
        f"address:starts like {shape(mailbox)[:6]}",
        f"address:{min(3, subdomains)} subdomains",
        f"address:domain with {''.join(besides_letters) or 'letters only'}",
    ]
    for word in _WORD.findall(masked(mailbox))[:3]:
        tokens.append(f"address:{word}@")
    return tuple(tokens)


def _agreement_tokens(envelope: Envelope, domain: str) -> list[str]:
    """A brand's own mail names one domain throughout. An imitation cannot."""
    origin = envelope.origin
    tokens = [f"agreement:relay {'in' if origin.relay == domain else 'outside'} sender's domain"]
    if origin.signers:
        is_own = any(registered_domain(signer) == domain for signer in origin.signers)
        tokens.append(f"agreement:signer {'in' if is_own else 'outside'} sender's domain")
    return tokens


def _other_domain_tokens(sender: str, domain: str, first_values: dict[str, str]) -> list[str]:
    """How the domains in other headers compare with the sender's."""
    tokens = []
    for header in _HEADERS_WITH_DOMAIN:
        if header not in first_values:
            continue
        value = first_values[header].lower()
        host = _DOMAIN.search(value)
        if not host:
            continue
        other_domain = registered_domain(host[1])
        if other_domain != domain:
            tokens.append(f"agreement:{header} outside sender's domain")
            tokens.append(f"domain:{header} {other_domain}")
        elif sender in value:
            tokens.append(f"agreement:{header} is sender")
        else:
            tokens.append(f"agreement:{header} in sender's domain")
    return tokens
