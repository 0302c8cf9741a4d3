"""Whom the block list and the messages in the block folder block. Pure."""

from collections.abc import Iterable

from mailfilter.account.judge.policy import Policy
from mailfilter.account.judge.reputation import Reputation
from mailfilter.clues.world.repute import firm_of, is_free_mail
from mailfilter.domain.author import Placing


def spares_notices(blocker: Placing) -> bool:
    """And letters. But whoever writes from a free mail service is a person, and is blocked as one."""
    return blocker.is_mailing and not is_free_mail(blocker.address)


def blocked_firm(blocker: Placing, policy: Policy) -> str:
    """The domain all of whose mailings it blocks, if any."""
    is_proven = policy.authenticity(blocker.way) == "pass"
    return firm_of(blocker.address) if blocker.is_mailing and is_proven else ""


def is_blocked(who: Reputation, blockers: Iterable[Placing], is_mailing: bool) -> bool:
    """`blockers` are those from the author's domain. The allow folder overrules for its very author only."""

    def blocks(blocker: Placing) -> bool:
        # A blocked message that was forged must not block the sender whom it named.
        is_real = who.policy.authenticity(blocker.way) == "pass" or who.came_by(blocker.way)
        if who.is_owner or who.allowed_at > blocker.at or (not is_real and (who.is_known or who.is_proven)):
            return False
        if not spares_notices(blocker):
            return any(mail.identity == blocker.identity for mail in who.own_mail)
        is_of_firm = blocked_firm(blocker, who.policy) and not (who.is_allowed or who.was_rescued)
        is_covered = blocker.address == who.author.address or is_of_firm
        is_unasked = is_mailing and not who.answers_owner
        return bool(is_unasked and is_covered and who.may_have_written(blocker.name, blocker.behind))

    listings = [who.listing, *map(who.policy.listing, who.author.addresses)]
    return (min(listings) < 0 and not who.allowed_at) or any(map(blocks, blockers))
