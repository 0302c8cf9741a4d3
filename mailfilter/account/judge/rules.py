"""The rules that come before the model. Pure. docs/learning.md has the same table."""

from collections.abc import Callable, Iterator
from typing import Protocol

from mailfilter.account.judge.reputation import Reputation
from mailfilter.domain.rule import Rule

JUNKED_MESSAGES = 3


class Content(Protocol):
    """What the message says. A rule that junks needs its agreement, unless the owner blocked the author."""

    def is_near_copy(self) -> bool:
        """Of anything that the owner junked."""

    def is_notice_of_known_firm(self) -> bool:
        """A notice whose From has a well-known domain, at which not just anyone can have an address."""

    def is_like_junked(self) -> bool:
        """Of the same kind as what the owner junked from this author."""

    def reads_as_spam(self) -> bool:
        """By the model, on its wording alone."""


def _is_a_copy(who: Reputation, content: Content) -> bool:
    """A regular's mail shares its templates with what was junked, so its own words must match too."""
    shares_templates = bool(who.junked) and (who.is_regular or who.is_notice_from_mailer)
    if not content.is_near_copy() or (shares_templates and not content.is_like_junked()):
        return False
    # Swindlers send invoices through real services, whose honest invoices have the same template.
    return not (who.is_proven and content.is_notice_of_known_firm())


def _is_another_kind(content: Content) -> bool:
    return not content.is_like_junked() and not content.reads_as_spam()


# The first row that holds decides.
TABLE: tuple[tuple[Rule, Callable[[Reputation, Content], bool]], ...] = (
    (Rule.BLOCKED, lambda who, _: who.is_blocked),
    (Rule.ALLOWED, lambda who, _: who.is_allowed),
    (Rule.OWN_MAIL, lambda who, _: who.is_owner),
    (Rule.REPLY, lambda who, _: who.answers_owner),
    (Rule.CORRESPONDENT, lambda who, _: who.is_genuine and who.was_written_to),
    (Rule.NEAR_COPY, lambda who, what: not who.has_clean_record and _is_a_copy(who, what)),
    (Rule.RESCUED_SENDER, lambda who, _: who.was_rescued),
    (Rule.JUNKED_SENDER, lambda who, what: len(who.junked) >= JUNKED_MESSAGES and what.is_like_junked()),
    (Rule.REGULAR_SENDER, lambda who, what: who.is_regular and (not who.junked or _is_another_kind(what))),
    (Rule.ANOTHER_KIND, lambda who, what: who.is_notice_from_mailer and _is_another_kind(what)),
)


def rules_that_hold(who: Reputation, what: Content) -> Iterator[Rule]:
    return (rule for rule, holds in TABLE if holds(who, what))


def may_leave_junk(who: Reputation) -> bool:
    """Against the host's verdict, only what no forger can borrow counts: a secret id, or authentication."""
    if who.answers_owner and who.answers_in_private and not who.looks_forged:
        return True
    return who.is_proven and (who.is_allowed or who.was_written_to or who.was_rescued)


def is_vouched_for(who: Reputation) -> bool:
    """Whether the author has better evidence on their side than mail that was left in Junk."""
    is_kept = who.is_genuine and len(who.good) > who.left_in_junk and not who.junked
    is_trusted = (
        who.is_allowed or who.answers_owner or who.was_rescued or (who.is_genuine and who.was_written_to)
    )
    return not who.is_blocked and (is_kept or is_trusted)
