"""What the owner has said and shown about an author, and whether a message is really that author's. Pure.

Rules, returns, filing, slips, impostor notes and explanations all ask this.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from mailfilter.account.meaning.blocks import blocked_firm, spares_notices
from mailfilter.account.meaning.policy import Policy
from mailfilter.domain.author import Answered, Author, Fate, PastMail, Placing, Way
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Grade
from mailfilter.mail.domains import domain_of
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.text import stored_text


class Trust(IntEnum):
    """How far an address is trusted."""

    JUNKED = 0
    STRANGER = 1
    REGULAR = 2  # much of its mail was kept
    CLOSE = 3  # the owner allowed it, wrote to it, or rescued, valued or filed its mail
    OWNER = 4


class Dealings(NamedTuple):
    """The owner's history with one address. What is costly is a function, to be read when asked for."""

    past: Sequence[PastMail] = ()  # the newest first
    written: Mapping[str, float] = {}  # when the owner last wrote to it, and to whoever is behind it
    answered_briefly: Collection[str] = ()  # those of them who only ever got one short reply
    allowers: Sequence[Placing] = ()  # what its domain has in the Allow folder
    blockers: Sequence[Placing] = ()  # and in the Block folder
    placings: Callable[[Category], Sequence[Placing]] = lambda _: ()  # the latest first
    fates: Callable[[bytes], Sequence[Fate]] = lambda _: ()  # of its mail other than this message
    good_ways: Callable[[], Sequence[Way]] = tuple  # how its good mail came, and that of its firm
    is_forwarder: Callable[[str], bool] = lambda _: False  # whether good mail fails its check by that relay


