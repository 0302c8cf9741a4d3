"""Decide which Authentication-Results to believe (RFC 8601), and whether they prove the From domain."""

import re
from itertools import pairwise
from typing import NamedTuple

from mailfilter.domain.author import Authenticity
from mailfilter.mail.arc import passed_before_forwarding
from mailfilter.mail.domains import same_owner
from mailfilter.mail.headers import Fields, Headers, first_of_each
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
_LOGIN_HEADER = "x-ms-exchange-organization-authas"
_MOST_STAMPS = 10
_WRITTEN_BY_SENDERS = frozenset({"received", "from", "to", "subject", "date", "message-id"})
_FAILURES = frozenset({("dmarc", "fail"), ("spf", "fail")})
# Each of iCloud's servers and the method that it checks, in the order of their stamps.
_ICLOUD_CHECKS = {"dmarc.icloud.com": "dmarc", "dkim-verifier.icloud.com": "dkim", "spf.icloud.com": "spf"}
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


def read_origin(fields: Fields, headers: Headers, sender: str) -> Origin:
    """`headers` holds the first of each name in `fields`."""
    route = read_route(fields)
    relay = relay_of(route.border) if route.border else ""
    positions = _stamp_positions(fields) if _HEADER in headers else []
    stamps, is_certain = _believed_stamps(fields, positions, route)
    if sender and _LOGIN_HEADER in headers and _is_from_colleague(fields):
        server = stamps[0].server if stamps and is_certain else ""
        return Origin(
            server, stamp_is_certain=True, authenticity="pass", relay=relay, results=("tenant=pass",)
        )
    if not stamps:
        return Origin(relay=relay)
    lead = stamps[0]
    results = _results_of(stamps)
    results += _failures_further_down(fields, positions, route, stamps)
    domain = sender.rpartition("@")[2]
    authenticity = authenticity_of(results, domain)
    if authenticity == "fail" and passed_before_forwarding(fields, lead.server, results, domain):
        authenticity = "none"
    if lead.is_strange:
        return Origin(stamped_by=f"{lead.server}={authenticity}", relay=relay)
    # A server that checks nothing of the author must not become known as one whose stamps prove authors.
    is_idle = not is_certain and authenticity == "none" and all(stamp.is_silent for stamp in stamps)
    return Origin(
        stamped_by="" if is_idle else lead.server,
        stamp_is_certain=is_certain,
        authenticity=authenticity,
        signers=_first_distinct(_signers(results)),
        relay=relay,
        results=_first_distinct([f"{result.method}={result.verdict}" for result in results]),
    )


def _results_of(stamps: list[Stamp]) -> list[Result]:
    results = []
    for stamp in stamps:
        results += stamp.results
    return results


def _signers(results: list[Result]) -> list[str]:
    signers = []
    for method, verdict, domain in results:
        if method == "dkim" and verdict == "pass" and domain:
            signers.append(domain)
    return signers


def _first_distinct(values: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))[:MOST_RESULTS]


def _is_from_colleague(fields: Fields) -> bool:
    """Within a Microsoft 365 tenant nothing is signed. Exchange notes instead that the sender logged in."""
    marks = {value.lower() for name, value in fields if name == _LOGIN_HEADER}
    return marks == {"internal"} and stayed_within_microsoft(fields)


def _stamp_positions(fields: Fields) -> list[int]:
    positions = [position for position, (name, _) in enumerate(fields) if name == _HEADER]
    return positions[:_MOST_STAMPS]


def _stamp_at(fields: Fields, position: int) -> Stamp:
    _, value = fields[position]
    return read_stamp(value)


def _believed_stamps(fields: Fields, positions: list[int], route: Route) -> tuple[list[Stamp], bool]:
    """Return the provider's stamps, and whether it is certain that they are the provider's."""
    if not positions:
        return [], False
    sure_stamps = [_stamp_at(fields, position) for position in positions if position < route.sure_above]
    if sure_stamps:
        return sure_stamps, True  # Proton writes one a method
    border = route.border
    is_border_sure = border is not None and border.position == route.sure_above
    if route.is_icloud and border:
        return _icloud_stamps(fields[border.position + 1 :]), is_border_sure
    # A sender's stamp would follow the provider's directly, so only the top one is looked at.
    position = positions[0]
    top = _stamp_at(fields, position)
    if border is None or position < border.position:
        return _milters_stamps(fields, positions, top, route), False
    if _is_apart(fields, border.position, position):
        return [], False
    if _stamps_all_mail(border.receiver):
        if _is_large_providers(top, border.receiver, above=fields[border.position : position]):
            return [top], is_border_sure
        return [], False
    lead, *others = _milters_stamps(fields, positions, top, route)
    lead = lead._replace(is_strange=not same_owner(lead.server, border.receiver))
    return [lead, *others], False


