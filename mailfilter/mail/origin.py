"""Decide which Authentication-Results to believe (RFC 8601), and whether they prove the From domain."""

import re
from itertools import pairwise
from typing import NamedTuple

from mailfilter.domain.author import Authenticity
from mailfilter.mail.domains import LONGEST_HOST, ascii_host, registered_domain, same_owner
from mailfilter.mail.headers import Fields
from mailfilter.mail.limits import MAX_HEADER_LENGTH, MAX_HEADERS
from mailfilter.mail.received import (
    GMAILS_BORDER,
    MICROSOFTS_BORDER,
    Route,
    read_route,
    relay_of,
    stayed_within_microsoft,
)
from mailfilter.mail.syntax import QUOTED, split_comments, unquote

_HEADER = "authentication-results"
_MOST_STAMPS = 10
_MOST_RESULTS = 20
_WRITTEN_BY_SENDERS = frozenset({"received", "from", "to", "subject", "date", "message-id"})
_ICLOUD_CHECKS = ("dmarc.icloud.com", "dkim-verifier.icloud.com", "spf.icloud.com")  # in its order
# Amazon SES repeats the client's words unquoted, here and in its stamp, where they could pass for results.
_AMAZONS_PLAIN_SPF = re.compile(r'\w+ \([^();"\\]*\)(?: [a-z-]+=[^();"\\]*;){3}')
_AMAZONS_BORDER = re.compile(r"inbound-smtp\.[a-z0-9-]+\.amazonaws\.com")
# Anyone can seal an ARC chain that lies.
_LARGE_SEALERS = frozenset({"google.com", "microsoft.com", "icloud.com", "messagingengine.com"})
_SEALER = re.compile(r"(?:^|;)\s*d\s*=\s*([^;\s]*)")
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


class Origin(NamedTuple):
    """What the owner's provider saw. Unless `stamp_is_certain`, a sender may have written all but `relay`."""

    # The authserv-id; "" if there is no stamp, or it is nameless like Microsoft's. A stamp in the right place
    # under a strange name gives only this field, as NAME=AUTHENTICITY: the owner may vouch for the name.
    stamped_by: str = ""
    stamp_is_certain: bool = False
    authenticity: Authenticity = "none"  # of the From domain
    signers: tuple[str, ...] = ()  # domains with a valid DKIM signature
    relay: str = ""
    results: tuple[str, ...] = ()  # such as "spf=softfail", for whichever domain

    @property
    def is_proven(self) -> bool:
        return self.stamp_is_certain and self.authenticity == "pass"


class Result(NamedTuple):
    method: str
    verdict: str
    domain: str | None  # None if the server names none


class Stamp(NamedTuple):
    server: str
    results: list[Result]
    is_strange: bool = False  # its name is not that of the server that took the message


def read_origin(fields: Fields, sender: str) -> Origin:
    route = read_route(fields)
    relay = relay_of(route.border) if route.border else ""
    stamps, is_certain = _believed(fields, route)
    results = [result for stamp in stamps for result in stamp.results]
    if sender and _is_from_colleague(fields):
        server = stamps[0].server if stamps and is_certain else ""
        return Origin(server, True, "pass", (), relay, ("tenant=pass",))
    if not stamps:
        return Origin(relay=relay)
    domain = sender.rpartition("@")[2]
    authenticity = _authenticity(results, domain)
    if authenticity == "fail" and _passed_before_forwarding(fields, stamps[0].server, results, domain):
        authenticity = "none"
    if stamps[0].is_strange:
        return Origin(f"{stamps[0].server}={authenticity}", relay=relay)
    signers = [r.domain for r in results if (r.method, r.verdict) == ("dkim", "pass") and r.domain]
    return Origin(
        stamped_by=stamps[0].server,
        stamp_is_certain=is_certain,
        authenticity=authenticity,
        signers=tuple(dict.fromkeys(signers))[:_MOST_RESULTS],
        relay=relay,
        results=tuple(dict.fromkeys(f"{r.method}={r.verdict}" for r in results))[:_MOST_RESULTS],
    )


def _is_from_colleague(fields: Fields) -> bool:
    """Within a Microsoft 365 tenant nothing is signed. Exchange notes instead that the sender logged in."""
    marks = {value.lower() for name, value in fields if name == "x-ms-exchange-organization-authas"}
    return marks == {"internal"} and stayed_within_microsoft(fields)


