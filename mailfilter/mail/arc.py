"""Read an ARC chain (RFC 8617), in which each forwarder seals the results that it saw."""

import re
from typing import NamedTuple

from mailfilter.mail.domains import registered_domain
from mailfilter.mail.headers import Fields
from mailfilter.mail.limits import MAX_HEADER_LENGTH, MAX_HEADERS
from mailfilter.mail.stamps import Result, authenticity_of, read_stamp

# Anyone can seal a chain that lies.
_LARGE_SEALERS = frozenset({"google.com", "microsoft.com", "icloud.com", "messagingengine.com"})
_MOST_SETS = 50  # RFC 8617, 4.2.1
_INSTANCE = re.compile(r"\s*i\s*=\s*(\d{1,2})\s*;")


class ArcSet(NamedTuple):
    """What one forwarder added."""

    sealers: frozenset[str]
    stamp: str


def passed_before_forwarding(fields: Fields, server: str, results: list[Result], domain: str) -> bool:
    """`results` are those of our `server`. A forwarder may alter mail, so this excuses and never proves."""
    verdicts = {(result.method, result.verdict) for result in results}
    if ("compauth", "pass") in verdicts:  # Microsoft has weighed the sealers itself
        believed = _read_chain(fields)
    elif ("arc", "pass") in verdicts and len(fields) < MAX_HEADERS:
        trusted = {*_LARGE_SEALERS, server, registered_domain(server)} - {""}
        believed = _since_last_stranger(_read_chain(fields), trusted)
    else:
        return False
    # A set can be silent on the author, as is the one that Google seals on mail that it sends.
    for arc_set in believed:
        authenticity = authenticity_of(read_stamp(arc_set.stamp).results, domain)
        if authenticity != "none":
            return authenticity == "pass"
    return False


def _since_last_stranger(chain: list[ArcSet], trusted: set[str]) -> list[ArcSet]:
    """Earlier seals stay valid when a later sealer replaces the whole message."""
    start = 0
    for instance, arc_set in enumerate(chain, start=1):
        if not arc_set.sealers <= trusted:
            start = instance
    return chain[start:]


def _read_chain(fields: Fields) -> list[ArcSet]:
    """Oldest first, by their numbers and not by their places. Empty if the chain is broken."""
    stamps: dict[int, str] = {}
    sealers: dict[int, set[str]] = {}
    for name, value in fields:
        if name == "arc-authentication-results":
            numbered = _INSTANCE.match(value)
            if not numbered or int(numbered[1]) in stamps:
                return []
            stamps[int(numbered[1])] = value[numbered.end() :]
        elif name == "arc-seal":
            tags = _tags_of(value)
            numbered = _INSTANCE.match(f"i={tags.get('i')};")
            if not numbered or tags.get("cv") == "fail":
                return []
            instance = int(numbered[1])
            sealers.setdefault(instance, set()).add(tags.get("d", ""))
    instances = list(range(1, len(stamps) + 1))
    if len(stamps) > _MOST_SETS or sorted(stamps) != instances or sorted(sealers) != instances:
        return []
    return [ArcSet(frozenset(sealers[instance]), stamps[instance]) for instance in instances]


def _tags_of(seal: str) -> dict[str, str]:
    """Empty if a tag is repeated or cut off, since the server might then have read another value."""
    if len(seal) > MAX_HEADER_LENGTH:
        return {}
    tags = {}
    for tag in seal.split(";"):
        if not tag.strip():
            continue
        name, _, value = tag.partition("=")
        name = name.strip()
        if name in tags:
            return {}
        tags[name] = value.strip().lower()
    return tags
