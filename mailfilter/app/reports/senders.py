"""Every sender that has a rule or a place."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from mailfilter.account.learn.models import standings_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.app.corrections.lists import typed_entries
from mailfilter.app.reports.acts import Act, acts_behind
from mailfilter.config import Account, Settings
from mailfilter.domain.author import Author, in_words
from mailfilter.domain.decision import Rule
from mailfilter.store.lists import ListName
from mailfilter.store.state import Store, open_store

_LISTS: dict[ListName, tuple[str, Rule]] = {
    "allow": ("is never junked", Rule.ALLOWED),
    "block": ("goes to Junk", Rule.BLOCKED),
}


def senders_of(settings: Settings, account: Account) -> dict[str, list[Act]]:
    """By address or domain, in alphabetical order."""
    acts_by_sender: dict[str, dict[str, Act]] = defaultdict(dict)  # one act for each effect
    with open_store(settings.account_dir(account), "read") as store:
        standings = standings_of(settings, account, store)
        for entry, act in _typed(settings, store, standings):
            acts_by_sender[entry][act.effect] = act
        authors = [store.messages.author(identity) for identity in store.senders.samples()]
        authors += [Author(address) for address in store.sent.recipients()]
        for author in authors:
            for act in acts_behind(standings.of(author), store):
                acts_by_sender[in_words(author)].setdefault(act.effect, act)
    return {sender: list(acts_by_sender[sender].values()) for sender in sorted(acts_by_sender)}


def _typed(settings: Settings, store: Store, standings: Standings) -> Iterator[tuple[str, Act]]:
    """The entries that the config or a command has put on a list."""
    for name, (effect, rule) in _LISTS.items():
        for entry, source in typed_entries(settings, store, standings, name):
            command = f"mailfilter {name} --remove {shlex.quote(entry)}"
            remedy = command if source == "by command" else f"take it out of {settings.path}"
            yield entry, Act(effect, f"you {name}ed it {source}", remedy, rule=rule)
