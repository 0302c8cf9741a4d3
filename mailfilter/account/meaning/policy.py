"""What the owner has laid down: the allow and block lists, and whose stamp to believe."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from mailfilter.config import Account, Settings
from mailfilter.domain.author import Authenticity, Way
from mailfilter.mail.domains import registered_domain
from mailfilter.store.shared_lists import read_shared_lists
from mailfilter.store.state import Store

# The receiving server's name is the one on most of the latest good mail.
STAMPS_COUNTED = 200
STAMPS_NEEDED = 5


class Policy(NamedTuple):
    allow: Collection[str] = ()
    block: Collection[str] = ()
    own_server: str | None = None  # the domain in the receiving server's Authentication-Results
    is_server_configured: bool = False
    own_addresses: Collection[str] = ()

    def authenticity(self, way: Way) -> Authenticity:
        """What the receiving server found. Results that the sender may have written count for nothing."""
        name, _, claimed = way.stamped_by.partition("=")  # see Origin.stamped_by
        if claimed and self.is_server_configured and registered_domain(name) == self.own_server:
            return cast("Authenticity", claimed)
        if way.authenticity == "none" or (way.stamp_is_certain and not self.is_server_configured):
            return way.authenticity
        return way.authenticity if registered_domain(way.stamped_by) == self.own_server else "none"

    def listing(self, address: str) -> int:
        """1 if the address is allowed, -1 if it is blocked. The closer match wins, and allow wins a tie."""
        if "@" not in address or not (self.allow or self.block):
            return 0
        labels = address.rpartition("@")[2].split(".")
        domains = [".".join(labels[start:]) for start in range(len(labels))]
        for entry in (address, *domains):
            if entry in self.allow:
                return 1
            if entry in self.block:
                return -1
        return 0


def commanded_entries(settings: Settings, store: Store) -> dict[str, str]:
    """Each with the name of its list. What was said of this account overrides what was said of all."""
    return read_shared_lists(settings.state_dir) | store.lists.entries()


def policy_of(settings: Settings, account: Account, store: Store) -> Policy:
    """An entry that a command made is the owner's later word, so it overrides the same one in the config."""
    commanded = commanded_entries(settings, store)
    allowed = {entry for entry, list_name in commanded.items() if list_name == "allow"}
    blocked = {entry for entry, list_name in commanded.items() if list_name == "block"}
    if account.authserv_id:
        own_server: str | None = registered_domain(account.authserv_id)
    else:
        own_server = usual_server(store.senders.recent_ways(STAMPS_COUNTED))
    return Policy(
        allow=({*settings.allow, *account.allow} - blocked) | allowed,
        block={*settings.block, *account.block} | blocked,
        own_server=own_server,
        is_server_configured=account.authserv_id is not None,
        own_addresses={account.user.lower(), *store.sent.own_addresses()},
    )


def usual_server(ways: Sequence[Way]) -> str | None:
    """The name on most good mail's stamps, where a server writes them in a place that a sender could."""
    doubtful = [way.stamped_by for way in ways if not way.stamp_is_certain]
    names = [name for name in doubtful if name and "=" not in name]
    if not names:
        return None
    [(commonest, count)] = Counter(registered_domain(name) for name in names).most_common(1)
    return commonest if count >= max(STAMPS_NEEDED, len(ways) / 2) else None
