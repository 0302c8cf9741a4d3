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
    """The accounts whose spam counts in this one: all others in a household, or else only its carer's."""
    others = [other for other in settings.accounts if other.name != account.name]
    if settings.household:
        return others
    return [other for other in others if other.name == account.looked_after_by]


def shared_spam(settings: Settings, account: Account, store: Store) -> list[Junked]:
    """What the sharers have junked, each message once, as far as this account does not oppose it."""
    junked = {}
    for other in sharers_of(settings, account):
        database = settings.account_dir(other) / DATABASE_NAME
        for spam in junked_in(database, MOST_SHARED):
            junked[spam.identity] = spam
    if not junked:
        return []
    return unopposed(junked.values(), store.senders.welcome(), policy_of(settings, account, store))


def unopposed(junked: Iterable[Junked], welcome: Iterable[str], policy: Policy) -> list[Junked]:
    """Leave out the junked mail of senders and firms that this account welcomes or allows.

    A well-known firm's own mail is left out too. One person's nuisance is another's court notice.
    """
    welcome_senders = {_firm_or_address(address) for address in welcome if address}
    return [spam for spam in junked if not _is_opposed(spam, welcome_senders, policy)]


def _is_opposed(spam: Junked, welcome_senders: Collection[str], policy: Policy) -> bool:
    address = _address_of(spam.lesson.sender)
    if is_from_honest_firm(address, spam.way):
        return True
    return _firm_or_address(address) in welcome_senders or policy.listing(address) > 0


def _firm_or_address(address: str) -> str:
    return firm_of(address) or address


def _address_of(author: str) -> str:
    """In a lesson, whoever writes through the address follows it after a space."""
    address, _, _ = author.partition(" ")
    return address


def is_from_honest_firm(author: str, way: Way) -> bool:
    """Whether the address is a well-known firm's, and is not shown to be forged."""
    host = sending_host(_address_of(author))
    return repute_of(host) in REPUTABLE and way.authenticity != "fail"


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
    groups = keys >> GROUP_SHIFT
    tokens = keys[groups != Group.HEADERS].tobytes()
    return replace(spam.lesson, features=replace(features, tokens=tokens), is_shared=True)
