"""Give a message its verdict: by a rule, else by the model."""

from collections import Counter
from dataclasses import replace
from functools import cache, cached_property

from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision
from mailfilter.domain.lesson import Features
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.envelope import Envelope, Origin
from mailfilter.model.copies import is_near_copy
from mailfilter.model.scoring import Model
from mailfilter.sorting.caution import is_cautious
from mailfilter.sorting.rules import Policy, Rule, Sender, find_rule, has_clean_record, is_known_but_unproven
from mailfilter.store.state import Store

CLUES = 10
JUNKED_COMPARED = 500
GOOD_COMPARED = 2000
# The receiving server's name is the one on most of the latest good mail.
STAMPS_COUNTED = 200
STAMPS_NEEDED = 5


class Judge:
    """Holds what it has looked up, so it serves one batch of mail."""

    def __init__(self, settings: Settings, account: Account, store: Store, model: Model) -> None:
        self._account, self._store, self._model = account, store, model
        self._past_mail = cache(store.senders.past_mail)
        self._is_cautious = is_cautious(store)
        self._policy = policy_of(settings, account, store)

    def decide(self, envelope: Envelope, features: Features, clues: int = CLUES) -> Decision:
        is_proven = self._policy.authenticity(envelope.origin) == "pass"
        decision = self._model.decide(
            features, clues, is_authenticated=is_proven, is_cautious=self._is_cautious
        )
        sender = self._sender(envelope)
        rule = find_rule(sender, self._policy)
        if not rule and decision.verdict != "spam" and self._is_near_copy(features, sender, is_proven):
            rule = Rule.NEAR_COPY
        return replace(decision, rule=rule, verdict=rule.verdict) if rule else decision

    def doubts_sender(self, envelope: Envelope) -> bool:
        return is_known_but_unproven(self._sender(envelope), self._policy)

    def _sender(self, envelope: Envelope) -> Sender:
        senders, address = self._store.senders, envelope.sender
        return Sender(
            address,
            envelope.origin,
            self._past_mail(address) if address else (),
            senders.written_to_at(address),
            is_owner=address == self._account.user.lower() or senders.is_own_address(address),
            answers_owner=senders.has_own_message(envelope.references),
        )

    def _is_near_copy(self, features: Features, sender: Sender, is_proven: bool) -> bool:
        """Phishing copies real mail. The better credentials then mark the original."""
        if self._is_cautious or has_clean_record(sender, self._policy):
            return False
        junked = [sketch for sketch, was_proven in self._junked if was_proven or not is_proven]
        return bool(junked) and is_near_copy(features.sketch, junked, self._good)

    @cached_property
    def _junked(self) -> list[tuple[bytes, bool]]:
        return [
            (sketch, self._policy.authenticity(Origin(stamp, is_certain, authenticity)) == "pass")
            for sketch, stamp, is_certain, authenticity in self._store.lessons.junked_sketches(
                JUNKED_COMPARED
            )
        ]

    @cached_property
    def _good(self) -> list[bytes]:
        return self._store.lessons.good_sketches(GOOD_COMPARED)


def policy_of(settings: Settings, account: Account, store: Store) -> Policy:
    return Policy(
        frozenset(settings.allow + account.allow),
        frozenset(settings.block + account.block),
        registered_domain(account.authserv_id) if account.authserv_id else _usual_stamp(store),
        account.authserv_id is not None,
    )


def _usual_stamp(store: Store) -> str | None:
    """Only of a server that stamps where a sender could too. Where stamps are certain, doubt the rest."""
    stamps = store.senders.recent_stamps(STAMPS_COUNTED)
    doubtful = Counter(registered_domain(stamp) for stamp, is_certain in stamps if stamp and not is_certain)
    for domain, count in doubtful.most_common(1):
        if count >= max(STAMPS_NEEDED, len(stamps) / 2):
            return domain
    return None
