"""Give a message its decision: by a rule, else by the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from mailfilter.account.health import is_cautious
from mailfilter.account.judge.rules import Case
from mailfilter.account.meaning.policy import Policy
from mailfilter.account.meaning.standing import Standing
from mailfilter.account.meaning.standings import Standings
from mailfilter.domain.author import Author, PastMail
from mailfilter.domain.decision import Decision, Rule
from mailfilter.domain.lesson import Features
from mailfilter.model.copies import Sketches, is_more_of_the_same, is_near_copy
from mailfilter.model.scoring import Model
from mailfilter.store.lessons import Junked
from mailfilter.store.state import Store

CLUES = 10
JUNKED_COMPARED = 500
GOOD_COMPARED = 2000
OWN_COMPARED = 5  # of an author's latest junked messages, and as many good ones


class Judge:
    """Holds what it has looked up, so it serves one batch of mail. With no store, everyone is a stranger."""

    def __init__(
        self,
        model: Model,
        policy: Policy | None = None,
        store: Store | None = None,
        shared: Sequence[Junked] = (),
    ) -> None:
        self.model = model
        self.policy = policy or Policy()
        self.store = store
        self.shared = shared  # what the rest of the household has junked
        self._has_rules = bool(policy or store or shared)
        self.is_cautious = store is not None and is_cautious(store)
        self.standings = Standings(self.policy, store)
        self._junked_sketches = cache(self._read_junked_sketches)

    def decide(self, author: Author, features: Features, clues: int = CLUES) -> Decision:
        return self.apply_rules(author, features, self.score(features, clues))

    def score(self, features: Features, clues: int = CLUES) -> Decision:
        return self.model.decide(features, clues)

    def apply_rules(self, author: Author, features: Features, decision: Decision) -> Decision:
        """The model's decision, unless a rule overrides it."""
        if not self._has_rules:
            return decision
        who = self.standings.of(author)
        copies = partial(self._copies_junked_mail, features.sketch, who)
        case = Case(who, decision, copies, partial(self._resembles, features))
        rule = case.rule
        if rule is None and self.shared:  # every rule of the owner's own comes first
            copies = partial(self._copies_junked_mail, features.sketch, who, is_shared=True)
            if case._replace(copies_junked_mail=copies).is_near_copy:
                rule = Rule.HOUSEHOLD
        if rule is None or (rule is Rule.NEAR_COPY and decision.verdict == "spam"):
            return decision
        return replace(decision, rule=rule, verdict=rule.verdict)

    def _resembles(self, features: Features, mail: Sequence[PastMail]) -> bool:
        if not self.store:
            return False
        stored = [self.store.lessons.features(past.identity) for past in mail[:OWN_COMPARED]]
        return is_more_of_the_same(features, [earlier for earlier in stored if earlier])

    def _copies_junked_mail(self, sketch: bytes, who: Standing, *, is_shared: bool = False) -> bool:
        junked = self._junked_sketches(who.is_proven, is_shared)
        return bool(junked) and not self.is_cautious and is_near_copy(sketch, junked, self._good_sketches)

    def _read_junked_sketches(self, only_proven: bool, is_shared: bool) -> Sketches:
        junked = self.shared if is_shared or not self.store else self.store.lessons.junked(JUNKED_COMPARED)
        return Sketches(
            one.lesson.features.sketch for one in junked if self.may_copy(one, is_proven=only_proven)
        )

    def may_copy(self, junked: Junked, *, is_proven: bool) -> bool:
        """Phishing copies real mail, so an authenticated message is no copy of one that was not."""
        return not is_proven or self.policy.authenticity(junked.way) == "pass"

    @cached_property
    def _good_sketches(self) -> Sketches:
        return Sketches(self.store.lessons.good_sketches(GOOD_COMPARED) if self.store else [])
