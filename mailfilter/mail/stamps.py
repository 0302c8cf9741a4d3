"""Read one Authentication-Results header (RFC 8601), and tell what its results say of a domain."""

import re
from typing import NamedTuple

from mailfilter.domain.author import Authenticity
from mailfilter.mail.domains import LONGEST_HOST, ascii_host, registered_domain
from mailfilter.mail.limits import MAX_HEADER_LENGTH
from mailfilter.mail.syntax import QUOTED, split_comments, unquote

MOST_RESULTS = 20
_CLAUSE = re.compile(rf"(?:{QUOTED}|[^;])++")
_VERDICT = re.compile(r" *([a-z][a-z0-9-]{0,19}) *(?:/ *\d+ *)?= *([a-z]{1,20})(?= |$)")
# Every word is consumed, so that a property cannot be found inside the value of another.
_PROPERTY = re.compile(rf"(?:([a-z.-]++) *+= *+)?((?:{QUOTED}|[^ ])++)")
_DOMAIN = re.compile(r"[a-z0-9_.\x80-\xff-]+")
_DOMAIN_PROPERTIES = {
    "dkim": ("header.d", "header.i"),
    "spf": ("smtp.mailfrom", "smtp.mail"),
    "dmarc": ("header.from",),
}


class Result(NamedTuple):
    method: str
    verdict: str
    domain: str | None  # None if the server names none


class Stamp(NamedTuple):
    server: str
    results: list[Result]
    is_strange: bool = False  # its name is not that of the server that took the message

    @property
    def is_silent(self) -> bool:
        """It reports only checks that say nothing of the author. An unreadable stamp might have."""
        return bool(self.results) and not any(result.method in _DOMAIN_PROPERTIES for result in self.results)


def read_stamp(value: str) -> Stamp:
    bare, comments = split_comments(value[:MAX_HEADER_LENGTH].encode("latin-1").lower().decode("latin-1"))
    clauses = _CLAUSE.findall(bare) or [""]
    server = "" if "=" in clauses[0] else unquote(clauses[0]).strip().partition(" ")[0][:LONGEST_HOST]
    # Servers echo the envelope sender in a comment. A quoted ")" in it would end the comment early.
    if len(value) > MAX_HEADER_LENGTH or any(comment.count('"') % 2 for comment in comments):
        return Stamp(server, [])
    verdicts = filter(None, map(_VERDICT.match, clauses[: 2 * MOST_RESULTS]))
    return Stamp(server, [Result(found[1], found[2], _domain_of(found)) for found in verdicts])


def _domain_of(verdict: re.Match[str]) -> str | None:
    properties = _PROPERTY.findall(verdict.string, verdict.end())
    for wanted in _DOMAIN_PROPERTIES.get(verdict[1], ()):
        if values := {value for name, value in properties if name == wanted}:
            domain = unquote(values.pop()).strip("<>").rpartition("@")[2]
            if values or not _DOMAIN.fullmatch(domain):
                return ""
            return ascii_host(domain.encode("latin-1").decode(errors="replace"))
    return None


def authenticity_of(results: list[Result], domain: str) -> Authenticity:
    """DMARC's relaxed alignment (RFC 7489, 3.1), applied also where the domain publishes no policy."""
    if any((result.method, result.verdict) == ("dmarc", "fail") for result in results):
        return "fail"
    if not domain:
        return "none"
    owner = registered_domain(domain)
    aligned = {
        (result.method, result.verdict)
        for result in results
        if (result.method == "dmarc" if result.domain is None else registered_domain(result.domain) == owner)
    }
    if aligned & {("dmarc", "pass"), ("dkim", "pass"), ("spf", "pass")}:
        return "pass"
    return "fail" if ("spf", "fail") in aligned else "none"
