"""Tokens for a message's headers: its recipients, and the software and route that carried it."""

import re
from functools import lru_cache
from itertools import dropwhile

from mailfilter.clues.runs import Runs, about
from mailfilter.clues.sender import sender_runs
from mailfilter.clues.shapes import outline, punctuation, shape
from mailfilter.clues.words import masked
from mailfilter.mail.dates import timestamp
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import Message

_MOST_HEADERS = 100
_LONGEST_VALUE = 200
_LONGEST_HOP = 500
_MOST_HOPS = 8

_MAILER_FIELDS = "x-mailer user-agent x-mimeole x-priority precedence importance content-language".split()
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
).union(_MAILER_FIELDS)
_SIGNED_FIELDS = re.compile(r"; *h *=([^;]*)")
_PUNCTUATED_FIELDS = ("from", "to", "reply-to", "content-type")
_HOST = re.compile(r"[ (@=]([a-z0-9][a-z0-9-]*+\.[a-z0-9.-]*+)(?<=[a-z]{2})")
_NETWORK = re.compile(r"\[(\d+\.\d+)\.\d+\.\d+\]")
_ZONE = re.compile(r" [+-]\d{4}")
_BOUNDARY = re.compile(r'boundary="?([^";]+)')
_WORD = re.compile(r"[a-z]{3,20}")
_LONG_NUMBER = re.compile(r"\d{5,}")  # more likely an id than a version


def header_runs(message: Message) -> Runs:
    envelope = message.envelope
    first_values: dict[str, str] = {}
    hops = []
    signatures = []
    for name, value in message.headers[:_MOST_HEADERS]:
        if name not in first_values:
            first_values[name] = value[:_LONGEST_VALUE]
        if name == "received":
            hops.append(value[:_LONGEST_HOP].lower())
        elif name == "dkim-signature":
            signatures.append(value)
    yield _field_tokens(first_values, signatures)
    yield from sender_runs(envelope, first_values)
    yield _recipient_tokens(envelope)
    yield _delivery_tokens(envelope, hops)
    yield _id_tokens(first_values)
    yield _software_tokens(first_values)
    outer_hops = list(dropwhile(_is_inner_hop, hops))
    yield _route_tokens(outer_hops)
    yield _date_tokens(envelope, first_values.get("date", ""), outer_hops)


def _field_tokens(first_values: dict[str, str], signatures: list[str]) -> list[str]:
    """Which fields the sender wrote."""
    names = first_values.keys() & _SENDERS_FIELDS
    signed = _SIGNED_FIELDS.search(" ".join(signatures))
    if signed:
        signed_names = signed[1].lower().replace(" ", "").split(":")
        names |= first_values.keys() & signed_names
    return [f"header:{name[:40]}" for name in names]


def _recipient_tokens(envelope: Envelope) -> list[str]:
    recipients = envelope.recipients
    sender_too = ", the sender too" if envelope.sender in recipients else ""
    tokens = [f"to:{about(len(recipients))} recipients{sender_too}"]
    for address in recipients[:4]:
        tokens.append(f"to:{masked(address)}")
        tokens.append(f"to:{address.rpartition('@')[2]}")
    return tokens


def _delivery_tokens(envelope: Envelope, hops: list[str]) -> list[str]:
    """Whether the route and the subject agree with the recipients that the message names."""
    route = " ".join(hops)
    subject = envelope.subject.lower()
    is_addressed = any(address in route for address in envelope.recipients[:8])
    is_greeted = any(address.partition("@")[0] in subject for address in envelope.recipients[:3])
    return [
        f"agreement:delivered to {'a named' if is_addressed else 'an unnamed'} recipient",
        f"agreement:recipient {'in' if is_greeted else 'not in'} subject",
    ]


def _id_tokens(first_values: dict[str, str]) -> list[str]:
    """The habits that identify a mail program, whatever it calls itself."""
    identifier = first_values.get("message-id", "").partition("@")[0]
    tokens = [f"id:{outline(identifier)}", f"id:starts like {shape(identifier[:5])}"]
    for name in _PUNCTUATED_FIELDS:
        if name in first_values:
            tokens.append(f"id:{name} like {punctuation(first_values[name][:80])}")
    boundary = _BOUNDARY.search(first_values.get("content-type", ""))
    if boundary:
        tokens.append(f"id:boundary {outline(boundary[1])[:16]}")
    return tokens


def _software_tokens(first_values: dict[str, str]) -> list[str]:
    """What a mail program or a list says of itself."""
    tokens: list[str] = []
    for name in _MAILER_FIELDS:
        if first_values.get(name):
            tokens += _mailer_tokens(name, first_values[name][:50])
    list_id = first_values.get("list-id")
    if list_id:
        tokens.append(f"list:{masked(list_id[-60:].lower())}")
    return tokens


@lru_cache(maxsize=128)
def _mailer_tokens(name: str, value: str) -> tuple[str, str]:
    """The value with its version, and without."""
    with_version = _LONG_NUMBER.sub("9", value.lower())
    first_words = " ".join(_WORD.findall(with_version)[:2])
    return f"mailer:{name} {with_version}", f"mailer:{name} {first_words}"


def _date_tokens(envelope: Envelope, date: str, hops: list[str]) -> list[str]:
    zone = _ZONE.search(date)
    tokens = [f"date:zone{zone[0] if zone else ' missing'}", f"date:ends like {shape(date[-12:])}"]
    if envelope.written is None:
        tokens.append("date:unreadable")
    elif hops:
        arrived = timestamp(hops[0].rpartition(";")[2])
        if arrived:
            tokens.append(_delay_token(seconds=arrived - envelope.written))
    return tokens


def _delay_token(seconds: float) -> str:
    hours = int(seconds / 3600)
    if not hours:
        return "date:on time"
    span = "hours" if abs(hours) < 24 else "days"
    side = "before" if hours > 0 else "after"
    return f"date:{span} {side} delivery"


def _is_inner_hop(hop: str) -> bool:
    """Whether the message stayed within the host, as on the way to and from its filter."""
    line = hop.partition("\n")[0]
    return not line.startswith("from ") or "[127." in line or " with lmtp" in line


def _route_tokens(hops: list[str]) -> list[str]:
    tokens = [f"route:{len(hops)} hops"]
    for hop in hops[:_MOST_HOPS]:
        if hop.startswith("from"):
            tokens += _client_tokens(hop.partition(" by ")[0])
    return tokens


@lru_cache(maxsize=256)
def _client_tokens(from_clause: str) -> tuple[str, ...]:
    """The domains and the networks of the machine that handed the message on."""
    hosts = set(_HOST.findall(f" {from_clause}"))
    tokens = [f"route:{registered_domain(host)}" for host in hosts]
    for network in _NETWORK.findall(from_clause):
        tokens.append(f"route:{network}.*")
    return tuple(tokens)
