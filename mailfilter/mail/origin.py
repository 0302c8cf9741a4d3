"""Decide which Authentication-Results to believe (RFC 8601), and whether they prove the From domain."""

import re
from itertools import pairwise
from typing import NamedTuple

from mailfilter.domain.author import Authenticity
from mailfilter.mail.arc import passed_before_forwarding
from mailfilter.mail.domains import same_owner
from mailfilter.mail.headers import Fields
from mailfilter.mail.received import (
    GMAILS_BORDER,
    MICROSOFTS_BORDER,
    Route,
    read_route,
    relay_of,
    stayed_within_microsoft,
)
from mailfilter.mail.stamps import MOST_RESULTS, Result, Stamp, authenticity_of, read_stamp

_HEADER = "authentication-results"
_MOST_STAMPS = 10
_WRITTEN_BY_SENDERS = frozenset({"received", "from", "to", "subject", "date", "message-id"})
_FAILURES = frozenset({("dmarc", "fail"), ("spf", "fail")})
_ICLOUD_CHECKS = ("dmarc.icloud.com", "dkim-verifier.icloud.com", "spf.icloud.com")  # in its order
# Amazon SES repeats the client's words unquoted, here and in its stamp, where they could pass for results.
_AMAZONS_PLAIN_SPF = re.compile(r'\w+ \([^();"\\]*\)(?: [a-z-]+=[^();"\\]*;){3}')
_AMAZONS_BORDER = re.compile(r"inbound-smtp\.[a-z0-9-]+\.amazonaws\.com")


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
    results += _failures_further_down(fields, route, stamps)
    domain = sender.rpartition("@")[2]
    authenticity = authenticity_of(results, domain)
    if authenticity == "fail" and passed_before_forwarding(fields, stamps[0].server, results, domain):
        authenticity = "none"
    # A server that checks nothing of the author must not become known as one whose stamps prove authors.
    is_idle = not is_certain and authenticity == "none" and all(stamp.is_silent for stamp in stamps)
    if stamps[0].is_strange:
        return Origin(f"{stamps[0].server}={authenticity}", relay=relay)
    signers = [r.domain for r in results if (r.method, r.verdict) == ("dkim", "pass") and r.domain]
    return Origin(
        stamped_by="" if is_idle else stamps[0].server,
        stamp_is_certain=is_certain,
        authenticity=authenticity,
        signers=tuple(dict.fromkeys(signers))[:MOST_RESULTS],
        relay=relay,
        results=tuple(dict.fromkeys(f"{r.method}={r.verdict}" for r in results))[:MOST_RESULTS],
    )


def _is_from_colleague(fields: Fields) -> bool:
    """Within a Microsoft 365 tenant nothing is signed. Exchange notes instead that the sender logged in."""
    marks = {value.lower() for name, value in fields if name == "x-ms-exchange-organization-authas"}
    return marks == {"internal"} and stayed_within_microsoft(fields)


def _believed(fields: Fields, route: Route) -> tuple[list[Stamp], bool]:
    """Return the provider's stamps, and whether it is certain that they are the provider's."""
    positions = _stamp_positions(fields)
    if not positions:
        return [], False
    if above := [at for at in positions if at < route.sure_above]:
        return [read_stamp(fields[at][1]) for at in above], True  # Proton writes one a method
    if route.is_icloud and route.border:
        return _icloud_stamps(fields[route.border.position + 1 :]), route.border.position == route.sure_above
    # A sender's stamp would follow the provider's directly.
    position, border = positions[0], route.border
    stamp = read_stamp(fields[position][1])
    if border is None or position < border.position:
        return _milters_stamps(fields, positions, stamp, route), False
    if _is_apart(fields, border.position, position):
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
    first, *others = _milters_stamps(fields, positions, stamp, route)
    return [first._replace(is_strange=not same_owner(first.server, border.receiver)), *others], False


def _stamp_positions(fields: Fields) -> list[int]:
    return [at for at, (name, _) in enumerate(fields) if name == _HEADER][:_MOST_STAMPS]


def _bears_hosts_name(stamp: Stamp, top: Stamp, route: Route) -> bool:
    receiver = route.border.receiver if route.border else ""
    return same_owner(stamp.server, top.server) or same_owner(stamp.server, receiver)


def _is_apart(fields: Fields, above: int, below: int) -> bool:
    return any(name in _WRITTEN_BY_SENDERS for name, _ in fields[above + 1 : below])


def _milters_stamps(fields: Fields, positions: list[int], top: Stamp, route: Route) -> list[Stamp]:
    """Each milter writes its own. Those that are silent on the author leave the lead to the next."""
    lead = top
    silent: list[Stamp] = []
    for above, position in pairwise(positions):
        if not lead.is_silent or _is_apart(fields, above, position):
            break
        stamp = read_stamp(fields[position][1])
        if not _bears_hosts_name(stamp, top, route):
            break
        silent.append(lead)
        lead = stamp
    return [lead, *_earlier_milters(fields, positions[len(silent) :], lead), *silent]


def _failures_further_down(fields: Fields, route: Route, believed: list[Stamp]) -> list[Result]:
    """A lower stamp may be another milter's or the sender's. No sender gains by a failure, so it counts."""
    known = [result for stamp in believed for result in stamp.results]
    checked = {result.method for result in known}
    positions = _stamp_positions(fields)
    if len(positions) == len(believed) or checked >= {"dmarc", "spf"}:
        return []
    border = route.border.position if route.border else positions[0]
    found: list[Result] = []
    chain_checks: list[Result] = []
    for position in positions:
        if _is_apart(fields, border, position):
            break
        stamp = read_stamp(fields[position][1])
        if not _bears_hosts_name(stamp, believed[0], route):
            continue
        news = [result for result in stamp.results if result.method not in checked]
        checked.update(result.method for result in news)
        chain_checks += [result for result in news if result.method == "arc"]
        failures = list(filter(_is_failure, news))
        if failures and not any(map(_is_failure, known + found)):
            found += chain_checks  # if the first failure is the host's, so is all above it
        found += failures
    return found


def _is_failure(result: Result) -> bool:
    return (result.method, result.verdict) in _FAILURES


def _earlier_milters(fields: Fields, positions: list[int], top: Stamp) -> list[Stamp]:
    """Under a stamp for DMARC alone lie those of its inputs. The last is DKIM's, if the message is signed."""
    if {result.method for result in top.results} != {"dmarc"} or "dkim-signature" not in dict(fields):
        return []
    stamps = []
    for above, position in pairwise(positions):
        stamps.append(stamp := read_stamp(fields[position][1]))
        methods = {result.method for result in stamp.results}
        is_sibling = stamp.is_silent and same_owner(stamp.server, top.server)
        is_named_alike = stamp.server == top.server or is_sibling
        if _is_apart(fields, above, position) or not is_named_alike or not methods or "dmarc" in methods:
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
        stamp = read_stamp(value)
        if stamp.server in _ICLOUD_CHECKS[due:]:
            check = stamp.server.partition(".")[0].partition("-")[0]
            stamps.append(Stamp(stamp.server, [result for result in stamp.results if result.method == check]))
            due = _ICLOUD_CHECKS.index(stamp.server) + (check != "dkim")
        elif stamps or not same_owner(stamp.server, "icloud.com"):
            break
    return stamps
