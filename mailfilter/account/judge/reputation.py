"""What the owner has said and shown about one message's author, and whether this is that author. Pure."""

from collections.abc import Collection, Sequence

from mailfilter.account.judge.policy import Policy
from mailfilter.domain.author import Answered, Author, PastMail
from mailfilter.domain.lesson import Evidence
from mailfilter.mail.domains import registered_domain
from mailfilter.text import stored_text

REGULAR_MESSAGES = 3

_GOOD = (Evidence.RESCUED, Evidence.VALUED, Evidence.FILED, Evidence.READ)


class Reputation:
    """`past` is the address's mail, the newest first. The owner wrote to those in `written_to`."""

    def __init__(
        self,
        author: Author,
        policy: Policy,
        past: Sequence[PastMail] = (),
        written_to: Collection[str] = (),
        answered: Answered | None = None,
    ) -> None:
        self.author, self._policy = author, policy
        self._authenticity = authenticity = policy.authenticity(author.way)
        self.is_proven, relay = authenticity == "pass", author.way.relay

        # Only mail that came the same way says anything about this message, for good or ill.
        same_way = [mail for mail in past if self._came_the_same_way(mail)]
        came_before = any(mail.evidence in _GOOD for mail in same_way)
        was_proven = any(mail.evidence in _GOOD and policy.authenticity(mail.way) == "pass" for mail in past)
        claims_owner = author.address in policy.own_addresses and not self.is_proven
        has_failed = not came_before and (authenticity == "fail" or claims_owner)
        self.looks_forged = has_failed or (was_proven and not self.is_proven and not came_before)
        self.is_genuine = self.is_proven or (came_before and bool(relay) and not claims_owner)

        name = stored_text(author.name) if past else ""
        own = _by_same_author(past, author, name)
        own_way = [mail for mail in own if self._came_the_same_way(mail)]
        self.good = [mail for mail in own_way if mail.evidence in _GOOD]
        self.left_in_junk = sum(
            mail.evidence in (Evidence.LEFT_BY_HOST, Evidence.LEFT_BY_US) for mail in own_way
        )
        rescued_at = max(
            (
                mail.learned_at
                for mail in own
                if mail.evidence is Evidence.RESCUED
                and (self.is_genuine or not relay or mail.way.relay in ("", relay))
            ),
            default=0,
        )
        self.junked = [m for m in own_way if m.evidence is Evidence.JUNKED and m.learned_at >= rescued_at]
        junked_at = max((mail.learned_at for mail in self.junked), default=0)
        self.was_rescued = rescued_at > junked_at and not self.looks_forged and not claims_owner
        self.has_clean_record = bool(self.good or self.was_rescued) and not any(
            mail.evidence is Evidence.JUNKED for mail in same_way
        )
        regular = sum(mail.name in (name, None) for mail in self.good)
        self.is_regular = self.is_genuine and regular >= REGULAR_MESSAGES and regular > self.left_in_junk

        self.answers_owner = answered is not None and answered.sent_at > junked_at and not claims_owner
        # Whoever reads a list knows the ids of the owner's posts.
        self.answers_in_private = bool(answered and not answered.is_public and not author.is_post)
        is_forgiven = any(m.evidence is Evidence.VALUED and m.received > junked_at for m in self.good)
        self.was_written_to = (
            author.address in written_to
            and not author.is_bulk
            and (not self.junked or is_forgiven)
            and (author.behind in ("", *written_to) or _domain(author.behind) == _domain(author.address))
        )

        listing = policy.listing(author.address)
        self.is_allowed = listing > 0 and not has_failed
        self.is_known = (
            claims_owner or listing > 0 or bool(written_to) or any(m.evidence in _GOOD for m in past)
        )
        self.is_blocked = min([listing, *map(policy.listing, author.addresses)]) < 0 or any(
            mail.is_blocking and self._is_caught_by(mail) for mail in own
        )
        self.is_known_but_unproven = self.is_known and not came_before and not self.is_proven

    def _came_the_same_way(self, mail: PastMail) -> bool:
        is_alike = self._policy.authenticity(mail.way) == self._authenticity
        return is_alike and (self.is_proven or mail.way.relay == self.author.way.relay)

    def _is_caught_by(self, blocker: PastMail) -> bool:
        """A blocked message that was forged must not block the sender whom it named."""
        if self._policy.authenticity(blocker.way) == "pass" or self._came_the_same_way(blocker):
            return True
        return not self.is_known and not self.is_proven


def _by_same_author(past: Sequence[PastMail], author: Author, name: str) -> list[PastMail]:
    """Where one address has sent good mail and bad under different names, the name tells them apart."""
    own = [mail for mail in past if mail.behind == author.behind or mail.name is None]
    good = {mail.name for mail in own if mail.evidence in _GOOD and not mail.is_blocking} - {None}
    bad = {mail.name for mail in own if mail.is_blocking or mail.evidence is Evidence.JUNKED} - {None}
    return [mail for mail in own if mail.name in (name, None)] if bad and good - bad else own


def _domain(address: str) -> str:
    return registered_domain(address.rpartition("@")[2])
