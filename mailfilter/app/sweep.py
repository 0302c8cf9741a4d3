"""Find the spam among the old unread mail, and move it once the owner has seen the list."""

from collections.abc import Sequence
from typing import NamedTuple

from mailfilter.account.sweep import find_spam, sweep
from mailfilter.account.visits import glance, visit
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision
from mailfilter.store.journal import Entry


class Suspect(NamedTuple):
    entry: Entry
    decision: Decision


def find_suspects(settings: Settings, account: Account, since: float) -> list[Suspect]:
    """The least sure last. Changes nothing."""
    with glance(settings, account, "copy") as sorter:
        found = [
            Suspect(sorter.store.journal.find(one)[0], why) for one, why in find_spam(sorter, since).items()
        ]
    return sorted(found, key=lambda suspect: -suspect.decision.score)


def junk_suspects(settings: Settings, account: Account, suspects: Sequence[Suspect]) -> int:
    with visit(settings, account) as sorter:
        return len(sweep(sorter, {entry.identity: decision for entry, decision in suspects}))