class Standing:
    def __init__(
        self, author: Author, policy: Policy, dealings: Dealings, answered: Answered | None = None
    ) -> None:
        self.author = author
        self.policy = policy
        self.dealings = dealings
        self.answered = answered  # the owner's message that this one answers
        self.name = stored_text(author.name)
        self.listing = policy.listing(author.address)
        self.written_to = {
            address: at
            for address, at in dealings.written.items()
            if address not in dealings.answered_briefly
        }
        past = dealings.past

        # Is it really from this address?
        self._authenticity = policy.authenticity(author.way)
        self.is_proven = self._authenticity == "pass"
        self._poses_as_owner = author.address in policy.own_addresses and not self.is_proven
        like_ways = {way for way in {mail.way for mail in past} if self.came_by(way)}
        good_ways = {mail.way for mail in past if mail.is_good}
        self._came_this_way_before = not good_ways.isdisjoint(like_ways)
        self._was_proven_before = any(policy.authenticity(way) == "pass" for way in good_ways)
        self.is_known = bool(good_ways or dealings.written) or self.listing > 0 or self._poses_as_owner

        # What became of this author's mail? Only what came the same way counts, since the rest may be forged.
        self.own_mail = self._written_by_author(past)
        lessons = [mail for mail in self.own_mail if mail.way in like_ways]
        self.good = [mail for mail in lessons if mail.is_good]
        self.spam = [mail for mail in lessons if mail.evidence and mail.evidence.is_spam]
        self.unconfirmed_spam = [mail for mail in self.spam if not mail.is_junked]
        rescues = [mail for mail in self.own_mail if self._is_rescue(mail)]
        self.rescued_at = max((mail.learned_at for mail in rescues), default=0)
        self.junked = [mail for mail in self.spam if mail.is_junked and mail.learned_at >= self.rescued_at]
        self._junked_at = max((mail.learned_at for mail in self.junked), default=0)
        self._was_address_junked = any(mail.is_junked and mail.way in like_ways for mail in past)

        # The Allow folder speaks of one author, until the owner junks some of their mail.
        allowers = [placing for placing in dealings.allowers if self._wrote(placing)]
        in_force = [placing for placing in allowers if placing.at > self._junked_at]
        self.allower = max(in_force, key=lambda placing: placing.at, default=None)
        self.allowed_at = self.allower.at if self.allower else 0

    @property
    def trust(self) -> Trust:
        """Of the address, whether or not this message really comes from it."""
        lessons = [mail.evidence for mail in self.dealings.past if mail.evidence]
        kept = [one for one in lessons if not one.is_spam]
        if self.author.address in self.policy.own_addresses:
            return Trust.OWNER
        if Evidence.JUNKED in lessons:
            return Trust.JUNKED
        if self.listing > 0 or self.allower or self.written_to or any(one.grade > Grade.LEFT for one in kept):
            return Trust.CLOSE
        return Trust.REGULAR if len(kept) >= REGULAR_MESSAGES else Trust.STRANGER

    @property
    def has_kept_mail(self) -> bool:
        return any(mail.evidence and not mail.evidence.is_spam for mail in self.dealings.past)

    @property
    def outweighs_junk(self) -> bool:
        """Whether the author has better evidence on their side than mail that was left in Junk."""
        is_kept = self.is_genuine and len(self.good) > len(self.unconfirmed_spam) and not self.junked
        is_said = self.is_allowed or self.was_rescued
        is_trusted = is_kept or is_said or self.answers_owner or self.is_correspondent
        return is_trusted and not self.is_blocked(is_mailing=self.author.is_bulk)

    @property
    def valued_at(self) -> float:
        """When the owner last wrote to the author, or a message came that they answered or flagged."""
        valued = [mail.received for mail in self.own_mail if mail.evidence is Evidence.VALUED]
        return 0 if self.looks_forged else max([*valued, *self.dealings.written.values()], default=0)

    def is_blocked(self, *, is_mailing: bool) -> bool:
        listings = [self.listing, *map(self.policy.listing, self.author.addresses)]
        is_listed = min(listings) < 0 and not self.allower
        return is_listed or self.blocker(is_mailing=is_mailing) is not None

    def blocker(self, *, is_mailing: bool) -> Placing | None:
        """The message in the Block folder that covers such mail."""
        return next((one for one in self.dealings.blockers if self._is_blocked_by(one, is_mailing)), None)

    def placings(self, category: Category) -> Iterator[Placing]:
        """Where the owner put this author's mail of that category, the latest first.

        A letter to the owner never leaves the inbox after another. Only posts follow their list.
        """
        if self.looks_forged:
            return
        for placing in self.dealings.placings(category):
            may_lead = category is not Category.LETTER or (placing.is_post and self.author.is_post)
            if (may_lead or placing.folder == "INBOX") and self.may_have_written(
                placing.name, placing.behind
            ):
                yield placing

    @property
    def is_genuine(self) -> bool:
        """Whether it is proven, or came through the relay that this author's good mail takes."""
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
        """Enough to withhold trust. Only `is_forgery` is enough to junk it."""
        return self.has_failed_check or (self._was_proven_before and self.is_known_but_unproven)

    @property
    def is_forgery(self) -> bool:
        """Whether it fails DMARC for a sender whose proven mail is kept, by a way that no good mail came."""
        if not self.author.fails_dmarc or self._authenticity != "fail":
            return False
        ways = self.dealings.good_ways()
        relay = self.author.way.relay
        if any(way.relay == relay for way in ways) or self.dealings.is_forwarder(relay):
            return False
        return any(self.policy.authenticity(way) == "pass" for way in ways)

    @property
    def is_allowed(self) -> bool:
        return (self.listing > 0 or self.allower is not None) and not self.has_failed_check

    @property
    def is_owner(self) -> bool:
        """The owner wrote it. A form or a list may send a stranger's words under their address."""
        is_own_address = self.author.address in self.policy.own_addresses and self.is_proven
        return is_own_address and not (self.author.behind or self.author.is_bulk or self.junked)

    @property
    def answers_owner(self) -> bool:
        """Whoever only got one short reply, such as "Please stop", earns nothing by answering it."""
        if not self.answered or self._poses_as_owner or self.dealings.answered_briefly:
            return False
        return self.answered.sent_at > self._junked_at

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

    @cached_property
    def is_regular(self) -> bool:
        """Whether the owner has kept several messages that came this way, under this name."""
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
        own_outsider = outsider(self.author.behind, self.author.address)
        if outsider(behind, self.author.address) != own_outsider:
            return False
        return bool(own_outsider) or not _are_users_of_one_service(self.name, name)

    def _is_blocked_by(self, blocker: Placing, is_mailing: bool) -> bool:
        # A blocked message that was forged must not block the sender whom it named.
        is_real = self.policy.authenticity(blocker.way) == "pass" or self.came_by(blocker.way)
        if not is_real and (self.is_known or self.is_proven):
            return False
        if self.is_owner or self.allowed_at > blocker.at:
            return False
        if not spares_notices(blocker):
            return any(mail.identity == blocker.identity for mail in self.own_mail)
        is_of_firm = blocked_firm(blocker, self.policy) and not (self.is_allowed or self.was_rescued)
        is_covered = blocker.address == self.author.address or is_of_firm
        is_unasked = is_mailing and not self.answers_owner
        return bool(is_unasked and is_covered and self.may_have_written(blocker.name, blocker.behind))

    def _wrote(self, one: Placing) -> bool:
        is_real = self.is_proven or (self.came_by(one.way) and not self.has_failed_check)
        return is_real and one.address == self.author.address and self.may_have_written(one.name, one.behind)

    def _written_by_author(self, past: Sequence[PastMail]) -> list[PastMail]:
        """If the owner keeps one name at this address and junks another, the two are different authors."""
        all_writers = {(mail.name, mail.behind) for mail in past}
        writers = {(name, behind) for name, behind in all_writers if self.may_have_written(name, behind)}
        unwelcome = writers & {
            (mail.name, mail.behind) for mail in past if mail.is_junked or mail.is_blocking
        }
        if unwelcome:
            kept = [mail for mail in past if mail.is_good and not mail.is_blocking]
            welcome = writers & {(mail.name, mail.behind) for mail in kept}
            if welcome - unwelcome:
                writers &= {(self.name, self.author.behind)}
        return [mail for mail in past if (mail.name, mail.behind) in writers]

    def _is_rescue(self, mail: PastMail) -> bool:
        """A rescue does not cover an unproven message from another relay, which may be forged."""
        if mail.evidence is not Evidence.RESCUED:
            return False
        relays = {mail.way.relay, self.author.way.relay} - {""}
        return len(relays) < 2 or self.is_genuine


def _are_users_of_one_service(name: str, other_name: str) -> bool:
    """Different names that end in the same two words, such as "via Market"."""
    words = name.split()
    other_words = other_name.split()
    are_long = min(len(words), len(other_words)) > 2
    return are_long and words[-2:] == other_words[-2:] and words != other_words


def outsider(behind: str, address: str) -> str:
    """The Reply-To address, if it lies outside the sender's domain."""
    return "" if not behind or domain_of(behind) == domain_of(address) else behind
