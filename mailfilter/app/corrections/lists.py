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
        entries = set(typed_entries(settings, store, standings, name))
        for placing in store.placings.in_folder(name):
            if name == "block":
                entries.add((in_words(placing), f"in the block folder{reach_of(placing, standings.policy)}"))
            elif _holds(store, standings, "allow", placing):
                entries.add((in_words(placing), "in the allow folder"))
    return sorted(entries)


def typed_entries(
    settings: Settings, store: Store, standings: Standings, name: ListName
) -> Iterator[tuple[str, str]]:
    """Those of the config and of commands, unless the opposite folder overrules them."""
    commanded = commanded_entries(settings, store)
    policy = standings.policy
    overruled = set()
    for placing in store.placings.in_folder(_opposite(name)):
        if not placing.behind and _holds(store, standings, _opposite(name), placing):
            overruled.add(placing.address)
    entries = set(policy.allow) if name == "allow" else set(policy.block) - set(policy.allow)
    for entry in entries - overruled:
        yield entry, "by command" if commanded.get(entry) == name else "in the config"


def _opposite(name: ListName) -> ListName:
    return "block" if name == "allow" else "allow"


def _holds(store: Store, standings: Standings, name: ListName, placing: Placing) -> bool:
    """Whether all mail of that message's author is still allowed, or blocked."""
    standing = standings.of(store.messages.author(placing.identity))
    is_blocked = standing.is_blocked(is_mailing=False)
    if name == "block":
        return is_blocked
    return standing.allower is not None and not is_blocked


def add_entries(settings: Settings, account: Account, name: ListName, entries: Sequence[str]) -> None:
    with open_store(settings.account_dir(account)) as store, store.transaction():
        for entry in entries:
            store.lists.set_entry(entry, name)
            _lift(store, _opposite(name), entry)


def remove_entry(settings: Settings, account: Account, name: ListName, entry: str) -> bool:
    """Return whether the state had it."""
    with open_store(settings.account_dir(account)) as store, store.transaction():
        was_commanded = commanded_entries(settings, store).get(entry) == name
        if was_commanded:
            store.lists.set_entry(entry, "none")
        was_in_folder = _lift(store, name, entry)
        return was_in_folder or was_commanded


def share_entries(settings: Settings, name: ListName, entries: Sequence[str], *, are_removed: bool) -> None:
    """Say the same for the accounts that are yet to be added."""
    shared = read_shared_lists(settings.state_dir)
    for entry in entries:
        if not are_removed:
            shared[entry] = name
        elif shared.get(entry) == name:
            del shared[entry]
    make_private_folder(settings.state_dir)
    write_shared_lists(settings.state_dir, shared)


def _lift(store: Store, name: ListName, entry: str) -> bool:
    """A domain names all its allowances and the blocks on its mailings, but no block on a person."""
    named = []
    for placing in store.placings.in_folder(name):
        is_named_by_domain = entry == domain_of(placing.address) and (
            name == "allow" or spares_notices(placing)
        )
        if is_named_by_domain or entry in (placing.address, placing.behind):
            named.append(placing.identity)
    lift(store, named)
    return bool(named)
