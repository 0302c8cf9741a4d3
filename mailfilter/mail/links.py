"""Find links, and the host that a browser would really go to."""

import re
import unicodedata
from itertools import islice
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from mailfilter.mail.domains import LONGEST_HOST, ascii_host
from mailfilter.mail.gateways import gateway_at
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
_WEB_ADDRESS = re.compile(rf"https?://{_URL_REST}")
_PUNCTUATION = ".,;:!?)]'*"
_NAME = re.compile(r"[\w.:-]*")
_IGNORED = re.compile(r"[\x00-\x1f\xad\u200b\u2060\ufeff]")

_PLAIN_START = re.compile(r"(?:(?:https?|ftp):/+|www\.)[\w.-]+(?::\d+)?(?:[/?#]|$)", re.I)
_MOST_WRAPPERS = 5
UNCLEAR_HOST = "unclear.invalid"  # of a wrapped link that the wrapper might read otherwise than we do


class Link(NamedTuple):
    url: str
    host: str  # lower case, in ASCII form; "" for mailto:, tel:, cid: and the like
    text: str = ""  # what the reader sees; "" for an address written out in the text
    gateway: str = ""  # that wrapped it; `url` and `host` are the real ones if the wrapper carries them

    @property
    def is_opaque(self) -> bool:
        """Only the gateway knows where it leads."""
        return bool(self.gateway) and not self.host


def host_of(url: str) -> str:
    host = _first_host(url)
    return _unwrapped(url).host if gateway_at(host) else host


def _unwrapped(url: str) -> Link:
    link = Link(url, _first_host(url))
    for _ in range(_MOST_WRAPPERS):
        gateway = gateway_at(link.host)
        if gateway is None:
            return link
        # A wrapper that was cut short at the end of a line may hold no more than "https%3A".
        targets = gateway.read(_IGNORED.sub("", link.url).strip())
        if not any("." in target for target in targets):
            return Link(url, "", gateway=gateway.name)
        link = Link(targets[0], _first_host(targets[0]), gateway=gateway.name)
        if len(targets) > 1 or not _PLAIN_START.match(link.url):
            break
    return Link(url, UNCLEAR_HOST, gateway=link.gateway)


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
    host = _first_host(url)
    shown = " ".join(text.split())
    if not gateway_at(host):
        return Link(url.strip()[:MAX_FIELD_LENGTH], host, shown[:MAX_FIELD_LENGTH])
    real = _unwrapped(url)
    shown = without_wrappers(shown, [real])
    return real._replace(url=real.url.strip()[:MAX_FIELD_LENGTH], text=shown[:MAX_FIELD_LENGTH])


def without_wrappers(text: str, links: list[Link]) -> str:
    """The text as it was before a gateway wrapped its `links`. An opaque address is left out."""
    if not any(map(attrgetter("gateway"), links)):
        return text
    return _WEB_ADDRESS.sub(_as_written, text, count=MAX_LINKS)


def _as_written(address: re.Match[str]) -> str:
    url = address[0].rstrip(_PUNCTUATION)
    link = _unwrapped(url)
    real = "" if link.is_opaque else "%20".join(link.url.split())
    return real + address[0].removeprefix(url)


def links_in(text: str, most: int = MAX_LINKS) -> list[Link]:
    """The addresses written out in `text`, which mail clients make clickable."""
    urls = [
        scheme[0] + found[0]
        for found in islice(_AFTER_SCHEME.finditer(text), most)
        if (scheme := _SCHEME.search(text, max(0, found.start() - 5), found.start()))
    ]
    urls += [found[0] for pattern in _SCHEMELESS for found in islice(pattern.finditer(text), most)]
    return [link_to(url.rstrip(_PUNCTUATION)) for url in dict.fromkeys(urls[:most])]
