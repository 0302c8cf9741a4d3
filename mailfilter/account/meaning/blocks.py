"""How far a message in the Block folder reaches. Pure."""

from mailfilter.account.meaning.policy import Policy
from mailfilter.clues.world.repute import Repute, firm_of, repute_of, sending_host
from mailfilter.domain.author import Placing


def spares_notices(blocker: Placing) -> bool:
    """Whether it blocks only mailings. Whoever writes from a free mail service is blocked as a person."""
    return blocker.is_mailing and repute_of(sending_host(blocker.address)) is not Repute.FREE_MAIL


def blocked_firm(blocker: Placing, policy: Policy) -> str:
    """The domain all of whose mailings it blocks, if any."""
    is_proven = policy.authenticity(blocker.way) == "pass"
    return firm_of(blocker.address) if blocker.is_mailing and is_proven else ""
