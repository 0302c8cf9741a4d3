"""Find where a message entered the owner's provider, by walking its Received headers from the top.

Each server writes its Received above what it was given. So the top one is the provider's own, and so is
the next if the one above took the message from inside. All under the border may be the sender's invention.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import ip_network
from itertools import islice
from typing import Literal, NamedTuple

from mailfilter.mail.domains import registered_domain, same_owner
from mailfilter.mail.headers import Fields
from mailfilter.mail.limits import MAX_FIELD_LENGTH
from mailfilter.mail.memo import memoized
from mailfilter.mail.syntax import split_comments

_MOST_HOPS = 20
_RECEIVER = re.compile(r" *([^ ;]+)(?:[^;<]*? with +([^ ;]+))?")
_HELO = re.compile(r"\b(?:helo|ehlo)[= ][^ )]*|\bident=[^ )]*")
_IP = re.compile(
    r"(?<![\w.:-])(?:ipv6:)?(?:::ffff:)?((?:\d{1,3}\.){3}\d{1,3}|(?:[\da-f]{0,4}:){2}[\da-f:]{1,35})(?![\w.-])"
)
_NAME = re.compile(r"[a-z0-9_.-]+\.[a-z][a-z0-9-]+")
_REVERSE_NAME = re.compile(rf"\((?:[^ @]*@)?({_NAME.pattern})\.? \[")
# Not ipaddress's is_private, which includes ranges that no provider's network uses.
_PRIVATE = re.compile(r"10\.|192\.168\.|169\.254\.|172\.(?:1[6-9]|2\d|3[01])\.|f[cd]\w\w:|fe80:")
_LOOPBACK = ("127.", "::1")
_SUBMISSION = re.compile(r"(?:utf8|e)?smtps?a|asmtp|local.*")  # RFC 3848: a user of the provider sent it
_MICROSOFT = (".outlook.com", ".office365.com", ".prod.exchangelabs.com")
GMAILS_BORDER = "mx.google.com"
MICROSOFTS_BORDER = ".protection.outlook.com"
_ICLOUD_STORE = re.compile(r"p\d+-mailgateway-[a-z0-9-]+(?:\.icloud\.com|\.me\.com)?")

Side = Literal["inside", "likely inside", "border"]


class Client(NamedTuple):
    """The machine that a server took the message from."""

    claimed: str = ""  # the name that it gave for itself
    name: str = ""  # in reverse DNS
    ips: frozenset[str] = frozenset()
    public_ips: tuple[str, ...] = ()
    is_loopback: bool = False  # it is the server's own machine


class Hop(NamedTuple):
    """One Received header."""

    position: int  # among the fields
    receiver: str
    protocol: str
    client: Client = Client()


class Route(NamedTuple):
    border: Hop | None
    sure_above: int  # fields above this position were written by the provider
    is_icloud: bool = False  # iCloud took it from outside at `border`


def read_route(fields: Fields) -> Route:
    sure_above = 0
    is_sure = True
    is_under_icloud_store = False
    doubtful: Hop | None = None  # the border, unless the next hop is the same provider's
    for hop in islice(_hops(fields), _MOST_HOPS):
        if doubtful and not same_owner(hop.receiver, doubtful.receiver):
            break
        if is_sure:
            sure_above = hop.position
        if is_under_icloud_store and hop.client.public_ips:
            return Route(hop, sure_above, is_icloud=not _is_submission(hop.protocol))
        is_under_icloud_store = not hop.client.ips and bool(_ICLOUD_STORE.fullmatch(hop.receiver))
        side = "inside" if is_under_icloud_store else _side(hop)
        if side == "border":
            return Route(hop, sure_above)
        doubtful = None
        if side == "likely inside":
            is_sure = False
            if hop.client.public_ips:
                doubtful = hop
    return Route(doubtful, sure_above)


def stayed_within_microsoft(fields: Fields) -> bool:
    """Whatever comes from outside a tenant, even from another tenant, passes Microsoft's border."""
    receivers = [hop.receiver for hop in islice(_hops(fields), _MOST_HOPS + 1)]
    if not 0 < len(receivers) <= _MOST_HOPS:
        return False
    return all(name.endswith(_MICROSOFT) and not name.endswith(MICROSOFTS_BORDER) for name in receivers)


