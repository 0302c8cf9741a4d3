"""Ask each message the same few questions. One answer to each keeps a token's share of the score constant."""

import re
from typing import NamedTuple

from mailfilter.clues.acquaintance import Acquaintance, name_key
from mailfilter.clues.world.answers import WARNINGS, Answer, linked_to, sent_from, signed_by, signed_too_by
from mailfilter.clues.world.claims import brand_in, latin_words
from mailfilter.clues.world.standing import DISPOSABLE, OBSCURE, REPUTABLE, Repute, standing_of
from mailfilter.mail.domains import name_in, registered_domain
from mailfilter.mail.links import host_of
from mailfilter.mail.message import Message

_MOST_LINKS = 40
_MOST_SIGNERS = 4
_SHORTEST_NAME = 6
_MOST_SOUGHT = 20  # recipients
_RANK = {standing: rank for rank, standing in enumerate(Repute)}
_DELIVERY_HEADERS = ("delivered-to", "x-original-to", "received")


class Source(NamedTuple):
    """Who wrote a message, seen past a mailing list that sent it under its own address."""

    message: Message
    name: str
    domain: str
    standing: Repute
    is_signed: bool
    reply_host: str  # "" if replies go to the author, a list or a recipient
    recipient_host: str  # of the list, or else of the first recipient


def world_tokens(message: Message, acquaintance: Acquaintance) -> list[str]:
    header_names = {name for name, _ in message.headers}
    if "from" not in header_names:
        return []
    facts = facts_of(message)
    links = _links(facts)
    may_be_forged = facts.standing in REPUTABLE and not facts.is_signed and links in WARNINGS
    return [
        sent_from(facts.standing),
        Answer.LIKE_A_FORGERY if may_be_forged else signed_by(facts.standing, is_signed=facts.is_signed),
        _other_signer(facts),
        links,
        _claim(facts, acquaintance),
        _replies(facts),
        _addressee(message, acquaintance.own_addresses),
        _manner(facts, header_names),
    ]


def facts_of(message: Message) -> Source:
    envelope = message.envelope
    name, host, is_signed = (
        envelope.sender_name,
        _host(envelope.sender),
        envelope.origin.authenticity == "pass",
    )
    reply_host = _host(envelope.author.behind)
    if reply_host and envelope.sender == envelope.list_address:
        name, host, is_signed, reply_host = name.rpartition(" via ")[0] or name, reply_host, False, ""
    recipient_host = _host(envelope.list_address or "".join(envelope.recipients[:1]))
    return Source(
        message, name, registered_domain(host), standing_of(host), is_signed, reply_host, recipient_host
    )


def linked_hosts(facts: Source) -> set[str]:
    """Not those of a list's footer, or of the owner's own site."""
    hosts, home = (
        {link.host for link in facts.message.links[:_MOST_LINKS]},
        registered_domain(facts.recipient_host),
    )
    return {host for host in hosts if host and registered_domain(host) != home}


def other_signers(facts: Source) -> list[str]:
    signers = facts.message.envelope.origin.signers[:_MOST_SIGNERS]
    return [signer for signer in signers if registered_domain(signer) != facts.domain]


def _host(address: str) -> str:
    return address.rpartition("@")[2] if "@" in address else ""


def _bears_its_name(account: str, facts: Source) -> bool:
    """A small firm's hosted shop and its free mail address are called what its domain is."""
    label = name_in(facts.domain)
    is_own_domain = facts.standing not in (Repute.FREE_MAIL, Repute.BULK_MAILER)
    return is_own_domain and len(label) >= _SHORTEST_NAME and label in re.sub("[-._]", "", account)


def _other_signer(facts: Source) -> str:
    standings = list(map(standing_of, other_signers(facts)))
    return signed_too_by(min(standings, key=_RANK.__getitem__)) if standings else Answer.NO_OTHER_SIGNER