def _passed_before_forwarding(fields: Fields, server: str, results: list[Result], domain: str) -> bool:
    """By ARC (RFC 8617). A forwarder may have altered the message, so this excuses and never proves."""
    first = [value[4:] for name, value in fields if name == f"arc-{_HEADER}" and value.startswith("i=1;")]
    if len(first) != 1 or _authenticity(_read_stamp(first[0]).results, domain) != "pass":
        return False
    verdicts = {(result.method, result.verdict) for result in results}
    sealers = {" ".join(_SEALER.findall(value)) for name, value in fields if name == "arc-seal"}
    trusted = {*_LARGE_SEALERS, server, registered_domain(server)} - {""}
    are_trusted = len(fields) < MAX_HEADERS and sealers <= trusted
    return ("compauth", "pass") in verdicts or (("arc", "pass") in verdicts and are_trusted)


def _believed(fields: Fields, route: Route) -> tuple[list[Stamp], bool]:
    """Return the provider's stamps, and whether it is certain that they are the provider's."""
    positions = [at for at, (name, _) in enumerate(fields) if name == _HEADER][:_MOST_STAMPS]
    if not positions:
        return [], False
    if above := [at for at in positions if at < route.sure_above]:
        return [_read_stamp(fields[at][1]) for at in above], True  # Proton writes one a method
    if route.is_icloud and route.border:
        return _icloud_stamps(fields[route.border.position + 1 :]), route.border.position == route.sure_above
    # Only the topmost can be told from a sender's, which would follow it directly.
    position, border = positions[0], route.border
    stamp = _read_stamp(fields[position][1])
    if border is None or position < border.position:
        return [stamp, *_earlier_milters(fields, positions, stamp)], False
    if any(name in _WRITTEN_BY_SENDERS for name, _ in fields[border.position + 1 : position]):
        return [], False
    # These three stamp all mail, just under their Received. Others may not, and then this one is forged.
    is_sure = border.position == route.sure_above
    if _AMAZONS_BORDER.fullmatch(border.receiver):
        spf = dict(reversed(fields[border.position : position])).get("received-spf", "")
        is_plain = stamp.server == "amazonses.com" and _AMAZONS_PLAIN_SPF.fullmatch(spf)
        return ([stamp], is_sure) if is_plain else ([], False)
    is_microsofts = border.receiver.endswith(MICROSOFTS_BORDER) and stamp.server in ("", "mx.microsoft.com")
    is_ours = is_microsofts or same_owner(stamp.server, border.receiver)
    if border.receiver == GMAILS_BORDER or border.receiver.endswith(MICROSOFTS_BORDER):
        return ([stamp], is_sure) if is_ours else ([], False)
    return [stamp._replace(is_strange=not is_ours), *_earlier_milters(fields, positions, stamp)], False


def _earlier_milters(fields: Fields, positions: list[int], top: Stamp) -> list[Stamp]:
    """Under a stamp for DMARC alone lie those of its inputs. The last is DKIM's, if the message is signed."""
    if {result.method for result in top.results} != {"dmarc"} or "dkim-signature" not in dict(fields):
        return []
    stamps = []
    for above, position in pairwise(positions):
        stamps.append(stamp := _read_stamp(fields[position][1]))
        methods = {result.method for result in stamp.results}
        is_apart = any(name in _WRITTEN_BY_SENDERS for name, _ in fields[above:position])
        if is_apart or stamp.server != top.server or not methods or "dmarc" in methods:
            break
        if "dkim" in methods:
            return stamps
    return []


def _icloud_stamps(under_border: Fields) -> list[Stamp]:
    """iCloud writes one for each check, and each signature. Whatever breaks its order is the sender's."""
    stamps, due = [], 0
    for name, value in under_border[: 5 * _MOST_STAMPS]:
        if name in _WRITTEN_BY_SENDERS or name == "dkim-signature":
            break
        if name == "received-spf":
            due = max(due, len(_ICLOUD_CHECKS) - 1)
        if name != _HEADER:
            continue
        stamp = _read_stamp(value)
        if stamp.server in _ICLOUD_CHECKS[due:]:
            check = stamp.server.partition(".")[0].partition("-")[0]
            stamps.append(Stamp(stamp.server, [result for result in stamp.results if result.method == check]))
            due = _ICLOUD_CHECKS.index(stamp.server) + (check != "dkim")
        elif stamps or not same_owner(stamp.server, "icloud.com"):
            break
    return stamps


def _read_stamp(value: str) -> Stamp:
    bare, comments = split_comments(value[:MAX_HEADER_LENGTH].encode("latin-1").lower().decode("latin-1"))
    clauses = _CLAUSE.findall(bare) or [""]
    server = "" if "=" in clauses[0] else unquote(clauses[0]).strip().partition(" ")[0][:LONGEST_HOST]
    # Servers echo the envelope sender in a comment. A quoted ")" in it would end the comment early.
    if len(value) > MAX_HEADER_LENGTH or any(comment.count('"') % 2 for comment in comments):
        return Stamp(server, [])
    verdicts = filter(None, map(_VERDICT.match, clauses[: 2 * _MOST_RESULTS]))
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


def _authenticity(results: list[Result], domain: str) -> Authenticity:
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