def relay_of(hop: Hop) -> str:
    """The client's registered domain, else its address block. Never the name that it claimed."""
    client = hop.client
    if len(client.public_ips) != 1:
        return ""
    return registered_domain(client.name) or _address_block(client.public_ips[0])


def is_private(ip: str) -> bool:
    return ip.startswith(_LOOPBACK) or bool(_PRIVATE.match(ip))


@memoized(most_entries=256, longest_key=50)
def _address_block(ip: str) -> str:
    prefix_length = 48 if ":" in ip else 24
    try:
        return str(ip_network((ip, prefix_length), strict=False))
    except ValueError:
        return ""


@memoized(most_entries=64, longest_key=20)
def _is_submission(protocol: str) -> bool:
    return bool(_SUBMISSION.fullmatch(protocol))


def _side(hop: Hop) -> Side:
    """Whether this hop took the message from within the provider's network."""
    _, receiver, protocol, client = hop
    is_named_border = receiver in ("", GMAILS_BORDER) or receiver.endswith(MICROSOFTS_BORDER)
    if is_named_border or _is_submission(protocol):
        return "border"
    if "lmtp" in protocol or (receiver.endswith(_MICROSOFT) and client.claimed.endswith(_MICROSOFT)):
        return "inside"  # whatever the address: large providers use public ones within
    if client.public_ips:
        return "likely inside" if same_owner(client.name, receiver) else "border"
    if not client.ips:
        if client.claimed:
            return "likely inside" if client.claimed == "localhost" else "border"
        # Postfix names no protocol for mail that a local user or a content filter hands it.
        return "inside" if protocol else "likely inside"
    if "smtp" not in protocol or client.is_loopback:
        return "inside"
    # Behind a proxy or in a container, the whole internet has a private address, and may claim any name.
    return "inside" if same_owner(client.name, receiver) else "likely inside"


def _hops(fields: Fields) -> Iterator[Hop]:
    for position, (name, value) in enumerate(fields):
        if name == "received":
            yield _read_hop(position, value[:MAX_FIELD_LENGTH].lower())


def _read_hop(position: int, value: str) -> Hop:
    if value.startswith("(qmail "):
        return Hop(position, "localhost", "qmail")
    receiver, protocol = _read_receiver(value)
    if not value.startswith("from "):
        return Hop(position, receiver, protocol)
    from_clause = value[len("from ") : value.rfind(" by ")]
    is_smtp = not protocol or "smtp" in protocol
    is_exim = "(exim " in value
    client = _read_client(from_clause, is_smtp, is_exim)
    is_garbled = "(" in client.claimed or '"' in client.claimed
    return Hop(position, "" if is_garbled else receiver, protocol, client)


def _read_receiver(value: str) -> tuple[str, str]:
    """The host after "by" and the protocol after "with"."""
    bare, _ = split_comments(value)
    _, _, by_clause = f" {bare}".partition(" by ")
    if " by " in by_clause:  # the client got one of its own into the header
        return "", ""
    receiver = _RECEIVER.match(by_clause)
    if not receiver:
        return "", ""
    return receiver[1], receiver[2] or ""


@lru_cache(maxsize=128)  # a provider's inner hops are the same in every message
def _read_client(from_clause: str, is_smtp: bool, is_exim: bool) -> Client:
    claimed, _, details = from_clause.strip().partition(" ")
    observed = _HELO.sub("", details).strip()
    ips = frozenset(_IP.findall(observed))
    # The first word is the client's own claim, unless that is given apart.
    is_claim_apart = observed != details.strip()
    if not ips and (is_claim_apart or not is_smtp):
        ips = frozenset(_IP.findall(claimed))
    public_ips = [ip for ip in ips if not is_private(ip)]
    is_loopback = bool(ips) and not public_ips and all(ip.startswith(_LOOPBACK) for ip in ips)
    name = _reverse_name(claimed, observed, is_exim)
    return Client(claimed, name, ips, tuple(public_ips), is_loopback)


def _reverse_name(claimed: str, observed: str, is_exim: bool) -> str:
    if reverse_name := _REVERSE_NAME.match(observed):
        return "" if "may be forged" in observed else reverse_name[1]
    # Exim writes the name that it looked up where others write the claim.
    if is_exim and observed.startswith("([") and _NAME.fullmatch(claimed):
        return claimed
    return ""
