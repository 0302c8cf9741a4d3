"""The mail gateways that wrap each link in an address of their own, and how each carries the real one."""

import re
import zlib
from base64 import b64decode
from collections.abc import Callable
from io import BytesIO
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from mailfilter.mail.memo import memoized

# Gives every address that the gateway could take for the real one: none if only the gateway knows it.
Reader = Callable[[str], list[str]]

_LONGEST_INFLATED = 4000
_PROOFPOINT_GAP = re.compile(rb"\*(?:\*([\w-]))?")
_PROOFPOINT_RUNS = f"{ascii_uppercase}{ascii_lowercase}{digits}-_".encode()  # A stands for two bytes
_BARE_HOST = re.compile(r"[\w.-]+")


class Gateway(NamedTuple):
    name: str
    hosts: str  # a pattern, for the vendor's own hosts only: anyone else's wrapper might lie
    read: Reader


def _parameter(wanted: str, decode: Callable[[str], str] = str) -> Reader:
    """A reader for gateways that carry the real address in a query parameter."""

    def read(url: str) -> list[str]:
        query = url.partition("#")[0].partition("?")[2]
        return [decode(value) for name, value in parse_qsl(query) if name.lower() == wanted]

    return read


_TO_STANDARD_BASE64 = str.maketrans(" -_", "++/")


def _bytes_of(encoded: str) -> bytes:
    """Decode either alphabet of base64. Padding may be missing, and a query turns plus signs into spaces."""
    try:
        return b64decode(encoded.translate(_TO_STANDARD_BASE64) + "==")
    except ValueError:
        return b""


def _from_base64(encoded: str) -> str:
    return _bytes_of(encoded).decode(errors="replace")


def _inflated(encoded: str) -> str:
    try:
        inflated = zlib.decompressobj().decompress(_bytes_of(encoded), _LONGEST_INFLATED)
    except zlib.error:
        return ""
    return inflated.decode(errors="replace")


def _site(domain: str) -> str:
    """For gateways that tell only the real domain."""
    return f"https://{domain}/" if _BARE_HOST.fullmatch(domain) else ""


def _cisco(url: str) -> list[str]:
    """`/TOKEN/TARGET`"""
    host_and_path = url.partition("//")[2]
    path = host_and_path.partition("/")[2]
    _token, slash, target = path.partition("/")
    return [unquote(target)] if slash else []


def _check_point(url: str) -> list[str]:
    """`/v2/___TARGET___.SIGNATURE`"""
    signed_target = url.partition("/___")[2]
    return [signed_target.rsplit("___", 1)[0]]


def _proofpoint(url: str) -> list[str]:
    path = url.partition("#")[0].partition("?")[0]
    if "/v3/__" in path:
        return [_proofpoint_v3(url.partition("/v3/__")[2])]
    read_targets = _parameter("u")
    targets = read_targets(url)
    if "/v2/" in path:
        return [unquote(target.replace("-", "%").replace("_", "/")) for target in targets]
    return targets


def _proofpoint_v3(wrapped: str) -> str:
    """`TARGET__;BYTES!SIGNATURE`, where stars in the target stand for those bytes."""
    target, mark, ending = wrapped.rpartition("__;")
    if not mark:
        return wrapped.removesuffix("__")
    taken_out = BytesIO(_bytes_of(ending.partition("!")[0]))

    def put_back(gap: re.Match[bytes]) -> bytes:
        length = _PROOFPOINT_RUNS.index(gap[1]) + 2 if gap[1] else 1
        return taken_out.read(length) or gap[0]

    restored = _PROOFPOINT_GAP.sub(put_back, target.encode(errors="replace"))
    return restored.decode(errors="replace")


def _opaque(_url: str) -> list[str]:
    return []


GATEWAYS = (
    Gateway("Barracuda", r"linkprotect\.cudasvc\.com", _parameter("a")),
    Gateway("Check Point", r"protect\.checkpoint\.com|url\.avanan\.click", _check_point),
    Gateway("Cisco", r"secure-web\.cisco\.com", _cisco),
    Gateway("Egress", r"links\.\w+\.defend\.egress\.com", _parameter("base64url", _inflated)),
    Gateway("Fortinet", r"gw[\w.-]+\.fortimail\.com", _parameter("url")),
    Gateway(
        "Hornetsecurity",
        r"atpscan\.global\.hornetsecurity\.com|seclinks\.cloud-security\.net",
        _parameter("u"),
    ),
    Gateway("Inky", r"[\w-]+\.outlook\.inky\.com", _parameter("domain", _site)),
    Gateway("Intermedia", r"url\.emailprotection\.link", _opaque),
    Gateway("Libraesva", r"urlsand\.esvalabs\.com", _parameter("u")),
    Gateway(
        "Mimecast",
        r"protect(?:-\w+)?\.mimecast\.com|url\.[\w.-]+\.mimecastprotect\.com",
        _parameter("domain", _site),
    ),
    Gateway("Proofpoint", r"urldefense(?:\.proofpoint)?\.(?:com|us)", _proofpoint),
    Gateway("Safe Links", r".+\.safelinks\.protection\.(?:outlook\.com|office365\.us)", _parameter("url")),
    Gateway("Sophos", r"[\w-]+\.protection\.sophos\.com", _parameter("u", _from_base64)),
    Gateway("Symantec", r"clicktime\.symantec\.com", _parameter("u")),
    Gateway("TitanHQ", r"linklock\.titanhq\.com", _parameter("url")),
    Gateway("Trellix", r"protect2?\.fireeye\.com", _parameter("u")),
    Gateway("Trend Micro", r".+-(?:ctp|urlprotect)\.trendmicro\.com", _parameter("url")),
    Gateway("Trustwave", r"scanmail\.trustwave\.com", _parameter("u")),
    Gateway("Vade", r"(?:antiphishing|m365\.\w+)\.vadesecure\.com", _parameter("u")),
    Gateway("Zix", r"link\.edgepilot\.com|link\.zixcentral\.com", _parameter("u")),
)
# One group for each gateway, in their order.
_HOSTS = re.compile("|".join(f"({gateway.hosts})" for gateway in GATEWAYS))


@memoized(most_entries=512, longest_key=100)
def gateway_at(host: str) -> Gateway | None:
    match = _HOSTS.fullmatch(host)
    if match is None or match.lastindex is None:
        return None
    return GATEWAYS[match.lastindex - 1]
