"""Who wrote a message and to whom, as far as the world's clues need to know."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from mailfilter.clues.words import lower_words
from mailfilter.clues.world.claims import latin_words
from mailfilter.clues.world.repute import REPUTABLE, Repute, repute_of, sending_host
from mailfilter.mail.domains import domain_of, name_in, registered_domain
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
    words = [word for word in lower_words(display_name[:100]) if word.isalnum()]
    return " ".join(sorted(words))


@dataclass(slots=True)
class Source:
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
    foreign_hosts: set[str]  # those of the linked hosts that are outside the author's domain
    has_own_domain: bool  # and not one that strangers share
    name_fits_domain: bool
    is_at_home: bool  # its domain is the owner's, as with their server's reports and their site's form

    def other_signers(self) -> list[str]:
        """The signers outside the author's domain."""
        signers = self.message.envelope.origin.signers[:_MOST_SIGNERS]
        return [signer for signer in signers if registered_domain(signer) != self.domain]


def source_of(message: Message, own_addresses: frozenset[str] = frozenset()) -> Source:
    envelope = message.envelope
    name = envelope.sender_name
    address = envelope.sender
    replies_to = envelope.author.behind
    is_signed = envelope.origin.authenticity == "pass"
    if "@" in replies_to and address == envelope.list_address:  # the list moved the author to Reply-To
        name = name.rpartition(" via ")[0] or name
        address = replies_to
        replies_to = ""
        is_signed = False
    host = sending_host(address)
    domain = registered_domain(host)
    has_failed = envelope.origin.authenticity == "fail" and not envelope.list_address
    repute = repute_of(host)
    if has_failed and repute in REPUTABLE:  # a forger has no share in a domain's good name
        repute = Repute.UNKNOWN
    first_recipient = envelope.recipients[0] if envelope.recipients else ""
    recipient_host = sending_host(envelope.list_address or first_recipient)
    owners = own_addresses | _delivered_to(message)
    linked_hosts, foreign_hosts = _linked_and_foreign_hosts(message, recipient_host, domain)
    has_own_domain = bool(domain) and repute not in _SHARED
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
        linked_hosts=linked_hosts,
        foreign_hosts=foreign_hosts,
        has_own_domain=has_own_domain,
        name_fits_domain=_fits_domain(name, domain),
        is_at_home=has_own_domain and not has_failed and _is_owners_domain(domain, owners),
    )


def _linked_and_foreign_hosts(
    message: Message, recipient_host: str, domain: str
) -> tuple[set[str], set[str]]:
    linked = set()
    foreign = set()
    recipients_domain = registered_domain(recipient_host)
    for host in {link.host for link in message.links[:MOST_LINKS]}:
        linked_domain = registered_domain(host)
        if not host or linked_domain == recipients_domain:
            continue
        linked.add(host)
        if linked_domain != domain:
            foreign.add(host)
    return linked, foreign


def _is_owners_domain(domain: str, owners: frozenset[str]) -> bool:
    return any(domain_of(owner) == domain for owner in owners)


@lru_cache(maxsize=256)
def _fits_domain(name: str, domain: str) -> bool:
    """Whether the display name holds the domain's name, or that holds a word of the display name."""
    words = [word.lower() for word in latin_words(name)]
    label = name_in(domain)
    if len(label) > 1 and label in "".join(words):
        return True
    return any(word in label for word in words if len(word) > 3)


def _delivered_to(message: Message) -> set[str]:
    """The sender writes To. Only the fields down to the top Received are sure to be the owner's server's."""
    addresses = set()
    for name, value in message.headers:
        if name in ("delivered-to", "x-original-to", "envelope-to"):
            addresses.add(value.lower().strip("<> "))
        elif name == "received":
            recipients = _DELIVERED_FOR.findall(value.lower())
            if recipients:
                addresses.add(recipients[-1])
            return addresses
    return set()
