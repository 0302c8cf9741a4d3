"""Ask each message the same few questions. One answer to each keeps a token's share of the score constant."""

import re
from typing import NamedTuple

from mailfilter.clues.acquaintance import Acquaintance, name_key
from mailfilter.clues.world.answers import Answer, linked_to, sent_from, signed_by, signed_too_by
from mailfilter.clues.world.claims import brand_in, latin_words
from mailfilter.clues.world.standing import DISPOSABLE, OBSCURE, REPUTABLE, Standing, standing_of
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.links import Link, host_of
from mailfilter.mail.message import Message

_MOST_LINKS = 40
_MOST_SIGNERS = 4
_LONGEST_VALUE = 300
_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]{1,64}@[\w.-]+")
_RANK = {standing: rank for rank, standing in enumerate(Standing)}
_DELIVERY_HEADERS = ("delivered-to", "x-original-to", "received")


class Facts(NamedTuple):
    """Who wrote a message, seen past a mailing list that sent it under its own address."""

    message: Message
    fields: dict[str, str]
    name: str
    address: str
    domain: str
    standing: Standing
    is_signed: bool
    reply_address: str  # "" if replies go to the author or the list
    list_address: str  # of a list that its members write to


def world_tokens(message: Message, acquaintance: Acquaintance) -> list[str]:
    facts = facts_of(message)
    if "from" not in facts.fields:
        return []
    return [
        sent_from(facts.standing),
        signed_by(facts.standing, is_signed=facts.is_signed),
        _other_signer(facts),
        _links(facts),
        _claim(facts, acquaintance),
        _replies(facts),
        _addressee(facts, acquaintance),
        _manner(facts),
    ]


def facts_of(message: Message) -> Facts:
    envelope, fields = message.envelope, dict(reversed(message.headers))
    name, address, is_signed = envelope.sender_name, envelope.sender, envelope.origin.authenticity == "pass"
    list_address, reply = _address_in(fields.get("list-post", "")), _address_in(fields.get("reply-to", ""))
    if reply and address == list_address != reply:
        name, address, is_signed = name.rpartition(" via ")[0] or name, reply, False
    host = address.rpartition("@")[2]
    reply = "" if reply in (address, list_address) else reply
    domain, standing = registered_domain(host), standing_of(host)
    return Facts(message, fields, name, address, domain, standing, is_signed, reply, list_address)


def telling_links(facts: Facts) -> list[Link]:
    """Not those of a list's footer."""
    links = [link for link in facts.message.links[:_MOST_LINKS] if link.host]
    if not facts.list_address:
        return links
    footer = registered_domain(facts.list_address.rpartition("@")[2])
    return [link for link in links if registered_domain(link.host) != footer]


def other_signers(facts: Facts) -> list[str]:
    signers = facts.message.envelope.origin.signers[:_MOST_SIGNERS]
    return [signer for signer in signers if registered_domain(signer) != facts.domain]


def _address_in(value: str) -> str:
    found = _ADDRESS.findall(value[:_LONGEST_VALUE].lower()) if value else None
    return found[-1] if found else ""


def _other_signer(facts: Facts) -> str:
    standings = list(map(standing_of, other_signers(facts)))
    return signed_too_by(min(standings, key=_RANK.__getitem__)) if standings else Answer.NO_OTHER_SIGNER


def _links(facts: Facts) -> str:
    """The least reassuring one counts, since spam pads itself with links to famous sites."""
    links = telling_links(facts)
    hosts = {link.host for link in links}
    standings = {host: standing_of(host) for host in hosts if registered_domain(host) != facts.domain}
    if not standings:
        return Answer.OWN_LINKS if hosts else Answer.NO_LINKS
    worst = max(standings.values(), key=_RANK.__getitem__)
    if worst not in OBSCURE:
        return linked_to(worst if worst is Standing.BULK_MAILER else Standing.KNOWN)
    shown = [host_of(link.text) for link in links if "." in link.text and standings.get(link.host) in OBSCURE]
    return Answer.MASKED_LINK if any(standing_of(host) in REPUTABLE for host in shown) else linked_to(worst)


def _claim(facts: Facts, acquaintance: Acquaintance) -> str:
    """What the display name, or else the subject, says about the author."""
    usual = acquaintance.domains_by_name.get(name_key(facts.name)) if acquaintance.domains_by_name else None
    if usual and facts.domain not in usual:
        return Answer.GOOD_SENDERS_NAME
    words, label = latin_words(facts.name), facts.domain.partition(".")[0].replace("-", "")
    if facts.standing not in REPUTABLE and brand_in(words):
        return Answer.BRAND_IN_NAME
    for recipient in facts.message.envelope.recipients[:1]:
        host = recipient.rpartition("@")[2]
        if "." in host and host in facts.name.lower() and registered_domain(host) != facts.domain:
            return Answer.OWNERS_DOMAIN_IN_NAME
    lower = [word.lower() for word in words]
    if (len(label) > 1 and label in "".join(lower)) or any(word in label for word in lower if len(word) > 3):
        return Answer.FITTING_NAME
    if facts.standing not in REPUTABLE and brand_in(latin_words(facts.message.envelope.subject)):
        return Answer.BRAND_IN_SUBJECT
    return Answer.NO_CLAIM


def _replies(facts: Facts) -> str:
    if not facts.reply_address:
        return Answer.REPLIES_HOME
    host = facts.reply_address.rpartition("@")[2]
    if standing_of(host) is Standing.FREE_MAIL:
        return Answer.REPLIES_TO_FREE_MAIL
    return Answer.REPLIES_HOME if registered_domain(host) == facts.domain else Answer.REPLIES_ELSEWHERE


def _addressee(facts: Facts, acquaintance: Acquaintance) -> str:
    """An alias that the server delivered to is the owner's too, and so is a list."""
    envelope, own = facts.message.envelope, acquaintance.own_addresses
    named = set(envelope.recipients)
    if any(address in envelope.subject.lower() for address in envelope.recipients[:1]):
        return Answer.ADDRESS_IN_SUBJECT
    if facts.list_address or not own.isdisjoint(named):
        return Answer.ADDRESSED
    if not named - {envelope.sender}:
        return Answer.TO_NOBODY
    if not own:
        return Answer.ADDRESSED
    route = " ".join([value for name, value in facts.message.headers if name in _DELIVERY_HEADERS]).lower()
    return Answer.ADDRESSED if any(address in route for address in named) else Answer.TO_OTHERS


def _manner(facts: Facts) -> str:
    if "list-unsubscribe-post" in facts.fields and not facts.list_address:
        return Answer.ONE_CLICK
    # The large providers have required the header of bulk mail since 2024. Old firms still go without.
    if facts.standing in DISPOSABLE and "list-unsubscribe" not in facts.fields:
        links = facts.message.links[-_MOST_LINKS:]
        if any("unsub" in f"{link.text} {link.url}".lower() for link in links):
            return Answer.UNDECLARED_BULK
    return Answer.IN_THREAD if facts.message.envelope.references else Answer.UNPROMPTED
