"""Read one Authentication-Results header (RFC 8601), and tell what its results say of a domain."""

import re
from typing import NamedTuple

from mailfilter.domain.author import Authenticity
from mailfilter.mail.domains import LONGEST_HOST, ascii_host, registered_domain
from mailfilter.mail.limits import MAX_HEADER_LENGTH
from mailfilter.mail.memo import memoized
from mailfilter.mail.syntax import QUOTED, split_comments, unquote

MOST_RESULTS = 20
_CLAUSE = re.compile(rf"(?:{QUOTED}|[^;])++")
_VERDICT = re.compile(r" *([a-z][a-z0-9-]{0,19}) *(?:/ *\d+ *)?= *([a-z]{1,20})(?= |$)")
# Every word is consumed, so that a property cannot be found inside the value of another.
_PROPERTY = re.compile(rf"(?:([a-z.-]++) *+= *+)?((?:{QUOTED}|[^ ])++)")
_DOMAIN = re.compile(r"[a-z0-9_.\x80-\xff-]+")
_PROOFS = frozenset({("dmarc", "pass"), ("dkim", "pass"), ("spf", "pass")})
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
    """One Authentication-Results header."""

    server: str
    results: list[Result]
    is_strange: bool = False  # its name is not that of the server that took the message

    @property
    def methods(self) -> set[str]:
        return {result.method for result in self.results}

    @property
    def is_silent(self) -> bool:
        """It reports only checks that say nothing of the author. An unreadable stamp might have."""
        return bool(self.results) and self.methods.isdisjoint(_DOMAIN_PROPERTIES)


def read_stamp(value: str) -> Stamp:
    # As bytes, so that only ASCII letters change.
    lowered = value[:MAX_HEADER_LENGTH].encode("latin-1").lower().decode("latin-1")
    bare, comments = split_comments(lowered)
    clauses = _CLAUSE.findall(bare)
    server = _server_in(clauses[0]) if clauses else ""
    # Servers echo the envelope sender in a comment. A quoted ")" in it would end the comment early.
    has_open_quote = any(comment.count('"') % 2 for comment in comments)
    if has_open_quote or len(value) > MAX_HEADER_LENGTH:
        return Stamp(server, [])
    results = []
    for clause in clauses[: 2 * MOST_RESULTS]:
        if result := _read_result(clause):
            results.append(result)
    return Stamp(server, results)


def _server_in(first_clause: str) -> str:
    """The authserv-id, or "" if the stamp starts with a result."""
    if "=" in first_clause:
        return ""
    server, _, _version = unquote(first_clause).strip().partition(" ")
    return server[:LONGEST_HOST]


@memoized(most_entries=256, longest_key=200)
def _read_result(clause: str) -> Result | None:
    outcome = _VERDICT.match(clause)
    if not outcome:
        return None
    method, verdict = outcome.groups()
    properties = _PROPERTY.findall(clause, outcome.end())
    return Result(method, verdict, _checked_domain(method, properties))


def _checked_domain(method: str, properties: list[tuple[str, str]]) -> str | None:
    """None if the properties name no domain, and "" if they name several or a malformed one."""
    for wanted in _DOMAIN_PROPERTIES.get(method, ()):
        values = {value for name, value in properties if name == wanted}
        if len(values) > 1:
            return ""
        if values:
            return _domain_in(values.pop())
    return None


def _domain_in(value: str) -> str:
    domain = unquote(value).strip("<>").rpartition("@")[2]
    if not _DOMAIN.fullmatch(domain):
        return ""
    return ascii_host(domain.encode("latin-1").decode(errors="replace"))


def authenticity_of(results: list[Result], domain: str) -> Authenticity:
    """DMARC's relaxed alignment (RFC 7489, 3.1), applied also where the domain publishes no policy."""
    if any(result.method == "dmarc" and result.verdict == "fail" for result in results):
        return "fail"
    if not domain:
        return "none"
    owner = registered_domain(domain)
    aligned = {(result.method, result.verdict) for result in results if _is_aligned(result, owner)}
    if aligned & _PROOFS:
        return "pass"
    return "fail" if ("spf", "fail") in aligned else "none"


def _is_aligned(result: Result, owner: str) -> bool:
    if result.domain is None:
        return result.method == "dmarc"  # which is always about the From domain
    return registered_domain(result.domain) == owner
