"""Find where a message entered the owner's provider, by walking its Received headers from the top.

Each server writes its Received above what it was given. So the top one is the provider's own, and so is
the next if the one above took the message from inside. All under the border may be the sender's invention.
"""

import re
from collections.abc import Iterator
from ipaddress import ip_network
from itertools import islice
from typing import Literal, NamedTuple

from mailfilter.mail.domains import registered_domain, same_owner
from mailfilter.mail.headers import Fields
from mailfilter.mail.limits import MAX_FIELD_LENGTH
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
GMAILS_BORDER, MICROSOFTS_BORDER = "mx.google.com", ".protection.outlook.com"
_ICLOUD_STORE = re.compile(r"p\d+-mailgateway-[a-z0-9-]+(?:\.icloud\.com|\.me\.com)?")

Side = Literal["inside", "likely inside", "border"]


class Hop(NamedTuple):
    position: int  # among the fields
    receiver: str
    protocol: str
    claimed: str = ""  # the name that the client gave for itself
    name: str = ""  # the client's name in reverse DNS
    ips: frozenset[str] = frozenset()


class Route(NamedTuple):
    border: Hop | None
    sure_above: int  # fields above this position were written by the provider
    is_icloud: bool = False  # iCloud took it from outside at `border`


def read_route(fields: Fields) -> Route:
    sure_above, is_sure, is_icloud = 0, True, False
    doubtful: Hop | None = None
    for hop in islice(_hops(fields), _MOST_HOPS):
        if doubtful and not same_owner(hop.receiver, doubtful.receiver):
            break
        if is_sure:
            sure_above = hop.position
        if is_icloud and _public(hop):
            return Route(hop, sure_above, is_icloud=not _SUBMISSION.fullmatch(hop.protocol))
        is_icloud = not hop.ips and bool(_ICLOUD_STORE.fullmatch(hop.receiver))
        side = "inside" if is_icloud else _side(hop)
        if side == "border":
            return Route(hop, sure_above)
        is_sure &= side == "inside"
        doubtful = hop if side == "likely inside" and _public(hop) else None
    return Route(doubtful, sure_above)


def stayed_within_microsoft(fields: Fields) -> bool:
    """Whatever comes from outside a tenant, even from another tenant, passes Microsoft's border."""
    hops = list(islice(_hops(fields), _MOST_HOPS + 1))
    return 0 < len(hops) <= _MOST_HOPS and all(
        hop.receiver.endswith(_MICROSOFT) and not hop.receiver.endswith(MICROSOFTS_BORDER) for hop in hops
    )


def relay_of(hop: Hop) -> str:
    """The client's registered domain, else its address block. Never the name that it claimed."""
    if len(public := _public(hop)) != 1:
        return ""
    try:
        bits = 48 if ":" in public[0] else 24
        return registered_domain(hop.name) or str(ip_network((public[0], bits), strict=False))
    except ValueError:
        return ""


def _side(hop: Hop) -> Side:
    is_named_border = hop.receiver in ("", GMAILS_BORDER) or hop.receiver.endswith(MICROSOFTS_BORDER)
    if is_named_border or _SUBMISSION.fullmatch(hop.protocol):
        return "border"
    if "lmtp" in hop.protocol or (hop.receiver.endswith(_MICROSOFT) and hop.claimed.endswith(_MICROSOFT)):
        return "inside"  # whatever the address: large providers use public ones within
    if _public(hop):
        return "likely inside" if same_owner(hop.name, hop.receiver) else "border"
    if not hop.ips:
        if hop.claimed:
            return "likely inside" if hop.claimed == "localhost" else "border"
        # Postfix names no protocol for mail that a local user or a content filter hands it.
        return "inside" if hop.protocol else "likely inside"
    if "smtp" not in hop.protocol or all(ip.startswith(_LOOPBACK) for ip in hop.ips):
        return "inside"
    # Behind a proxy or in a container, the whole internet has a private address, and may claim any name.
    return "inside" if same_owner(hop.name, hop.receiver) else "likely inside"


def _public(hop: Hop) -> list[str]:
    return [ip for ip in hop.ips if not is_private(ip)]


def is_private(ip: str) -> bool:
    return ip.startswith(_LOOPBACK) or bool(_PRIVATE.match(ip))


def _hops(fields: Fields) -> Iterator[Hop]:
    for position, (name, value) in enumerate(fields):
        if name == "received":
            yield _read_hop(position, value[:MAX_FIELD_LENGTH].lower())


def _read_hop(position: int, value: str) -> Hop:
    if value.startswith("(qmail "):
        return Hop(position, "localhost", "qmail")
    _, *after_by = f" {split_comments(value)[0]}".split(" by ")
    # Two of them mean that the client got a " by " of its own into the header.
    found = _RECEIVER.match(after_by[0]) if len(after_by) == 1 else None
    receiver, protocol = found.groups("") if found else ("", "")
    if not value.startswith("from "):
        return Hop(position, receiver, protocol)
    claimed, _, details = value[5 : value.rfind(" by ")].strip().partition(" ")
    seen = _HELO.sub("", details).strip()
    ips = _IP.findall(seen)
    # The first word is the client's own claim, unless that is given apart.
    if not ips and (seen != details.strip() or (protocol and "smtp" not in protocol)):
        ips = _IP.findall(claimed)
    if found := _REVERSE_NAME.match(seen):
        name = "" if "may be forged" in seen else found[1]
    else:  # Exim writes the name that it looked up where others write the claim
        name = claimed if "(exim " in value and seen.startswith("([") and _NAME.fullmatch(claimed) else ""
    is_garbled = "(" in claimed or '"' in claimed
    return Hop(position, "" if is_garbled else receiver, protocol, claimed, name, frozenset(ips))