def _links(facts: Source) -> str:
    """The least reassuring one counts, since spam pads itself with links to famous sites."""
    links, hosts = facts.message.links[:_MOST_LINKS], linked_hosts(facts)
    standings = {
        host: standing_of(host)
        for host in hosts
        if registered_domain(host) != facts.domain and not _bears_its_name(host.partition(".")[0], facts)
    }
    if not standings:
        return Answer.OWN_LINKS if hosts else Answer.NO_LINKS
    worst = max(standings.values(), key=_RANK.__getitem__)
    if worst not in OBSCURE:
        return linked_to(worst if worst is Repute.BULK_MAILER else Repute.KNOWN)
    shown = [host_of(link.text) for link in links if "." in link.text and standings.get(link.host) in OBSCURE]
    return Answer.MASKED_LINK if any(standing_of(host) in REPUTABLE for host in shown) else linked_to(worst)


def _claim(facts: Source, acquaintance: Acquaintance) -> str:
    """What the display name, or else the subject, says about the author."""
    usual = acquaintance.domains_by_name.get(name_key(facts.name)) if acquaintance.domains_by_name else None
    if usual and facts.domain not in usual:
        return Answer.GOOD_SENDERS_NAME
    words, label = latin_words(facts.name), name_in(facts.domain)
    lower = [word.lower() for word in words]
    fits = (len(label) > 1 and label in "".join(lower)) or any(
        word in label for word in lower if len(word) > 3
    )
    if facts.standing is not Repute.FAMOUS and (brand := brand_in(facts.name)):
        # Anyone can register a brand's name with something added. Only the brand gets it known.
        may_own = fits or not brand.isascii() or brand.lower() in label
        if not (may_own and facts.standing is Repute.KNOWN):
            return Answer.BRAND_IN_NAME
    home = facts.recipient_host
    if "." in home and home in facts.name.lower() and registered_domain(home) != facts.domain:
        return Answer.OWNERS_DOMAIN_IN_NAME
    if fits:
        return Answer.FITTING_NAME
    if facts.standing not in REPUTABLE and brand_in(facts.message.envelope.subject):
        return Answer.BRAND_IN_SUBJECT
    return Answer.NO_CLAIM


def _replies(facts: Source) -> str:
    if not facts.reply_host:
        return Answer.REPLIES_HOME
    # The form on the owner's own site sends for its visitors.
    is_form = facts.standing is not Repute.FREE_MAIL and facts.domain == registered_domain(
        facts.recipient_host
    )
    if standing_of(facts.reply_host) is Repute.FREE_MAIL and not is_form:
        is_own = _bears_its_name(facts.message.envelope.author.behind.partition("@")[0], facts)
        return Answer.REPLIES_ELSEWHERE if is_own else Answer.REPLIES_TO_FREE_MAIL
    return (
        Answer.REPLIES_HOME
        if registered_domain(facts.reply_host) == facts.domain
        else Answer.REPLIES_ELSEWHERE
    )


def _addressee(message: Message, own: frozenset[str]) -> str:
    """An alias that the server delivered to is the owner's too, and so is a list."""
    envelope, named = message.envelope, message.envelope.recipients
    if named and named[0] in envelope.subject.lower() and not _is_invitation(message):
        return Answer.ADDRESS_IN_SUBJECT
    if envelope.list_address or not own.isdisjoint(named):
        return Answer.ADDRESSED
    if named in ((), (envelope.sender,)):
        return Answer.TO_NOBODY
    if not own:
        return Answer.ADDRESSED
    route = " ".join([value for name, value in message.headers if name in _DELIVERY_HEADERS]).lower()
    return Answer.ADDRESSED if any(address in route for address in named[:_MOST_SOUGHT]) else Answer.TO_OTHERS


def _is_invitation(message: Message) -> bool:
    """Calendars put the guest's address in the subject."""
    return any(part.content_type == "text/calendar" for part in message.parts)


def _manner(facts: Source, header_names: set[str]) -> str:
    envelope = facts.message.envelope
    if "list-unsubscribe-post" in header_names and not envelope.list_address:
        return Answer.ONE_CLICK
    # The large providers have required the header of bulk mail since 2024. Old firms still go without.
    if facts.standing in DISPOSABLE and "list-unsubscribe" not in header_names:
        links = facts.message.links[-_MOST_LINKS:]
        if any("unsub" in f"{link.text} {link.url}".lower() for link in links):
            return Answer.UNDECLARED_BULK
    return Answer.IN_THREAD if envelope.references else Answer.UNPROMPTED
