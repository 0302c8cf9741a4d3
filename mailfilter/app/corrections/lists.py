"""Allow and block senders. The entries are kept in the state, and the config is never written."""

from collections.abc import Iterator, Sequence

from mailfilter.account.history.records import lift
from mailfilter.account.learn.models import standings_of
from mailfilter.account.meaning.blocks import spares_notices
from mailfilter.account.meaning.policy import commanded_entries
from mailfilter.account.meaning.standings import Standings
from mailfilter.app.reports.acts import reach_of
from mailfilter.config import Account, Settings
from mailfilter.domain.author import Placing, in_words
from mailfilter.files import make_private_folder
from mailfilter.mail.domains import domain_of
from mailfilter.store.lists import ListName
from mailfilter.store.shared_lists import read_shared_lists, write_shared_lists
from mailfilter.store.state import Store, open_store


def entries_in_force(settings: Settings, account: Account, name: ListName) -> list[tuple[str, str]]:
    """Each with where it comes from."""
    with open_store(settings.account_dir(account), "read") as store:
        standings = standings_of(settings, account, store)
        found = set(typed_entries(settings, store, standings, name))
        for one in store.placings.in_folder(name):
            if name == "block":
                found.add((in_words(one), f"in the block folder{reach_of(one, standings.policy)}"))
            elif _holds(store, standings, "allow", one):
                found.add((in_words(one), "in the allow folder"))
    return sorted(found)


def typed_entries(
    settings: Settings, store: Store, standings: Standings, name: ListName
) -> Iterator[tuple[str, str]]:
    """Those of the config and of commands, unless the opposite folder overrules them."""
    commanded, policy = commanded_entries(settings, store), standings.policy
    opposite: ListName = "block" if name == "allow" else "allow"
    placed = store.placings.in_folder(opposite)
    overruled = {one.address for one in placed if not one.behind and _holds(store, standings, opposite, one)}
    entries = set(policy.allow) if name == "allow" else set(policy.block) - set(policy.allow)
    for entry in entries - overruled:
        yield entry, "by command" if commanded.get(entry) == name else "in the config"


def _holds(store: Store, standings: Standings, name: ListName, placed: Placing) -> bool:
    """Whether all mail of that message's author is still allowed, or blocked."""
    who = standings.of(store.messages.author(placed.identity))
    is_blocked = who.is_blocked(is_mailing=False)
    return is_blocked if name == "block" else who.allower is not None and not is_blocked


def add_entries(settings: Settings, account: Account, name: ListName, entries: Sequence[str]) -> None:
    with open_store(settings.account_dir(account)) as store, store.transaction():
        for entry in entries:
            store.lists.set_entry(entry, name)
            _lift(store, "block" if name == "allow" else "allow", entry)


def remove_entry(settings: Settings, account: Account, name: ListName, entry: str) -> bool:
    """Return whether the state had it."""
    with open_store(settings.account_dir(account)) as store, store.transaction():
        if was_commanded := commanded_entries(settings, store).get(entry) == name:
            store.lists.set_entry(entry, "none")
        return _lift(store, name, entry) or was_commanded


def share_entries(settings: Settings, name: ListName, entries: Sequence[str], *, are_removed: bool) -> None:
    """Say the same for the accounts that are yet to be added."""
    shared = read_shared_lists(settings.state_dir)
    if are_removed:
        shared = {entry: on for entry, on in shared.items() if on != name or entry not in entries}
    else:
        shared |= dict.fromkeys(entries, name)
    make_private_folder(settings.state_dir)
    write_shared_lists(settings.state_dir, shared)


def _lift(store: Store, name: ListName, entry: str) -> bool:
    """A domain names all its allowances and the blocks on its mailings, but no block on a person."""
    named = [
        one.identity
        for one in store.placings.in_folder(name)
        if entry in (one.address, one.behind)
        or (entry == domain_of(one.address) and (name == "allow" or spares_notices(one)))
    ]
    lift(store, named)
    return bool(named)
