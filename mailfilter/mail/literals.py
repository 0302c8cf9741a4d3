"""Show a host that is a network address, such as `[192.0.2.1]` (RFC 5321, 4.1.3).

The parsers cut these up as if they were names. That has to stay, since identities and clues are stored.
"""

import re

from mailfilter.mail.limits import MAX_HEADER_LENGTH
from mailfilter.mail.message import Message

_BARE_IPV4 = re.compile(r"\d+(?:\.\d+){3}")


def is_network_address(host: str) -> bool:
    """In the brackets of a mail address, or bare, as a link's host is."""
    return host.startswith("[") or ":" in host or bool(_BARE_IPV4.fullmatch(host))


def whole_address(address: str, message: Message) -> str:
    """Outside angle brackets, `a@[IPv6:::1]` is read only to its first colon. The header has the rest."""
    if "@[" not in address or address.endswith("]"):
        return address
    with_rest = re.compile(re.escape(address) + r":[0-9a-f:.]{1,45}\]")
    for name, value in message.headers:
        if name not in ("from", "reply-to"):
            continue
        if match := with_rest.search(value[:MAX_HEADER_LENGTH].lower()):
            return match[0]
    return address


def whole_host(address: str, message: Message) -> str:
    return whole_address(address, message).rpartition("@")[2]
