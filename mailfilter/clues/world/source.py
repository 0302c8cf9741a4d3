"""Who wrote a message and to whom, as far as the world's clues need to know."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mailfilter.clues.wording import lower_words
from mailfilter.clues.world.claims import latin_words
from mailfilter.clues.world.repute import REPUTABLE, Repute, repute_of, sending_host
from mailfilter.mail.domains import domain_of, name_in, registered_domain, same_owner
from mailfilter.mail.message import Message

MOST_LINKS = 40
_MOST_SIGNERS = 4
_DELIVERED_FOR = re.compile(r" for <?([^\s<>;]+@[^\s<>;]+)")
_SHARED = (Repute.FREE_MAIL, Repute.RELAY, Repute.BULK_MAILER)


@dataclass(frozen=True, slots=True)
class Acquaintance:
    """It must hold nothing that was learned from the message being read, or a clue gives its label away."""

    own_addresses: frozenset[str] = frozenset()  # in lower case
    # For each good sender's `name_key`, the registered domains that have sent good mail under that name.
    domains_by_name: Mapping[str, frozenset[str]] = field(default_factory=dict)


NO_ACQUAINTANCE = Acquaintance()


def name_key(display_name: str) -> str:
    """The same for `Ann Lee`, `LEE, Ann` and a disguise of either. Empty if there is no word."""
    return " ".join(sorted(filter(str.isalnum, lower_words(display_name[:100]))))


class Source(NamedTuple):
    """The author, seen past a mailing list that sent the message under its own address."""

    message: Message
    name: str
    mailbox: str  # what stands before the @
    host: str
    domain: str
    repute: Repute
    is_signed: bool
    has_failed: bool  # the owner's server found its From domain forged
    reply_host: str  # "" if replies go to the author, a list or a recipient
    recipient_host: str  # of the list, or else of the first recipient
    owners: frozenset[str]  # the owner's addresses
    linked_hosts: set[str]  # not those of a list's footer, or of the owner's own site
    name_fits_domain: bool
    is_at_home: bool  # its domain is the owner's, as with their server's reports and their site's form

    @property
    def has_own_domain(self) -> bool:
        return bool(self.domain) and self.repute not in _SHARED

    def other_signers(self) -> list[str]:
        signers = self.message.envelope.origin.signers[:_MOST_SIGNERS]
        return [signer for signer in signers if registered_domain(signer) != self.domain]


def source_of(message: Message, own_addresses: frozenset[str] = frozenset()) -> Source:
    envelope = message.envelope
    name, address, replies_to = envelope.sender_name, envelope.sender, envelope.author.behind
    is_signed = envelope.origin.authenticity == "pass"
    if "@" in replies_to and address == envelope.list_address:
        name = name.rpartition(" via ")[0] or name
        address, replies_to, is_signed = replies_to, "", False
    host = sending_host(address)
    domain = registered_domain(host)
    has_failed = envelope.origin.authenticity == "fail" and not envelope.list_address
    repute = repute_of(host)
    if has_failed and repute in REPUTABLE:  # a forger has no share in a domain's good name
        repute = Repute.UNKNOWN
    recipient_host = sending_host(envelope.list_address or "".join(envelope.recipients[:1]))
    owners = own_addresses | _delivered_to(message)
    hosts = {link.host for link in message.links[:MOST_LINKS]}
    may_be_home = bool(domain) and repute not in _SHARED and not has_failed
    return Source(
        message=message,
        name=name,
        mailbox=address.rpartition("@")[0],
        host=host,
        domain=domain,
        repute=repute,
        is_signed=is_signed,
        has_failed=has_failed,
        reply_host=sending_host(replies_to),
        recipient_host=recipient_host,
        owners=owners,
        linked_hosts={host for host in hosts if host and not same_owner(host, recipient_host)},
        name_fits_domain=_fits_domain(name, domain),
        is_at_home=may_be_home and domain in map(domain_of, owners),
    )


def _fits_domain(name: str, domain: str) -> bool:
    words = [word.lower() for word in latin_words(name)]
    label = name_in(domain)
    is_whole = len(label) > 1 and label in "".join(words)
    return is_whole or any(word in label for word in words if len(word) > 3)


def _delivered_to(message: Message) -> set[str]:
    """The sender writes To. Only the fields down to the top Received are sure to be the owner's server's."""
    addresses = set()
    for name, value in message.headers:
        if name in ("delivered-to", "x-original-to", "envelope-to"):
            addresses.add(value.lower().strip("<> "))
        elif name == "received":
            return addresses.union(_DELIVERED_FOR.findall(value.lower())[-1:])
    return set()
