"""Find links, and the host that a browser would really go to."""

import re
import unicodedata
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from mailfilter.mail.domains import LONGEST_HOST, ascii_host
from mailfilter.mail.gateways import gateway_at
from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_LINKS
from mailfilter.mail.memo import memoized

# By the URL Standard, backslashes count as slashes, and all before the last @ is a user name.
_HOST = re.compile(
    r"(?:(?:https?|ftp):[/\\]*|[/\\]{2}|(?=www\.))(?:[^/\\?#]*@)?(\[[\da-f:.]+\]|[^/\\?#:]*)", re.I
)
_TIDY_HOST = re.compile(rf"https?://([a-z0-9.-]{{1,{LONGEST_HOST}}}+)(?<!\.)(?:[/?#]|\Z)")
_URL_REST = r"[^\s<>\"\u3000-\u303f\uff00-\uff65]+"
# A pattern that starts with a literal is found many times faster, so each is searched for alone.
_AFTER_SCHEME = re.compile(rf"://{_URL_REST}")
_SCHEME = re.compile(r"(?:https?|ftp)$", re.I)
_LONGEST_SCHEME = len("https")
_SCHEMELESS = [re.compile(rf"{www}\.(?<![\w/.@=-]{www}\.){_URL_REST}") for www in ("www", "WWW")]
_PUNCTUATION = ".,;:!?)]'*"
_NAME = re.compile(r"[\w.:-]*")
_IGNORED = re.compile(r"[\x00-\x1f\xad\u200b\u2060\ufeff]")

# Few mailboxes are behind a gateway, so these two are compiled on first use.
_WEB_ADDRESS = rf"https?://{_URL_REST}"
_PLAIN_START = r"(?i)(?:(?:https?|ftp):/+|www\.)[\w.-]+(?::\d+)?(?:[/?#]|$)"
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
    """The host that the link leads to in the end, past any gateway."""
    host = _first_host(url)
    if gateway_at(host):
        return _unwrapped(url).host
    return host


def link_to(url: str, text: str = "") -> Link:
    host = _first_host(url)
    shown = " ".join(text.split())
    if not gateway_at(host):
        return Link(url.strip()[:MAX_FIELD_LENGTH], host, shown[:MAX_FIELD_LENGTH])
    real = _unwrapped(url)
    shown = without_wrappers(shown, [real])
    return real._replace(url=real.url.strip()[:MAX_FIELD_LENGTH], text=shown[:MAX_FIELD_LENGTH])


def links_in(text: str, most: int = MAX_LINKS) -> list[Link]:
    """The addresses written out in `text`, which mail clients make clickable."""
    urls = []
    for rest in islice(_AFTER_SCHEME.finditer(text), most):
        start = rest.start()
        scheme = _scheme_ending(text[max(0, start - _LONGEST_SCHEME) : start])
        if scheme:
            urls.append(scheme + rest[0])
    for pattern in _SCHEMELESS:
        for address in islice(pattern.finditer(text), most):
            urls.append(address[0])
    distinct_urls = dict.fromkeys(urls[:most])
    return [link_to(url.rstrip(_PUNCTUATION)) for url in distinct_urls]


def without_wrappers(text: str, links: list[Link]) -> str:
    """The text as it was before a gateway wrapped its `links`. An opaque address is left out."""
    for link in links:
        if link.gateway:
            return re.sub(_WEB_ADDRESS, _as_written, text, count=MAX_LINKS)
    return text


@memoized(most_entries=256, longest_key=_LONGEST_SCHEME)
def _scheme_ending(text: str) -> str:
    """The web scheme that `text` ends in, or ""."""
    scheme = _SCHEME.search(text)
    return scheme[0] if scheme else ""


def _as_written(address: re.Match[str]) -> str:
    """What the author wrote where a gateway's address now stands."""
    url = address[0].rstrip(_PUNCTUATION)
    punctuation = address[0].removeprefix(url)
    link = _unwrapped(url)
    if link.is_opaque:
        return punctuation
    return "%20".join(link.url.split()) + punctuation


def _unwrapped(url: str) -> Link:
    """Take off one gateway's wrapper after another."""
    link = Link(url, _first_host(url))
    for _ in range(_MOST_WRAPPERS):
        gateway = gateway_at(link.host)
        if gateway is None:
            return link
        targets = gateway.read(_IGNORED.sub("", link.url).strip())
        # A wrapper that was cut short at the end of a line may hold no more than "https%3A".
        if not any("." in target for target in targets):
            return Link(url, "", gateway=gateway.name)
        link = Link(targets[0], _first_host(targets[0]), gateway=gateway.name)
        if len(targets) > 1 or not re.match(_PLAIN_START, link.url):
            break
    return Link(url, UNCLEAR_HOST, gateway=link.gateway)


def _first_host(url: str) -> str:
    """The host that a browser would ask first, which may be a gateway's."""
    if tidy := _TIDY_HOST.match(url):  # most links, which need none of the care below
        return tidy[1]
    if not url.isprintable():
        url = _IGNORED.sub("", url)
    authority = _HOST.match(url.lstrip())
    if not authority:
        return ""
    host = authority[1][-LONGEST_HOST:].strip("[]")
    if "%" in host or not host.isascii():
        host = _IGNORED.sub("", unquote(host))
        host = unicodedata.normalize("NFKC", host).replace("\u3002", ".")
    name = _NAME.match(host)
    return ascii_host(name[0]) if name else ""
