"""Tokens for who sent a message, how well its claims agree, and the software and route that carried it."""

import re
from itertools import dropwhile

from mailfilter.clues.disguises import reveal
from mailfilter.clues.wording import DISGUISED, Runs, about, lower_words, masked
from mailfilter.mail.dates import timestamp
from mailfilter.mail.domains import domain_of, name_in, registered_domain
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import Message

_MOST_HEADERS = 100
_LONGEST_VALUE = 200
_LONGEST_HOP = 500
_MOST_HOPS = 8

_MAILER = "x-mailer user-agent x-mimeole x-priority precedence importance content-language".split()
# The fields that hosts add cannot be listed, so one counts only if mail programs write it or it is signed.
_SENDERS_FIELDS = frozenset(
    """
    from sender reply-to to cc bcc subject date message-id in-reply-to references organization errors-to
    mime-version content-type content-transfer-encoding content-disposition content-description content-class
    accept-language x-accept-language thread-index thread-topic x-ms-has-attach x-msmail-priority x-sender
    list-id list-help list-post list-archive list-subscribe list-unsubscribe list-unsubscribe-post
    mailing-list x-mailing-list x-mailman-version x-beenthere x-loop mail-followup-to resent-from
    dkim-signature domainkey-signature feedback-id auto-submitted disposition-notification-to autocrypt
    """.split()
).union(_MAILER)
_SIGNED_FIELDS = re.compile(r"; *h *=([^;]*)")
_INNER_HOP = re.compile(r"(?!from )|.*?(?:\[127\.| with lmtp)")  # within the host, as to and from its filter
_WITH_DOMAIN = ("reply-to", "return-path", "sender", "message-id")
_PUNCTUATED = ("from", "to", "reply-to", "content-type")
_PHRASE = re.compile(r"[\w.-]+(?: [\w.-]+)*")
_DOMAIN = re.compile(r"@([\w.-]+)")
_HOST = re.compile(r"[ (@=]([a-z0-9][a-z0-9.-]*+)(?<=[a-z]{2})")
_NETWORK = re.compile(r"\[(\d+\.\d+)\.\d+\.\d+\]")
_ZONE = re.compile(r" [+-]\d{4}")
_BOUNDARY = re.compile(r'boundary="?([^";]+)')
_LETTERS = re.compile(r"[a-z]{3,20}")
_LONG_NUMBER = re.compile(r"\d{5,}")  # more likely an id than a version
_RUN = re.compile(r"[a-zA-Z0-9]+")
_SHAPES = bytes(  # a table for bytes.translate
    ord(
        "9" if char.isdigit() else "a" if char > "\x7f" or char.islower() else "A" if char.isupper() else char
    )
    for char in map(chr, range(256))
)


def header_runs(message: Message) -> Runs:
    headers = message.headers[:_MOST_HEADERS]
    first = {name: value[:_LONGEST_VALUE] for name, value in reversed(headers)}
    signed = _SIGNED_FIELDS.search(" ".join([value for name, value in headers if name == "dkim-signature"]))
    signed_names = set(signed[1].lower().replace(" ", "").split(":")) if signed else ()
    yield [f"header:{name[:40]}" for name in first if name in _SENDERS_FIELDS or name in signed_names]
    envelope = message.envelope
    domain, name_words = domain_of(envelope.sender), lower_words(envelope.sender_name[:100])
    yield _sender(envelope, domain, name_words)
    yield _agreement(envelope, domain, name_words, first)
    yield _software(first)
    hops = [value[:_LONGEST_HOP].lower() for name, value in headers if name == "received"]
    yield _recipients(envelope, hops)
    outer_hops = list(dropwhile(_INNER_HOP.match, hops))
    yield _route(outer_hops)
    yield _date(envelope, first.get("date", ""), outer_hops)


def _sender(envelope: Envelope, domain: str, name_words: list[str]) -> list[str]:
    """An address counts only together with how it arrived, so a forged one is a stranger's."""
    origin = envelope.origin
    local, _, host = envelope.sender.rpartition("@")
    doubt = "" if origin.stamp_is_certain else " (claimed)"
    way = "proven" if origin.is_proven else f"via {origin.relay or 'unknown'}, {origin.authenticity}"
    tricks = reveal(envelope.sender_name[:100])[1]
    return [
        f"from:{envelope.sender} {way}",
        f"from:{host} {way}",
        f"from:*.{domain} {way}",
        f"relay:{origin.relay}",
        *[f"signer:{registered_domain(signer)}{doubt}" for signer in origin.signers[:4]],
        *[f"auth:{result}{doubt}" for result in (origin.authenticity, *origin.results[:6])],
        *[f"name:{word}" for word in name_words[:6] or ["(none)"]],
        *[f"name:with {trick}" for trick in tricks],
        *([DISGUISED] if tricks else []),
        *[f"address:{word}@" for word in _LETTERS.findall(masked(local))[:3]],
        f"address:ends in .{domain.rpartition('.')[2]}",
        f"address:starts like {_shape(local)[:6]}",
        f"address:{min(3, host.count('.') - domain.count('.'))} subdomains",
        f"address:domain with {''.join(sorted(set(_shape(domain)) - {'a', '.'})) or 'letters only'}",
    ]


