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
from mailfilter.store.state import Store, open_store


def senders_of(settings: Settings, account: Account) -> dict[str, list[Act]]:
    """By address or domain, in alphabetical order."""
    found: dict[str, dict[str, Act]] = defaultdict(dict)
    with open_store(settings.account_dir(account), "read") as store:
        standings = standings_of(settings, account, store)
        for entry, act in _typed(settings, store, standings):
            found[entry][act.effect] = act
        authors = [
            *map(store.messages.author, store.senders.samples()),
            *map(Author, store.sent.recipients()),
        ]
        for author in authors:
            for act in acts_behind(standings.of(author), store):
                found[in_words(author)].setdefault(act.effect, act)
    return {sender: list(found[sender].values()) for sender in sorted(found)}


def _typed(settings: Settings, store: Store, standings: Standings) -> Iterator[tuple[str, Act]]:
    for name, effect, rule in (
        ("allow", "is never junked", Rule.ALLOWED),
        ("block", "goes to Junk", Rule.BLOCKED),
    ):
        for entry, source in typed_entries(
            settings, store, standings, "allow" if name == "allow" else "block"
        ):
            command = f"mailfilter {name} --remove {shlex.quote(entry)}"
            remedy = command if source == "by command" else f"take it out of {settings.path}"
            yield entry, Act(effect, f"you {name}ed it {source}", remedy, rule=rule)
