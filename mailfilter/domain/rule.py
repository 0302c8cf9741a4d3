"""The rules that come before the model. The values are stored with decisions."""

from enum import StrEnum

from mailfilter.domain.decision import Verdict


class Rule(StrEnum):
    BLOCKED = "blocked"
    ALLOWED = "allowed"
    OWN_MAIL = "own mail"
    REPLY = "reply"
    CORRESPONDENT = "correspondent"
    RESCUED_SENDER = "rescued sender"
    REGULAR_SENDER = "regular sender"
    ANOTHER_KIND = "another kind"
    JUNKED_SENDER = "junked sender"
    NEAR_COPY = "near copy"
    HOUSEHOLD = "household"

    @property
    def verdict(self) -> Verdict:
        is_spam = self in (Rule.BLOCKED, Rule.JUNKED_SENDER, Rule.NEAR_COPY, Rule.HOUSEHOLD)
        return "spam" if is_spam else "ham"
