"""Choose the spam of a household's other accounts that counts in this one. Nothing is copied or kept."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from mailfilter.account.judge.policy import Policy, policy_of
from mailfilter.clues.keys import GROUP_SHIFT, Group, unpack
from mailfilter.clues.world.repute import firm_of
from mailfilter.domain.lesson import Lesson
from mailfilter.store.household import SharedSpam, junked_in
from mailfilter.store.state import Store

if TYPE_CHECKING:
    from mailfilter.config import Account, Settings


def sharers_of(settings: "Settings", account: "Account") -> list["Account"]:
    others = (other for other in settings.accounts if other.name != account.name)
    return [other for other in others if settings.household or other.name == account.looked_after_by]


def shared_spam(settings: "Settings", account: "Account", store: Store) -> list[SharedSpam]:
    folders = map(settings.account_dir, sharers_of(settings, account))
    junked = {one.identity: one for folder in folders for one in junked_in(folder)}
    if not junked:
        return []
    return unopposed(junked.values(), store.senders.welcome(), policy_of(settings, account, store))


def unopposed(junked: Iterable[SharedSpam], welcome: Iterable[str], policy: Policy) -> list[SharedSpam]:
    """Without the mail of senders and firms that this account welcomes or allows."""
    known = {firm_of(address) or address for address in welcome if address}

    def is_welcome(address: str) -> bool:
        return (firm_of(address) or address) in known or policy.listing(address) > 0

    return [one for one in junked if not is_welcome(one.lesson.sender.partition(" ")[0])]


def lesson_from(spam: SharedSpam) -> Lesson:
    """Without the clues of its headers, which name the other mailbox and its provider."""
    features = spam.lesson.features
    keys = unpack(features.tokens)
    tokens = keys[keys >> GROUP_SHIFT != Group.HEADERS].tobytes()
    return replace(spam.lesson, features=replace(features, tokens=tokens))
