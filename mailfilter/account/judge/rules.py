"""The rules that come before the model. Pure."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mailfilter.account.meaning.standing import Standing
from mailfilter.clues.keys import Group
from mailfilter.clues.world.repute import REPUTABLE, repute_of, sending_host
from mailfilter.domain.author import PastMail, is_mailing
from mailfilter.domain.decision import Category, Decision, Rule

JUNKED_MESSAGES = 3


class Case(NamedTuple):
    """One message. The two comparisons of its wording are costly, so they are made only when asked for."""

    who: Standing
    by_model: Decision
    copies_junked_mail: Callable[[], bool]  # of any author
    resembles: Callable[[Sequence[PastMail]], bool]

    @property
    def rule(self) -> Rule | None:
        return next((rule for rule, holds in _TABLE if holds(self)), None)

    @property
    def is_mailing(self) -> bool:
        return is_mailing(self.by_model.category, self.who.author.is_bulk)

    @property
    def is_like_junked(self) -> bool:
        """Whether it is worded like this author's junked mail, or is one more of their junked mailings."""
        good = self.who.good
        junked = [one for one in self.who.junked if self.is_mailing or not one.is_mailing]
        if self.resembles(good):  # then the owner's later word decides
            return self.resembles(junked) and junked[0].received >= good[0].received
        is_next_issue = self.by_model.category is Category.MAILING and any(one.is_mailing for one in junked)
        return is_next_issue or self.resembles(junked)

    @property
    def is_unlike_spam(self) -> bool:
        """Only the wording counts here, since the model already holds junked mail against the address."""
        wording = self.by_model.bias + sum(self.by_model.group_weights[: Group.SENDER])
        return wording <= self.by_model.threshold and not self.is_like_junked

    @property
    def is_other_mail_of_mailer(self) -> bool:
        return self.who.is_proven and self.who.is_spam_only_mailings and not self.is_mailing

    @property
    def is_original(self) -> bool:
        """Phishing copies real mail, so junking it teaches the model the real sender's words."""
        who = self.who
        is_kept = who.is_proven and who.has_clean_record and not all(one.was_only_opened for one in who.good)
        return is_kept and self.by_model.verdict != "ham" and self.copies_junked_mail()

    @property
    def is_near_copy(self) -> bool:
        who = self.who
        if who.has_clean_record or not self.copies_junked_mail():
            return False
        if who.junked and (who.is_regular or self.is_other_mail_of_mailer) and not self.is_like_junked:
            return False  # it shares only the author's template
        # Swindlers send invoices through well-known services, whose honest invoices are much the same.
        is_notice = who.is_proven and self.by_model.category is Category.NOTICE
        return not (is_notice and repute_of(sending_host(who.author.address)) in REPUTABLE)


# The first row that holds decides.
_TABLE: tuple[tuple[Rule, Callable[[Case], bool]], ...] = (
    (Rule.BLOCKED, lambda it: it.who.is_blocked(is_mailing=it.is_mailing)),
    (Rule.ALLOWED, lambda it: it.who.is_allowed),
    (Rule.OWN_MAIL, lambda it: it.who.is_owner),
    (Rule.REPLY, lambda it: it.who.answers_owner),
    (Rule.CORRESPONDENT, lambda it: it.who.is_correspondent),
    (Rule.FORGED, lambda it: it.who.is_forgery),
    (Rule.NEAR_COPY, lambda it: it.is_near_copy),
    (Rule.RESCUED_SENDER, lambda it: it.who.was_rescued),
    (Rule.JUNKED_SENDER, lambda it: len(it.who.junked) >= JUNKED_MESSAGES and it.is_like_junked),
    (Rule.REGULAR_SENDER, lambda it: it.who.is_regular and (not it.who.junked or it.is_unlike_spam)),
    (Rule.COPIED_SENDER, lambda it: it.is_original),
    (Rule.ANOTHER_KIND, lambda it: it.is_other_mail_of_mailer and it.is_unlike_spam),
)
