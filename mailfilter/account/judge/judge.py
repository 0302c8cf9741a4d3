"""Give a message its decision: by a rule, else by the model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial

from mailfilter.account.health import is_cautious
from mailfilter.account.judge.policy import Policy
from mailfilter.account.judge.reputation import Reputation
from mailfilter.account.judge.rules import Case, is_blocked
from mailfilter.clues.world.repute import firm_of
from mailfilter.domain.author import Answered, Author, PastMail, Placing
from mailfilter.domain.decision import Decision, Rule
from mailfilter.domain.lesson import Features
from mailfilter.mail.domains import domain_of
from mailfilter.model.copies import is_more_of_the_same, is_near_copy
from mailfilter.model.scoring import Model
from mailfilter.store.lessons import Junked
from mailfilter.store.state import Store

CLUES = 10
JUNKED_COMPARED = 500
GOOD_COMPARED = 2000
OWN_COMPARED = 5  # of an author's latest junked messages, and as many good ones
AUTHORS_REMEMBERED = 2000


def _by_domain(placings: Sequence[Placing]) -> dict[str, list[Placing]]:
    found = defaultdict(list)
    for one in placings:
        found[domain_of(one.address)].append(one)
    return found


class Judge:
    """Holds what it has looked up, so it serves one batch of mail. With no store, everyone is a stranger."""

    def __init__(
        self,
        model: Model,
        policy: Policy | None = None,
        store: Store | None = None,
        shared: Sequence[Junked] = (),
    ) -> None:
        self.model, self.policy, self.shared, self._store = model, policy or Policy(), shared, store
        self.is_cautious = store is not None and is_cautious(store)
        self._remembered = lru_cache(AUTHORS_REMEMBERED)(self._look_up)
        self._past_mail = lru_cache(AUTHORS_REMEMBERED)(store.senders.past_mail) if store else None
        self._junked_sketches = cache(self._read_junked_sketches)
        self._blockers = _by_domain(store.senders.in_folder("block") if store else ())
        self._allowers = _by_domain(store.senders.in_folder("allow") if store else ())

    def decide(self, author: Author, features: Features, clues: int = CLUES) -> Decision:
        return self.apply_rules(author, features, self.score(features, clues))

    def score(self, features: Features, clues: int = CLUES) -> Decision:
        return self.model.decide(features, clues)

    def apply_rules(self, author: Author, features: Features, decision: Decision) -> Decision:
        who, blockers = self.reputation(author), self._blockers[domain_of(author.address)]
        copies = partial(self._copies_junked_mail, features.sketch, who)
        case = Case(
            who, blockers, decision, copies, partial(self._resembles, features), self._is_forgery(author)
        )
        rule = case.rule
        if rule is None and self.shared:  # every rule of the owner's own comes first
            copies = partial(self._copies_junked_mail, features.sketch, who, is_shared=True)
            rule = Rule.HOUSEHOLD if case._replace(copies_junked_mail=copies).is_near_copy else None
        if rule is None or (rule is Rule.NEAR_COPY and decision.verdict == "spam"):
            return decision
        return replace(decision, rule=rule, verdict=rule.verdict)

    def vouches_for(self, author: Author) -> bool:
        """Whether the author has better evidence on their side than mail that was left in Junk."""
        who = self.reputation(author)
        is_kept = who.is_genuine and len(who.good) > len(who.unconfirmed_spam) and not who.junked
        is_trusted = is_kept or who.is_allowed or who.answers_owner or who.was_rescued or who.is_correspondent
        return is_trusted and not is_blocked(who, self._blockers[domain_of(author.address)], author.is_bulk)

    def may_be_allowed(self, address: str) -> bool:
        return self.policy.listing(address) > 0 or bool(self._allowers[domain_of(address)])

    def reputation(self, author: Author) -> Reputation:
        answered = self._store.senders.answered(author.references) if self._store else None
        return self._remembered(author._replace(references=()), answered)

    def _look_up(self, author: Author, answered: Answered | None) -> Reputation:
        if not self._store or not self._past_mail or not author.address:
            return Reputation(author, self.policy, answered=answered)
        written_to = list(filter(self._store.senders.written_at, {author.address, author.behind} - {""}))
        past, allowers = self._past_mail(author.address), self._allowers[domain_of(author.address)]
        return Reputation(author, self.policy, past, written_to, answered, allowers)

    def _is_forgery(self, author: Author) -> bool:
        """Whether it fails DMARC for a sender whose proven mail is kept, by a way that no good mail came."""
        if not self._store or not author.fails_dmarc or self.policy.authenticity(author.way) != "fail":
            return False
        ways = self._store.senders.ways_of_good_mail(author.address, firm_of(author.address))
        if any(way.relay == author.way.relay for way in ways) or self._store.senders.is_forwarder(
            author.way.relay
        ):
            return False
        return any(self.policy.authenticity(way) == "pass" for way in ways)

    def _resembles(self, features: Features, mail: Sequence[PastMail]) -> bool:
        stored = [self._store.lessons.features(one.identity) for one in mail[:OWN_COMPARED] if self._store]
        return is_more_of_the_same(features, list(filter(None, stored)))

    def _copies_junked_mail(self, sketch: bytes, who: Reputation, *, is_shared: bool = False) -> bool:
        junked = self._junked_sketches(who.is_proven, is_shared)
        return bool(junked) and not self.is_cautious and is_near_copy(sketch, junked, self._good_sketches)

    def _read_junked_sketches(self, only_proven: bool, is_shared: bool) -> list[bytes]:
        """Phishing copies real mail, so an authenticated message is no copy of one that was not."""
        junked = self.shared if is_shared or not self._store else self._store.lessons.junked(JUNKED_COMPARED)
        wanted = (one for one in junked if not only_proven or self.policy.authenticity(one.way) == "pass")
        return [one.lesson.features.sketch for one in wanted]

    @cached_property
    def _good_sketches(self) -> list[bytes]:
        return self._store.lessons.good_sketches(GOOD_COMPARED) if self._store else []
