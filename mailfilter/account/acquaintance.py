"""Gather what the clues may know about the owner."""

from collections import defaultdict

from mailfilter.clues.acquaintance import Acquaintance, name_key
from mailfilter.mail.domains import domain_of
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.store.state import Store


def acquaintance_of(store: Store, user: str, *, is_past: bool = False) -> Acquaintance:
    """Past mail is read without the names of good senders, which would give its own label away."""
    domains = defaultdict(set)
    for name, address in () if is_past else store.senders.good_names(REGULAR_MESSAGES):
        domains[name_key(name)].add(domain_of(address))
    own = {address for address in (user.lower(), *store.senders.own_addresses()) if "@" in address}
    return Acquaintance(frozenset(own), {key: frozenset(ones) for key, ones in domains.items() if key})
