"""Tokens for who sent a message, how well its claims agree, and the software and route that carried it."""

import re

from mailfilter.clues.wording import about, disguises, lower_words
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import Message

_MOST_HEADERS = 100
_LONGEST_VALUE = 200
_LONGEST_HOP = 300
_MOST_HOPS = 8

_MAILER = (
    "x-mailer",
    "user-agent",
    "x-mimeole",
    "x-priority",
    "precedence",
    "importance",
    "content-language",
)
_WITH_DOMAIN = ("reply-to", "return-path", "sender", "message-id")
_PUNCTUATED = ("from", "to", "reply-to", "content-type")
_PHRASE = re.compile(r"[\w.-]+(?: [\w.-]+)*")
_DOMAIN = re.compile(r"@([\w.-]+)")
_HOST = re.compile(r"[ (@=]([a-z0-9][a-z0-9.-]*+)(?<=[a-z]{2})")
_NETWORK = re.compile(r"\[(\d+\.\d+)\.\d+\.\d+\]")
_ZONE = re.compile(r" [+-]\d{4}")
_BOUNDARY = re.compile(r'boundary="?([^";]+)')
_LETTERS = re.compile(r"[a-z]{3,20}")
_RUN = re.compile(r"[a-zA-Z0-9]+")
_SHAPES = bytes(
    ord(
        "9"
        if chr(c).isdigit()
        else "a"
        if c > 127 or chr(c).islower()
        else "A"
        if chr(c).isupper()
        else chr(c)
    )
    for c in range(256)
)


def sender_domain(envelope: Envelope) -> str:
    return registered_domain(envelope.sender.rpartition("@")[2])


def header_tokens(message: Message) -> list[str]:
    headers = message.headers[:_MOST_HEADERS]
    first = {name: value[:_LONGEST_VALUE] for name, value in reversed(headers)}
    envelope = message.envelope
    received = [value[:_LONGEST_HOP].lower() for name, value in headers if name == "received"]
    return [
        *_sender(envelope),
        *_agreement(envelope, first),
        *_recipients(envelope, received),
        *_software(first),
        *_date(envelope, first.get("date", "")),
        *_route(received),
        *[f"header:{name[:40]}" for name in first],
    ]


def _sender(envelope: Envelope) -> list[str]:
    """An address counts only together with how it arrived, so a forged one is a stranger's."""
    origin, domain = envelope.origin, sender_domain(envelope)
    local, _, host = envelope.sender.rpartition("@")
    doubt = "" if origin.stamp_is_certain else " (claimed)"
    way = "proven" if origin.is_proven else f"via {origin.relay or 'unknown'}, {origin.authenticity}"
    name = lower_words(envelope.sender_name[:100])[:6]
    return [
        f"from:{envelope.sender} {way}",
        f"from:{host} {way}",
        f"from:*.{domain} {way}",
        f"relay:{origin.relay}",
        *[f"signer:{registered_domain(signer)}{doubt}" for signer in origin.signers[:4]],
        *[f"auth:{result}{doubt}" for result in (origin.authenticity, *origin.results[:6])],
        *[f"name:{word}" for word in name or ["(none)"]],
        *[f"name:with {trick}" for trick in disguises(envelope.sender_name[:100])],
        *[f"address:{word}@" for word in _LETTERS.findall(local)[:3]],
        f"address:ends in .{domain.rpartition('.')[2]}",
        f"address:starts like {_shape(local)[:6]}",
        f"address:{min(3, host.count('.') - domain.count('.'))} subdomains",
        f"address:domain with {''.join(sorted(set(_shape(domain)) - {'a', '.'})) or 'letters only'}",
    ]


def _agreement(envelope: Envelope, first: dict[str, str]) -> list[str]:
    """A brand's own mail names one domain throughout. An imitation cannot."""
    domain, origin = sender_domain(envelope), envelope.origin
    tokens = [
        f"agreement:name {_name_against_address(envelope, domain)}",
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


def _name_against_address(envelope: Envelope, domain: str) -> str:
    words = lower_words(envelope.sender_name[:100])
    if not words:
        return "missing"
    label = domain.partition(".")[0].replace("-", "")
    if label and label in "".join(words):
        return "is the domain's"
    local, _, host = envelope.sender.rpartition("@")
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
        *[f"to:{address}" for address in recipients[:4]],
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
        if value := first.get(header, "")[:50].lower():
            tokens += [f"mailer:{header} {value}", f"mailer:{header} {' '.join(_LETTERS.findall(value)[:2])}"]
    if name := first.get("list-id"):
        tokens.append(f"list:{name[-60:].lower()}")
    if boundary := _BOUNDARY.search(first.get("content-type", "")):
        tokens.append(f"id:boundary {_outline(boundary[1])[:16]}")
    return tokens


def _date(envelope: Envelope, date: str) -> list[str]:
    zone = _ZONE.search(date)
    tokens = [f"date:zone{zone[0] if zone else ' missing'}", f"date:ends like {_shape(date[-12:])}"]
    if envelope.written is None:
        tokens.append("date:unreadable")
    elif envelope.delivered is not None:
        hours = int((envelope.delivered - envelope.written) / 3600)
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
