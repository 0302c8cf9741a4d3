"""Give a message its decision: by a rule, else by the model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from mailfilter.account.judge import likeness
from mailfilter.account.judge.policy import Policy
from mailfilter.account.judge.reputation import Reputation
from mailfilter.account.judge.rules import is_vouched_for, may_leave_junk, rules_that_hold
from mailfilter.clues.groups import Group
from mailfilter.clues.world.standing import REPUTABLE, sending_host, standing_of
from mailfilter.domain.author import Answered, Author, PastMail
from mailfilter.domain.category import Category
from mailfilter.domain.decision import Decision
from mailfilter.domain.lesson import Features
from mailfilter.domain.rule import Rule
from mailfilter.model.copies import is_near_copy
from mailfilter.model.scoring import Model

if TYPE_CHECKING:
    from mailfilter.store.state import Store

CLUES = 10
JUNKED_COMPARED = 500
GOOD_COMPARED = 2000
AUTHORS_REMEMBERED = 2000


class Judge:
    """Holds what it has looked up, so it serves one batch of mail. With no store, everyone is a stranger."""

    def __init__(
        self,
        model: Model,
        policy: Policy | None = None,
        store: "Store | None" = None,
        *,
        is_cautious: bool = False,
    ) -> None:
        self.model, self.policy, self.is_cautious = model, policy or Policy(), is_cautious
        self._store = store
        self._past_mail = lru_cache(AUTHORS_REMEMBERED)(store.senders.past_mail) if store else None
        self._reputations: dict[tuple[Author, Answered | None], Reputation] = {}

    def decide(self, author: Author, features: Features, clues: int = CLUES) -> Decision:
        return self.decide_many([author], [features], clues)[0]

    def decide_many(self, authors: Iterable[Author], mail: Sequence[Features], clues: int) -> list[Decision]:
        """One stage at a time, so that its code stays in the processor's caches."""
        senders = list(map(self.reputation, authors))
        by_model = [self.model.decide(features, clues, is_cautious=self.is_cautious) for features in mail]
        return list(map(self._by_rule, senders, mail, by_model))

    def _by_rule(self, who: Reputation, features: Features, decision: Decision) -> Decision:
        rule = next(rules_that_hold(who, _Content(self, who, features, decision)), None)
        if rule is None or (rule is Rule.NEAR_COPY and decision.verdict == "spam"):
            return decision
        return replace(decision, rule=rule, verdict=rule.verdict)

    def is_suspect(self, features: Features) -> bool:
        """Whoever wrote it."""
        return self.decide(Author(""), features, 0).verdict != "ham"

    def may_return(self, author: Author, decision: Decision) -> bool:
        """Whether a message that the host junked goes back to the inbox."""
        return (
            decision.rule is not None
            and decision.verdict == "ham"
            and may_leave_junk(self.reputation(author))
        )

    def vouches_for(self, author: Author) -> bool:
        return is_vouched_for(self.reputation(author))

    def reputation(self, author: Author) -> Reputation:
        if not self._store or not self._past_mail:
            return Reputation(author, self.policy)
        senders = self._store.senders
        answered, author = senders.answered(author.references), author._replace(references=())
        if (known := self._reputations.get((author, answered))) is None:
            if len(self._reputations) >= AUTHORS_REMEMBERED:
                self._reputations.clear()
            named = (author.address, author.behind) if senders.was_written_to(author.address) else ()
            known = self._reputations[author, answered] = Reputation(
                author,
                self.policy,
                self._past_mail(author.address) if author.address else (),
                list(filter(senders.was_written_to, named)),
                answered,
            )
        return known

    def latest_features(self, mail: Sequence[PastMail]) -> list[Features]:
        store, latest = self._store, mail[: likeness.COMPARED]
        return list(filter(None, (store.lessons.features(one.identity) for one in latest))) if store else []

    @cached_property
    def junked_sketches(self) -> tuple[list[bytes], list[bytes]]:
        """Of all that the owner junked, and of those that were authenticated."""
        junked = self._store.lessons.junked_sketches(JUNKED_COMPARED) if self._store else []
        return [one for one, _ in junked], [
            one for one, way in junked if self.policy.authenticity(way) == "pass"
        ]

    @cached_property
    def good_sketches(self) -> list[bytes]:
        return self._store.lessons.good_sketches(GOOD_COMPARED) if self._store else []


@dataclass(slots=True)
class _Content:
    """Answers the rules' questions, which are costly and seldom asked."""

    judge: Judge
    who: Reputation
    features: Features
    decision: Decision

    def is_near_copy(self) -> bool:
        """Phishing copies real mail. The better credentials then mark the original."""
        junked = [] if self.judge.is_cautious else self.judge.junked_sketches[self.who.is_proven]
        return bool(junked) and is_near_copy(self.features.sketch, junked, self.judge.good_sketches)

    def is_notice_of_known_firm(self) -> bool:
        host = sending_host(self.who.author.address)
        return self.decision.category is Category.NOTICE and standing_of(host) in REPUTABLE

    def is_like_junked(self) -> bool:
        junked, good = self.who.junked, self.who.good
        return likeness.is_like_junked(
            self.features,
            self.judge.latest_features(junked),
            self.judge.latest_features(good),
            is_doubtful=self.decision.verdict != "ham",
            was_kept_since=bool(good and junked) and good[0].received > junked[0].received,
        )

    def reads_as_spam(self) -> bool:
        wording = sum(self.decision.group_weights[: Group.SENDER])
        return self.decision.bias + wording > self.decision.threshold
