"""Find links, and the host that a browser would really go to."""

import re
import unicodedata
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from mailfilter.mail.domains import LONGEST_HOST, ascii_host
from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_LINKS

# By the URL Standard, backslashes count as slashes, and all before the last @ is a user name.
_HOST = re.compile(
    r"(?:(?:https?|ftp):[/\\]*|[/\\]{2}|(?=www\.))(?:[^/\\?#]*@)?(\[[\da-f:.]+\]|[^/\\?#:]*)", re.I
)
_URL_REST = r"[^\s<>\"\u3000-\u303f\uff00-\uff65]+"
# A pattern that starts with a literal is found many times faster, so each is searched for alone.
_AFTER_SCHEME = re.compile(rf"://{_URL_REST}")
_SCHEME = re.compile(r"(?:https?|ftp)$", re.I)
_SCHEMELESS = [re.compile(rf"{www}\.(?<![\w/.@=-]{www}\.){_URL_REST}") for www in ("www", "WWW")]
_NAME = re.compile(r"[\w.:-]*")
_IGNORED = re.compile(r"[\x00-\x1f\xad\u200b\u2060\ufeff]")

# Hosts' scanners that wrap each link, and the parameter with the real one. Anyone else's might lie.
_WRAPPER = re.compile(
    r"(?P<url>.+\.safelinks\.protection\.(?:outlook\.com|office365\.us)|.+-(?:ctp|urlprotect)\.trendmicro\.com)"
    r"|(?P<u>urldefense(?:\.proofpoint)?\.(?:com|us))|(?P<a>linkprotect\.cudasvc\.com)"
)
_PLAIN_START = re.compile(r"(?:(?:https?|ftp):/+|www\.)[\w.-]+(?::\d+)?(?:[/?#]|$)", re.I)
_MOST_WRAPPERS = 5
UNCLEAR_HOST = "unclear.invalid"  # of a wrapped link that the wrapper might read otherwise than we do


class Link(NamedTuple):
    url: str
    host: str  # lower case, in ASCII form; "" for mailto:, tel:, cid: and the like
    text: str = ""  # what the reader sees; "" for an address written out in the text


def host_of(url: str) -> str:
    for _ in range(_MOST_WRAPPERS):
        host = _first_host(url)
        if not (wrapper := _WRAPPER.fullmatch(host)) or not (inner := _wrapped(url, wrapper.lastgroup)):
            return host
        if len(inner) > 1 or not _PLAIN_START.match(url := inner[0]):
            break
    return UNCLEAR_HOST


def _wrapped(url: str, parameter: str | None) -> list[str]:
    """Every address that a wrapper could take for the real one. Proofpoint has two forms of its own."""
    url = _IGNORED.sub("", url).partition("#")[0]
    path, _, query = url.partition("?")
    if "/v3/__" in path and parameter == "u":
        return url.partition("/v3/__")[2].rsplit("__;", 1)[0].split("__;")
    values = [value for name, value in parse_qsl(query) if name.lower() == parameter]
    if "/v2/" in path and parameter == "u":
        return [unquote(value.replace("-", "%").replace("_", "/")) for value in values]
    return values


def _first_host(url: str) -> str:
    if not url.isprintable():
        url = _IGNORED.sub("", url)
    if not (found := _HOST.match(url.lstrip())):
        return ""
    host = found[1][-LONGEST_HOST:].strip("[]")
    if "%" in host or not host.isascii():
        host = unicodedata.normalize("NFKC", _IGNORED.sub("", unquote(host))).replace("\u3002", ".")
    return ascii_host(name[0]) if (name := _NAME.match(host)) else ""


def link_to(url: str, text: str = "") -> Link:
    return Link(url.strip()[:MAX_FIELD_LENGTH], host_of(url), " ".join(text.split())[:MAX_FIELD_LENGTH])


def links_in(text: str, most: int = MAX_LINKS) -> list[Link]:
    """The addresses written out in `text`, which mail clients make clickable."""
    urls = [
        scheme[0] + found[0]
        for found in islice(_AFTER_SCHEME.finditer(text), most)
        if (scheme := _SCHEME.search(text, max(0, found.start() - 5), found.start()))
    ]
    urls += [found[0] for pattern in _SCHEMELESS for found in islice(pattern.finditer(text), most)]
    return [link_to(url.rstrip(".,;:!?)]'*")) for url in dict.fromkeys(urls[:most])]
