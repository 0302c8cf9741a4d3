"""Choose the spam of a household's other accounts that counts in this one. Nothing is copied or kept."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from mailfilter.account.meaning.policy import Policy, policy_of
from mailfilter.account.meaning.standing import Standing
from mailfilter.clues.keys import GROUP_SHIFT, Group, unpack
from mailfilter.clues.world.repute import REPUTABLE, firm_of, repute_of, sending_host
from mailfilter.config import Account, Settings
from mailfilter.domain.author import Way
from mailfilter.domain.lesson import Lesson
from mailfilter.store.lessons import Junked, junked_in
from mailfilter.store.state import DATABASE_NAME, Store

MOST_SHARED = 1000  # of one account's latest corrections


def sharers_of(settings: Settings, account: Account) -> list[Account]:
    others = (other for other in settings.accounts if other.name != account.name)
    return [other for other in others if settings.household or other.name == account.looked_after_by]


def shared_spam(settings: Settings, account: Account, store: Store) -> list[Junked]:
    databases = [settings.account_dir(other) / DATABASE_NAME for other in sharers_of(settings, account)]
    junked = {one.identity: one for path in databases for one in junked_in(path, MOST_SHARED)}.values()
    return unopposed(junked, store.senders.welcome(), policy_of(settings, account, store)) if junked else []


def unopposed(junked: Iterable[Junked], welcome: Iterable[str], policy: Policy) -> list[Junked]:
    """Leave out the junked mail of senders and firms that this account welcomes or allows.

    A well-known firm's own mail is left out too. One person's nuisance is another's court notice.
    """
    known = {firm_of(address) or address for address in welcome if address}

    def is_opposed(spam: Junked) -> bool:
        address = spam.lesson.sender.partition(" ")[0]
        is_honest = is_from_honest_firm(address, spam.way)
        return is_honest or (firm_of(address) or address) in known or policy.listing(address) > 0

    return [one for one in junked if not is_opposed(one)]


def is_from_honest_firm(author: str, way: Way) -> bool:
    address = author.partition(" ")[0]
    return repute_of(sending_host(address)) in REPUTABLE and way.authenticity != "fail"


def may_be_cleared(who: Standing, copies: Collection[bytes]) -> bool:
    """Whether a near copy of a carer's spam may leave the ward's inbox. The ward's own habits win."""
    is_trusted = (
        who.is_allowed or who.is_owner or who.answers_owner or who.is_correspondent or who.was_rescued
    )
    has_other_good_mail = any(mail.identity not in copies for mail in who.good)
    is_welcome = is_trusted or has_other_good_mail or who.is_regular
    return not is_welcome and not is_from_honest_firm(who.author.address, who.author.way)


def lesson_from(spam: Junked) -> Lesson:
    """Leave out the clues of its headers, which name the other mailbox and its provider."""
    features = spam.lesson.features
    keys = unpack(features.tokens)
    tokens = keys[keys >> GROUP_SHIFT != Group.HEADERS].tobytes()
    return replace(spam.lesson, features=replace(features, tokens=tokens), is_shared=True)
