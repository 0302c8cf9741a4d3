"""Allow and block senders. The entries are kept in the state, and the config is never written."""

from collections.abc import Sequence

from mailfilter.account.judge.policy import policy_of
from mailfilter.account.judge.reputation import allowed_firm
from mailfilter.account.judge.rules import blocked_firm, spares_notices
from mailfilter.config import Account, Settings
from mailfilter.mail.domains import domain_of
from mailfilter.store.senders import ListName
from mailfilter.store.state import Store, open_store


def entries_in_force(settings: Settings, account: Account, name: ListName) -> list[tuple[str, str]]:
    """Each with where it comes from."""
    with open_store(settings.account_dir(account), "read") as store:
        policy, commanded = policy_of(settings, account, store), store.senders.listed(name)
        entries = set(policy.allow) if name == "allow" else set(policy.block) - set(policy.allow)
        found = {(entry, "by command" if entry in commanded else "in the config") for entry in entries}
        for one in store.senders.in_folder(name):
            if name == "allow":
                reach = f": all of {firm}" if (firm := allowed_firm(one, policy)) else ""
            elif firm := blocked_firm(one, policy):
                reach = f": all mailings of {firm}"
            else:
                reach = ": mailings only" if spares_notices(one) else ""
            author = f"{one.behind} through {one.address}" if one.behind else one.address
            found.add((author, f"in the {name} folder{reach}"))
    return sorted(found)


def add_entries(settings: Settings, account: Account, name: ListName, entries: Sequence[str]) -> None:
    with open_store(settings.account_dir(account)) as store, store.transaction():
        for entry in entries:
            store.senders.add_entry(name, entry)
            _lift(store, "block" if name == "allow" else "allow", entry)


def remove_entry(settings: Settings, account: Account, name: ListName, entry: str) -> bool:
    """Return whether the state had it."""
    with open_store(settings.account_dir(account)) as store, store.transaction():
        return store.senders.remove_entry(name, entry) | _lift(store, name, entry)


def _lift(store: Store, name: ListName, entry: str) -> bool:
    """A domain names all its allowances and the blocks on its mailings, but no block on a person."""
    named = [
        one
        for one in store.senders.in_folder(name)
        if entry in (one.address, one.behind)
        or (entry == domain_of(one.address) and (name == "allow" or spares_notices(one)))
    ]
    for one in named:
        store.senders.lift(one.identity)
    return bool(named)
