"""What the owner has said and shown about one message's author, and whether this is that author. Pure."""

from collections.abc import Collection, Sequence

from mailfilter.account.judge.policy import Policy
from mailfilter.clues.world.repute import firm_of
from mailfilter.domain.author import Answered, Author, PastMail, Placing, Way
from mailfilter.domain.lesson import Evidence
from mailfilter.mail.domains import domain_of
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.text import stored_text


class Reputation:
    """`past` is the address's mail, the newest first. The owner wrote to those in `written_to`.

    `allowers` are the messages in the allow folder that are from the author's domain.
    """

    def __init__(
        self,
        author: Author,
        policy: Policy,
        past: Sequence[PastMail] = (),
        written_to: Collection[str] = (),
        answered: Answered | None = None,
        allowers: Sequence[Placing] = (),
    ) -> None:
        self.author, self.policy, self.written_to, self.answered = author, policy, written_to, answered
        self.name = stored_text(author.name)
        self.listing = policy.listing(author.address)

        # Is it really from this address?
        self._authenticity = policy.authenticity(author.way)
        self.is_proven = self._authenticity == "pass"
        self._poses_as_owner = author.address in policy.own_addresses and not self.is_proven
        good_ways = {mail.way for mail in past if mail.is_good}
        self._came_this_way_before = any(map(self.came_by, good_ways))
        self._was_proven_before = any(policy.authenticity(way) == "pass" for way in good_ways)
        self.is_known = bool(good_ways or written_to) or self.listing > 0 or self._poses_as_owner

        # Has the allow folder a message from this author, or from a colleague?
        self.allowed_at = max((one.at for one in allowers if self._wrote(one)), default=0)
        firms = {allowed_firm(one, policy) for one in allowers if one.address != author.address} - {""}
        is_staff = self.is_proven and not outsider(author.behind, author.address)
        self._is_of_allowed_firm = bool(firms) and is_staff and firm_of(author.address) in firms

        # What became of this author's mail? Only what came the same way counts, since the rest may be forged.
        self.own_mail = self._written_by_author(past)
        lessons = [mail for mail in self.own_mail if self.came_by(mail.way)]
        self.good = [mail for mail in lessons if mail.is_good]
        self.spam = [mail for mail in lessons if mail.evidence and mail.evidence.is_spam]
        self.unconfirmed_spam = [mail for mail in self.spam if not mail.is_junked]
        self.rescued_at = max((mail.learned_at for mail in self.own_mail if self._is_rescue(mail)), default=0)
        self.junked = [mail for mail in self.spam if mail.is_junked and mail.learned_at >= self.rescued_at]
        self._junked_at = max((mail.learned_at for mail in self.junked), default=0)
        self._was_address_junked = any(mail.is_junked and self.came_by(mail.way) for mail in past)

    @property
    def is_genuine(self) -> bool:
        by_usual_relay = self._came_this_way_before and bool(self.author.way.relay)
        return self.is_proven or (by_usual_relay and not self._poses_as_owner)

    @property
    def has_failed_check(self) -> bool:
        return (self._authenticity == "fail" or self._poses_as_owner) and not self._came_this_way_before

    @property
    def is_known_but_unproven(self) -> bool:
        return self.is_known and not self.is_proven and not self._came_this_way_before

    @property
    def looks_forged(self) -> bool:
        return self.has_failed_check or (self._was_proven_before and self.is_known_but_unproven)

    @property
    def is_allowed(self) -> bool:
        is_named = self.listing > 0 or self.allowed_at > 0 or self._is_of_allowed_firm
        return is_named and not self.has_failed_check

    @property
    def is_owner(self) -> bool:
        """The owner wrote it. A form or a list may send a stranger's words under their address."""
        is_own_address = self.author.address in self.policy.own_addresses and self.is_proven
        return is_own_address and not (self.author.behind or self.author.is_bulk or self.junked)

    @property
    def answers_owner(self) -> bool:
        return bool(self.answered and self.answered.sent_at > self._junked_at) and not self._poses_as_owner

    @property
    def is_correspondent(self) -> bool:
        """Writing to a mailing, or to a junked sender, does not count: that only asks them to stop."""
        author = self.author
        writers = {author.address, outsider(author.behind, author.address) or author.address}
        if author.is_bulk or not self.is_genuine or not writers.issubset(self.written_to):
            return False
        is_forgiven = any(m.evidence is Evidence.VALUED and m.received > self._junked_at for m in self.good)
        return is_forgiven or not (self.junked or self.is_spam_only_mailings)

    @property
    def was_rescued(self) -> bool:
        return self.rescued_at > self._junked_at and not self.looks_forged and not self._poses_as_owner

    @property
    def is_regular(self) -> bool:
        kept = sum(mail.name == self.name and not mail.was_only_opened for mail in self.good)
        return kept >= REGULAR_MESSAGES and kept > len(self.unconfirmed_spam) and self.is_genuine

    @property
    def has_clean_record(self) -> bool:
        return bool(self.good or self.was_rescued) and not self._was_address_junked

    @property
    def is_spam_only_mailings(self) -> bool:
        return bool(self.spam) and all(mail.is_mailing for mail in self.spam)

    def came_by(self, way: Way) -> bool:
        """Whether this message came that way: both are authenticated, or both came through one relay."""
        is_alike = self.policy.authenticity(way) == self._authenticity
        return is_alike and (self.is_proven or way.relay == self.author.way.relay)

    def may_have_written(self, name: str, behind: str) -> bool:
        """Whether mail with that name and Reply-To can be this author's. "Ann via Market" is not Bob's."""
        own = outsider(self.author.behind, self.author.address)
        words, others = self.name.split(), name.split()
        share_a_service = min(len(words), len(others)) > 2 and words[-2:] == others[-2:] and words != others
        return outsider(behind, self.author.address) == own and (bool(own) or not share_a_service)

    def _wrote(self, one: Placing) -> bool:
        is_real = self.is_proven or (self.came_by(one.way) and not self.has_failed_check)
        return is_real and one.address == self.author.address and self.may_have_written(one.name, one.behind)

    def _written_by_author(self, past: Sequence[PastMail]) -> list[PastMail]:
        """If the owner keeps one name at this address and junks another, the two are different authors."""
        mail = [one for one in past if self.may_have_written(one.name, one.behind)]
        welcome = {(one.name, one.behind) for one in mail if one.is_good and not one.is_blocking}
        unwelcome = {(one.name, one.behind) for one in mail if one.is_junked or one.is_blocking}
        is_shared = unwelcome and welcome - unwelcome
        return [m for m in mail if not is_shared or (m.name, m.behind) == (self.name, self.author.behind)]

    def _is_rescue(self, mail: PastMail) -> bool:
        """A rescue does not cover an unproven message from another relay, which may be forged."""
        relays = {mail.way.relay, self.author.way.relay} - {""}
        return mail.evidence is Evidence.RESCUED and (len(relays) < 2 or self.is_genuine)


def allowed_firm(allower: Placing, policy: Policy) -> str:
    """The domain whose authenticated mail it allows, if any. A service that writes for others has none."""
    is_relayed = allower.is_post or outsider(allower.behind, allower.address)
    return firm_of(allower.address) if policy.authenticity(allower.way) == "pass" and not is_relayed else ""


def outsider(behind: str, address: str) -> str:
    """The Reply-To address, if it lies outside the sender's domain."""
    return "" if not behind or domain_of(behind) == domain_of(address) else behind