def _agreement(envelope: Envelope, domain: str, name_words: list[str], first: dict[str, str]) -> list[str]:
    """A brand's own mail names one domain throughout. An imitation cannot."""
    origin = envelope.origin
    tokens = [
        f"agreement:name {_name_against_address(name_words, envelope.sender, domain)}",
        f"agreement:relay {'in' if origin.relay == domain else 'outside'} sender's domain",
    ]
    if origin.signers:
        is_own = domain in map(registered_domain, origin.signers)
        tokens.append(f"agreement:signer {'in' if is_own else 'outside'} sender's domain")
    for header in _WITH_DOMAIN:
        if (value := first.get(header, "").lower()) and (found := _DOMAIN.search(value)):
            other = registered_domain(found[1])
            if other != domain:
                tokens += [f"agreement:{header} outside sender's domain", f"domain:{header} {other}"]
            else:
                place = "is sender" if envelope.sender in value else "in sender's domain"
                tokens.append(f"agreement:{header} {place}")
    return tokens


def _name_against_address(words: list[str], address: str, domain: str) -> str:
    if not words:
        return "missing"
    label = name_in(domain)
    if label and label in "".join(words):
        return "is the domain's"
    local, _, host = address.rpartition("@")
    for part, text in (("part of the domain", label), ("in a subdomain", host), ("before the @", local)):
        if any(word in text for word in words if len(word) > 2):
            return part
    return "unlike the address"


def _recipients(envelope: Envelope, received: list[str]) -> list[str]:
    recipients, route, subject = envelope.recipients, " ".join(received), envelope.subject.lower()
    is_addressed = any(address in route for address in recipients[:8])
    self_too = ", the sender too" if envelope.sender in recipients else ""
    is_greeted = any(address.partition("@")[0] in subject for address in recipients[:3])
    return [
        *[f"to:{masked(address)}" for address in recipients[:4]],
        *[f"to:{address.rpartition('@')[2]}" for address in recipients[:4]],
        f"to:{about(len(recipients))} recipients{self_too}",
        f"agreement:delivered to {'a named' if is_addressed else 'an unnamed'} recipient",
        f"agreement:recipient {'in' if is_greeted else 'not in'} subject",
    ]


def _software(first: dict[str, str]) -> list[str]:
    identifier = first.get("message-id", "").partition("@")[0]
    tokens = [f"id:{_outline(identifier)}", f"id:starts like {_shape(identifier[:5])}"]
    tokens += [
        f"id:{name} like {_PHRASE.sub('x', first[name][:80])[:14]}" for name in _PUNCTUATED if name in first
    ]
    for header in _MAILER:
        if value := _LONG_NUMBER.sub("9", first.get(header, "")[:50].lower()):
            tokens += [f"mailer:{header} {value}", f"mailer:{header} {' '.join(_LETTERS.findall(value)[:2])}"]
    if name := first.get("list-id"):
        tokens.append(f"list:{masked(name[-60:].lower())}")
    if boundary := _BOUNDARY.search(first.get("content-type", "")):
        tokens.append(f"id:boundary {_outline(boundary[1])[:16]}")
    return tokens


def _date(envelope: Envelope, date: str, hops: list[str]) -> list[str]:
    zone = _ZONE.search(date)
    tokens = [f"date:zone{zone[0] if zone else ' missing'}", f"date:ends like {_shape(date[-12:])}"]
    if envelope.written is None:
        tokens.append("date:unreadable")
    elif hops and (arrived := timestamp(hops[0].rpartition(";")[2])):
        hours = int((arrived - envelope.written) / 3600)
        span = "hours" if abs(hours) < 24 else "days"
        tokens.append(
            f"date:{span} {'before' if hours > 0 else 'after'} delivery" if hours else "date:on time"
        )
    return tokens


def _route(received: list[str]) -> list[str]:
    clients = " ".join([hop.partition(" by ")[0] for hop in received[:_MOST_HOPS] if hop.startswith("from")])
    return [
        f"route:{len(received)} hops",
        *[f"route:{registered_domain(host)}" for host in set(_HOST.findall(clients)) if "." in host],
        *[f"route:{network}.*" for network in _NETWORK.findall(clients)],
    ]


def _shape(text: str) -> str:
    """`Aa9-` for `Mx7-`."""
    return text.encode(errors="replace").translate(_SHAPES).decode()


def _outline(text: str) -> str:
    """`d4.x3` for `2024.a7f`: the same for all ids that one program makes."""
    return _RUN.sub(lambda run: f"{'d' if run[0].isdigit() else 'x'}{min(len(run[0]), 20)}", text[:60])[:30]
