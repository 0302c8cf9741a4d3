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
    """Something that the owner did, and what it does to a sender's mail."""

    effect: str
    why: str
    take_back: str
    at: float = 0
    rule: Rule | None = None
    category: Category | None = None  # of the mail that goes to the folder
    folder: str | None = None


def acts_behind(standing: Standing, store: Store) -> Iterator[Act]:
    """In the order in which they decide."""
    yield from _listings(standing, store)
    if not standing.is_blocked(is_mailing=False):
        yield from _trust(standing, store)
        yield from _places(standing, store)


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def reach_of(blocker: Placing, policy: Policy) -> str:
    """To follow the mention of a block. Nothing if it covers just one author, and all their mail."""
    if firm := blocked_firm(blocker, policy):
        return f": all mailings of {firm}"
    return ": mailings only" if spares_notices(blocker) else ""


def _subject(store: Store, identity: bytes) -> str:
    return f"“{store.journal.find(identity)[0].subject}”"


def _put(store: Store, placing: Placing, folder: str) -> str:
    """Where nobody was seen to move a message, its stay is dated by its arrival."""
    subject = _subject(store, placing.identity)
    if placing.at <= store.journal.find(placing.identity)[0].received:
        return f"{subject} of {day(placing.at)} was found in {folder}"
    return f"you put {subject} in {folder} on {day(placing.at)}"


def _listings(standing: Standing, store: Store) -> Iterator[Act]:
    """What the Block and Allow folders say."""
    if blocker := standing.blocker(is_mailing=True):
        yield Act(
            effect=f"goes to Junk{reach_of(blocker, standing.policy)}",
            why=_put(store, blocker, "the Block folder"),
            take_back=f"mailfilter block --remove {shlex.quote(blocker.behind or blocker.address)}",
            at=blocker.at,
            rule=Rule.BLOCKED,
        )
    if standing.allower and not standing.is_blocked(is_mailing=False):
        address = standing.author.behind or standing.author.address
        yield Act(
            effect="is never junked",
            why=_put(store, standing.allower, "the Allow folder"),
            take_back=f"mailfilter allow --remove {shlex.quote(address)}",
            at=standing.allowed_at,
            rule=Rule.ALLOWED,
        )


def _trust(standing: Standing, store: Store) -> Iterator[Act]:
    """What writing to the author, and rescuing, junking or keeping their mail, has earned them."""
    address = standing.author.address
    remedy = f"mailfilter forget --sender {shlex.quote(address)}"
    at = standing.written_to.get(address)
    if at and (not standing.junked or standing.is_correspondent):
        why = f"you wrote to this sender on {day(at)}"
        yield Act("its letters and notices are kept", why, remedy, at, Rule.CORRESPONDENT)
    if standing.was_rescued:
        rescues = (mail for mail in standing.own_mail if mail.evidence is Evidence.RESCUED)
        latest = max(rescues, key=lambda mail: mail.learned_at)
        why = f"you rescued {_subject(store, latest.identity)} on {day(latest.learned_at)}"
        yield Act("is kept out of Junk", why, remedy, latest.learned_at, Rule.RESCUED_SENDER)
    elif len(standing.junked) >= JUNKED_MESSAGES:
        at = max(mail.learned_at for mail in standing.junked)
        why = f"you junked {counted(len(standing.junked), 'message')} of this sender's, the last on {day(at)}"
        yield Act("more of the same goes to Junk", why, remedy, at, Rule.JUNKED_SENDER)
    if standing.is_regular:
        why = f"you read, answered or filed {counted(len(standing.good), 'message')} of this sender's"
        effect = "is kept out of Junk"
        if standing.junked:
            effect += ", unless it is like what you junked"
        yield Act(effect, why, remedy, rule=Rule.REGULAR_SENDER)


def _places(standing: Standing, store: Store) -> Iterator[Act]:
    """Where each category of the author's good mail goes."""
    roles = {name: folder.role for name, folder in store.folders.all().items()}
    for category in Category:
        seen_folders: set[str] = set()
        for route in routes_of(standing, category, roles):
            is_in_force = route.folder == route.placing.folder
            if is_in_force and not route.takes_all and route.folder not in seen_folders:
                yield _filed(store, route.placing, category, route.folder)
            elif is_in_force and route.takes_all and category is Category.MAILING:
                yield _kept_in_inbox(store, route.placing, route.folder)
            seen_folders.add(route.folder)
            if category is not Category.NOTICE:
                break  # only notices of different wording can have different places


def _filed(store: Store, placing: Placing, category: Category, folder: str) -> Act:
    return Act(
        effect=f"{_THEIR_MAIL[category]} go to {folder}",
        why=_put(store, placing, folder),
        take_back=f"move one from {folder} to the inbox",
        at=placing.at,
        category=category,
        folder=folder,
    )


def _kept_in_inbox(store: Store, placing: Placing, inbox: str) -> Act:
    return Act(
        effect="its mailings stay in the inbox",
        why=_put(store, placing, "the inbox"),
        take_back="move one to the folder where you want them",
        at=placing.at,
        category=Category.MAILING,
        folder=inbox,
    )
