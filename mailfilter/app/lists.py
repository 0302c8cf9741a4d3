"""Allow and block senders. The entries are kept in the state, and the config is never written."""

from collections.abc import Sequence
from typing import NamedTuple

from mailfilter.account.judge.blocks import blocked_firm, spares_notices
from mailfilter.account.judge.policy import policy_of
from mailfilter.config import Account, Settings
from mailfilter.mail.domains import domain_of
from mailfilter.store.senders import ListName
from mailfilter.store.state import Store, open_store

BY_COMMAND, BY_CONFIG, BY_FOLDER = "by command", "in the config", "in the block folder"


class Listing(NamedTuple):
    entry: str
    source: str


def entries_in_force(settings: Settings, account: Account, name: ListName) -> list[Listing]:
    with open_store(settings.account_dir(account), "read") as store:
        policy, commanded = policy_of(settings, account, store), store.senders.listed(name)
        entries = set(policy.allow) if name == "allow" else set(policy.block) - set(policy.allow)
        found = {Listing(entry, BY_COMMAND if entry in commanded else BY_CONFIG) for entry in entries}
        for one in store.senders.blockers() if name == "block" else ():
            firm = blocked_firm(one, policy)
            reach = f": all mailings of {firm}" if firm else ": mailings only" if spares_notices(one) else ""
            author = f"{one.behind} through {one.address}" if one.behind else one.address
            found.add(Listing(author, BY_FOLDER + reach))
    return sorted(found)


def add_entries(settings: Settings, account: Account, name: ListName, entries: Sequence[str]) -> None:
    with open_store(settings.account_dir(account)) as store, store.transaction():
        for entry in entries:
            store.senders.add_entry(name, entry)
            if name == "allow":
                _lift_blocks(store, entry)


def remove_entry(settings: Settings, account: Account, name: ListName, entry: str) -> bool:
    """Return whether the state had it."""
    with open_store(settings.account_dir(account)) as store, store.transaction():
        return store.senders.remove_entry(name, entry) | (name == "block" and _lift_blocks(store, entry))


def _lift_blocks(store: Store, entry: str) -> bool:
    """A domain names only the blocks on its mailings, not those on people who write from it."""
    blockers = [
        one
        for one in store.senders.blockers()
        if entry in (one.address, one.behind) or (spares_notices(one) and entry == domain_of(one.address))
    ]
    for blocker in blockers:
        store.senders.lift_block(blocker.identity)
    return bool(blockers)