def _stamps_all_mail(receiver: str) -> bool:
    """These three always stamp, just under their Received. At others, a stamp there may be forged."""
    if receiver == GMAILS_BORDER or receiver.endswith(MICROSOFTS_BORDER):
        return True
    return bool(_AMAZONS_BORDER.fullmatch(receiver))


def _is_large_providers(stamp: Stamp, receiver: str, above: Fields) -> bool:
    """Whether `stamp` is as one of those three writes it. `above` lies between it and the border."""
    if _AMAZONS_BORDER.fullmatch(receiver):
        spf = first_of_each(above).get("received-spf", "")
        return stamp.server == "amazonses.com" and bool(_AMAZONS_PLAIN_SPF.fullmatch(spf))
    if receiver.endswith(MICROSOFTS_BORDER) and stamp.server in ("", "mx.microsoft.com"):
        return True
    return same_owner(stamp.server, receiver)


def _bears_hosts_name(stamp: Stamp, top: Stamp, route: Route) -> bool:
    receiver = route.border.receiver if route.border else ""
    return same_owner(stamp.server, top.server) or same_owner(stamp.server, receiver)


def _is_apart(fields: Fields, above: int, below: int) -> bool:
    """Whether a field that senders write lies between two positions."""
    return any(name in _WRITTEN_BY_SENDERS for name, _ in fields[above + 1 : below])


def _milters_stamps(fields: Fields, positions: list[int], top: Stamp, route: Route) -> list[Stamp]:
    """Each milter writes its own. Those that are silent on the author leave the lead to the next."""
    lead = top
    silent: list[Stamp] = []
    for above, position in pairwise(positions):
        if not lead.is_silent or _is_apart(fields, above, position):
            break
        stamp = _stamp_at(fields, position)
        if not _bears_hosts_name(stamp, top, route):
            break
        silent.append(lead)
        lead = stamp
    earlier = _earlier_milters(fields, positions[len(silent) :], lead)
    return [lead, *earlier, *silent]


def _earlier_milters(fields: Fields, positions: list[int], top: Stamp) -> list[Stamp]:
    """Under a stamp for DMARC alone lie those of its inputs. The last is DKIM's, if the message is signed."""
    if top.methods != {"dmarc"} or "dkim-signature" not in first_of_each(fields):
        return []
    stamps = []
    for above, position in pairwise(positions):
        stamp = _stamp_at(fields, position)
        is_sibling = stamp.is_silent and same_owner(stamp.server, top.server)
        is_named_alike = stamp.server == top.server or is_sibling
        is_input = bool(stamp.methods) and "dmarc" not in stamp.methods
        if _is_apart(fields, above, position) or not is_named_alike or not is_input:
            break
        stamps.append(stamp)
        if "dkim" in stamp.methods:
            return stamps
    return []


def _failures_further_down(
    fields: Fields, positions: list[int], route: Route, believed: list[Stamp]
) -> list[Result]:
    """A lower stamp may be another milter's or the sender's. No sender gains by a failure, so it counts."""
    if len(positions) == len(believed):
        return []
    known = _results_of(believed)
    checked = {result.method for result in known}
    if checked >= {"dmarc", "spf"}:
        return []
    border = route.border.position if route.border else positions[0]
    has_failed = any(_is_failure(result) for result in known)
    counted: list[Result] = []
    chain_checks: list[Result] = []
    for position in positions:
        if _is_apart(fields, border, position):
            break
        stamp = _stamp_at(fields, position)
        if not _bears_hosts_name(stamp, believed[0], route):
            continue
        new_results = [result for result in stamp.results if result.method not in checked]
        checked |= stamp.methods
        chain_checks += [result for result in new_results if result.method == "arc"]
        failures = [result for result in new_results if _is_failure(result)]
        if failures and not has_failed:
            counted += chain_checks  # if the first failure is the host's, so is all above it
            has_failed = True
        counted += failures
    return counted


def _is_failure(result: Result) -> bool:
    return (result.method, result.verdict) in _FAILURES


def _icloud_stamps(under_border: Fields) -> list[Stamp]:
    """iCloud writes one for each check, and each signature. Whatever breaks its order is the sender's."""
    servers = list(_ICLOUD_CHECKS)
    stamps = []
    due = 0  # the first of the servers whose stamp may still come
    for name, value in under_border[: 5 * _MOST_STAMPS]:
        if name in _WRITTEN_BY_SENDERS or name == "dkim-signature":
            break
        if name == "received-spf":
            due = max(due, len(servers) - 1)
        if name != _HEADER:
            continue
        stamp = read_stamp(value)
        if stamp.server in servers[due:]:
            method = _ICLOUD_CHECKS[stamp.server]
            own_results = [result for result in stamp.results if result.method == method]
            stamps.append(Stamp(stamp.server, own_results))
            due = servers.index(stamp.server)
            if method != "dkim":  # only that one may come again
                due += 1
        elif stamps or not same_owner(stamp.server, "icloud.com"):
            break
    return stamps
