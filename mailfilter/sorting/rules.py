"""The rules before the model: the owner's lists, and trust that a forged From cannot borrow. Pure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mailfilter.domain.decision import Verdict
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.envelope import Origin
from mailfilter.store.senders import PastMail

REGULAR_MESSAGES = 3
JUNKED_IN_A_ROW = 3


class Rule(StrEnum):
    """The values are stored with decisions."""

    BLOCKED = "blocked"
    ALLOWED = "allowed"
    REPLY = "reply"
    CORRESPONDENT = "correspondent"
    RESCUED_SENDER = "rescued sender"
    REGULAR_SENDER = "regular sender"
    JUNKED_SENDER = "junked sender"
    NEAR_COPY = "near copy"

    @property
    def verdict(self) -> Verdict:
        return "spam" if self in (Rule.BLOCKED, Rule.JUNKED_SENDER, Rule.NEAR_COPY) else "ham"


@dataclass(frozen=True, slots=True)
class Policy:
    allow: Collection[str] = ()
    block: Collection[str] = ()
    own_stamp: str | None = None  # the domain in the receiving server's Authentication-Results
    is_stamp_configured: bool = False

    def authenticity(self, origin: Origin | PastMail) -> str:
        """What the receiving server found. Results that the sender may have written count for nothing."""
        is_believed = registered_domain(origin.stamp) == self.own_stamp or (
            origin.stamp_is_certain and not self.is_stamp_configured
        )
        return origin.authenticity if is_believed else "none"


@dataclass(frozen=True, slots=True)
class Sender:
    address: str
    origin: Origin
    past: Sequence[PastMail] = ()
    written_to_at: float | None = None
    is_owner: bool = False
    answers_owner: bool = False


def find_rule(sender: Sender, policy: Policy) -> Rule | None:
    authenticity, relay = policy.authenticity(sender.origin), sender.origin.relay
    is_proven, same_way = authenticity == "pass", _same_way(sender, policy)
    good = [mail for mail in same_way if mail.label == "ham"]
    was_proven = any(mail.label == "ham" and policy.authenticity(mail) == "pass" for mail in sender.past)
    looks_forged = not is_proven and not good and (authenticity == "fail" or was_proven or sender.is_owner)

    allowed, blocked = _match(sender.address, policy.allow), _match(sender.address, policy.block)
    if blocked > allowed:
        return Rule.BLOCKED
    if allowed and not (looks_forged and (authenticity == "fail" or sender.is_owner)):
        return Rule.ALLOWED
    if sender.is_owner and not is_proven:
        return None
    junked_at = _last_correction(same_way, "spam")
    if sender.answers_owner and not junked_at:
        return Rule.REPLY
    if not sender.address or looks_forged:
        return None
    is_genuine = is_proven or bool(good and relay)
    alike = [mail for mail in sender.past if is_genuine or not relay or mail.relay in ("", relay)]
    if _last_correction(alike, "ham") > junked_at:
        return Rule.RESCUED_SENDER
    if is_genuine and (sender.written_to_at or 0) > junked_at:
        return Rule.CORRESPONDENT
    if is_genuine and len(good) == len(same_way) and sum(mail.total for mail in good) >= REGULAR_MESSAGES:
        return Rule.REGULAR_SENDER
    if sum(mail.after_last_good for mail in same_way if mail.is_correction) >= JUNKED_IN_A_ROW:
        return Rule.JUNKED_SENDER
    return None


def has_clean_record(sender: Sender, policy: Policy) -> bool:
    """Whether this address has sent good mail the same way, and nothing else."""
    return {mail.label for mail in _same_way(sender, policy)} == {"ham"}


def is_known_but_unproven(sender: Sender, policy: Policy) -> bool:
    """Whether the address alone speaks for a message, which is not enough."""
    is_known = sender.is_owner or sender.written_to_at or any(mail.label == "ham" for mail in sender.past)
    came_before = any(mail.label == "ham" for mail in _same_way(sender, policy))
    return bool(is_known) and not came_before and policy.authenticity(sender.origin) != "pass"


def _same_way(sender: Sender, policy: Policy) -> list[PastMail]:
    """Only mail that came the same way says anything about this message, for good or ill."""
    authenticity = policy.authenticity(sender.origin)
    return [
        mail
        for mail in sender.past
        if policy.authenticity(mail) == authenticity
        and (authenticity == "pass" or mail.relay == sender.origin.relay)
    ]


def _last_correction(past: Sequence[PastMail], label: str) -> float:
    return max((mail.learned_at for mail in past if mail.is_correction and mail.label == label), default=0)


def _match(address: str, entries: Collection[str]) -> int:
    """How closely a list names the address: 0 if not at all. A domain includes those under it."""
    if "@" not in address:
        return 0
    labels = address.rpartition("@")[2].split(".")
    forms = [address, *(".".join(labels[at:]) for at in range(len(labels)))]
    return next((len(form) for form in forms if form in entries), 0)
