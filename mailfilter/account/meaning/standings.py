"""Look up an author's history, and give their standing. It keeps nothing beyond one batch of mail."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache, partial

from mailfilter.account.meaning.policy import Policy
from mailfilter.account.meaning.standing import Dealings, Standing
from mailfilter.clues.world.repute import firm_of
from mailfilter.domain.author import Answered, Author, Fate, PastMail, Placing
from mailfilter.domain.durations import DAY
from mailfilter.mail.domains import domain_of
from mailfilter.store.state import Store

AUTHORS_REMEMBERED = 2000
OVERLOOKED_SECONDS = DAY  # for so long, mail that we did not return says nothing of its author


def _by_domain(placings: Sequence[Placing]) -> dict[str, list[Placing]]:
    by_domain = defaultdict(list)
    for placing in placings:
        by_domain[domain_of(placing.address)].append(placing)
    return by_domain


class Standings:
    """With no store, everyone is a stranger."""

    def __init__(self, policy: Policy, store: Store | None = None) -> None:
        self.policy, self._store = policy, store
        self._remembered = lru_cache(AUTHORS_REMEMBERED)(self._look_up)
        self._dealings = lru_cache(AUTHORS_REMEMBERED)(self._read_dealings)
        self._past_mail = lru_cache(AUTHORS_REMEMBERED)(self._read_past_mail)
        self._blockers = _by_domain(store.placings.in_folder("block") if store else ())
        self._allowers = _by_domain(store.placings.in_folder("allow") if store else ())

    def of(self, author: Author) -> Standing:
        if not author.references:
            return self._remembered(author, None)
        answered = self._store.sent.answered(author.references) if self._store else None
        return self._remembered(author._replace(references=()), answered)

    def before(self, author: Author, thread: Collection[bytes], began: float) -> Standing:
        """Without one conversation, in which the owner may have answered a pest."""
        dealings = self._dealings(author.address, author.behind)
        past = [mail for mail in dealings.past if mail.identity not in thread]
        written = {address: at for address, at in dealings.written.items() if at < began}
        return Standing(author, self.policy, dealings._replace(past=past, written=written))

    def may_be_allowed(self, address: str) -> bool:
        return self.policy.listing(address) > 0 or bool(self._allowers[domain_of(address)])

    def _look_up(self, author: Author, answered: Answered | None) -> Standing:
        return Standing(author, self.policy, self._dealings(author.address, author.behind), answered)

    def _read_dealings(self, address: str, behind: str) -> Dealings:
        if not self._store or not address:
            return Dealings()
        senders = self._store.senders
        sent = self._store.sent
        domain = domain_of(address)
        last_written = {recipient: sent.written_at(recipient) for recipient in {address, behind} - {""}}
        written = {recipient: at for recipient, at in last_written.items() if at}
        return Dealings(
            past=self._past_mail(address),
            written=written,
            answered_briefly=[recipient for recipient in written if sent.was_answered_briefly(recipient)],
            allowers=self._allowers[domain],
            blockers=self._blockers[domain],
            placings=partial(self._store.placings.of, address),
            fates=self._fates,
            good_ways=lambda: senders.ways_of_good_mail(address, firm_of(address)),
            is_forwarder=senders.is_forwarder,
        )

    def _read_past_mail(self, address: str) -> list[PastMail]:
        return self._store.senders.past_mail(address) if self._store else []

    def _fates(self, identity: bytes) -> list[Fate]:
        return self._store.senders.fates(identity, time.time() - OVERLOOKED_SECONDS) if self._store else []
