"""Find the old unread spam or the old mailings, and move them once the owner has seen the list."""

from collections.abc import Sequence
from typing import NamedTuple

from mailfilter.account.sweep import find_movable, sweep
from mailfilter.account.visits import glance, visit
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision
from mailfilter.domain.intent import Purpose
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import Entry


class Suspect(NamedTuple):
    entry: Entry
    decision: Decision


def find_suspects(
    settings: Settings, account: Account, since: float, *, later: bool = False
) -> list[Suspect]:
    """The unread spam, the least sure last. With `later`, the inbox's mailings instead. Changes nothing."""
    if later and not account.folders.later:
        raise MailfilterError(f"{account.name} has no Later folder. Set folders.later in {settings.path}.")
    with glance(settings, account, "copy") as sorter:
        decisions = find_movable(sorter, since, Purpose.TIDY if later else Purpose.SORT)
        found = [Suspect(sorter.store.journal.find(one)[0], why) for one, why in decisions.items()]
    return sorted(found, key=lambda one: one.entry.received if later else -one.decision.score)


def move_suspects(
    settings: Settings, account: Account, suspects: Sequence[Suspect], *, later: bool = False
) -> int:
    found = {entry.identity: decision for entry, decision in suspects}
    with visit(settings, account) as sorter:
        return len(sweep(sorter, found, Purpose.TIDY if later else Purpose.SORT))
