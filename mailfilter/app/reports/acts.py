"""Put an author's standing into words: what happens to their mail, which act says so, and how to undo it."""

import shlex
import time
from collections.abc import Iterator
from typing import NamedTuple

from mailfilter.account.judge.rules import JUNKED_MESSAGES
from mailfilter.account.meaning.blocks import blocked_firm, spares_notices
from mailfilter.account.meaning.policy import Policy
from mailfilter.account.meaning.routes import routes_of
from mailfilter.account.meaning.standing import Standing
from mailfilter.domain.author import Placing
from mailfilter.domain.decision import Category, Rule
from mailfilter.domain.lesson import Evidence
from mailfilter.store.state import Store
from mailfilter.text import counted

_THEIR_MAIL = {
    Category.LETTER: "its posts to lists",
    Category.NOTICE: "notices like that one",
    Category.MAILING: "its mailings",
}


class Act(NamedTuple):
    effect: str
    why: str
    take_back: str
    at: float = 0
    rule: Rule | None = None
    category: Category | None = None  # of the mail that goes to the folder
    folder: str | None = None


def acts_behind(who: Standing, store: Store) -> Iterator[Act]:
    """In the order in which they decide."""
    yield from _listings(who, store)
    if not who.is_blocked(is_mailing=False):
        yield from _trust(who, store)
        yield from _places(who, store)


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def reach_of(blocker: Placing, policy: Policy) -> str:
    """To follow the mention of a block. Nothing if it covers just one author, and all their mail."""
    if firm := blocked_firm(blocker, policy):
        return f": all mailings of {firm}"
    return ": mailings only" if spares_notices(blocker) else ""


def _subject(store: Store, identity: bytes) -> str:
    return f"“{store.journal.find(identity)[0].subject}”"


def _put(store: Store, one: Placing, folder: str) -> str:
    """Where nobody was seen to move a message, its stay is dated by its arrival."""
    subject = _subject(store, one.identity)
    if one.at <= store.journal.find(one.identity)[0].received:
        return f"{subject} of {day(one.at)} was found in {folder}"
    return f"you put {subject} in {folder} on {day(one.at)}"


def _listings(who: Standing, store: Store) -> Iterator[Act]:
    address = shlex.quote(who.author.behind or who.author.address)
    if blocker := who.blocker(is_mailing=True):
        effect = f"goes to Junk{reach_of(blocker, who.policy)}"
        remedy = f"mailfilter block --remove {shlex.quote(blocker.behind or blocker.address)}"
        yield Act(effect, _put(store, blocker, "the Block folder"), remedy, blocker.at, Rule.BLOCKED)
    if who.allower and not who.is_blocked(is_mailing=False):
        why, remedy = _put(store, who.allower, "the Allow folder"), f"mailfilter allow --remove {address}"
        yield Act("is never junked", why, remedy, who.allowed_at, Rule.ALLOWED)


def _trust(who: Standing, store: Store) -> Iterator[Act]:
    address = who.author.address
    remedy = f"mailfilter forget --sender {shlex.quote(address)}"
    if (at := who.written_to.get(address)) and (not who.junked or who.is_correspondent):
        why = f"you wrote to this sender on {day(at)}"
        yield Act("its letters and notices are kept", why, remedy, at, Rule.CORRESPONDENT)
    if who.was_rescued:
        rescues = (one for one in who.own_mail if one.evidence is Evidence.RESCUED)
        latest = max(rescues, key=lambda one: one.learned_at)
        why = f"you rescued {_subject(store, latest.identity)} on {day(latest.learned_at)}"
        yield Act("is kept", why, remedy, latest.learned_at, Rule.RESCUED_SENDER)
    elif len(who.junked) >= JUNKED_MESSAGES:
        at = max(one.learned_at for one in who.junked)
        why = f"you junked {counted(len(who.junked), 'message')} of this sender's, the last on {day(at)}"
        yield Act("more of the same goes to Junk", why, remedy, at, Rule.JUNKED_SENDER)
    if who.is_regular:
        why = f"you read, answered or filed {counted(len(who.good), 'message')} of this sender's"
        effect = "is kept, unless it is like what you junked" if who.junked else "is kept"
        yield Act(effect, why, remedy, rule=Rule.REGULAR_SENDER)


def _places(who: Standing, store: Store) -> Iterator[Act]:
    roles = {name: folder.role for name, folder in store.folders.all().items()}
    for category in Category:
        told = set[str]()
        for route in routes_of(who, category, roles):
            one, folder = route.placing, route.folder
            is_in_force = folder == one.folder
            if is_in_force and not route.takes_all and folder not in told:
                effect = f"{_THEIR_MAIL[category]} go to {folder}"
                remedy = f"move one from {folder} to the inbox"
                yield Act(effect, _put(store, one, folder), remedy, one.at, None, category, folder)
            elif is_in_force and route.takes_all and category is Category.MAILING:
                remedy = "move one to the folder where you want them"
                effect = "its mailings stay in the inbox"
                yield Act(effect, _put(store, one, "the inbox"), remedy, one.at, None, category, folder)
            told.add(folder)
            if category is not Category.NOTICE:
                break  # only notices of different wording can have different places
