"""What the owner has said and shown about one message's author, and whether this is that author. Pure."""

from collections.abc import Collection, Sequence

from mailfilter.account.judge.policy import Policy
from mailfilter.domain.author import Answered, Author, PastMail
from mailfilter.domain.lesson import Evidence
from mailfilter.mail.domains import domain_of
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.text import stored_text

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

        # Is it really from this address? Only mail that came the same way says anything, for good or ill.
        same_way = [mail for mail in past if self._came_the_same_way(mail)]
        came_before = any(mail.evidence in _GOOD for mail in same_way)
        was_proven = any(mail.evidence in _GOOD and policy.authenticity(mail.way) == "pass" for mail in past)
        claims_owner = author.address in policy.own_addresses and not self.is_proven
        has_failed = not came_before and (authenticity == "fail" or claims_owner)
        self.looks_forged = has_failed or (was_proven and not self.is_proven and not came_before)
        self.is_genuine = self.is_proven or (came_before and bool(relay) and not claims_owner)

        # What became of this author's mail?
        name = stored_text(author.name) if past else ""
        own = _by_same_author(past, author, name)
        own_way = [mail for mail in own if self._came_the_same_way(mail)]
        self.good = [mail for mail in own_way if mail.evidence in _GOOD]
        spam = [mail for mail in own_way if mail.evidence and mail.evidence.is_spam]
        self.left_in_junk = sum(mail.evidence is not Evidence.JUNKED for mail in spam)
        rescues = [mail for mail in own if mail.evidence is Evidence.RESCUED]
        covering = [mail for mail in rescues if self.is_genuine or not relay or mail.way.relay in ("", relay)]
        rescued_at = max((mail.learned_at for mail in covering), default=0)
        self.junked = [m for m in spam if m.evidence is Evidence.JUNKED and m.learned_at >= rescued_at]
        junked_at = max((mail.learned_at for mail in self.junked), default=0)
        self.was_rescued = rescued_at > junked_at and not self.looks_forged and not claims_owner
        was_junked = any(mail.evidence is Evidence.JUNKED for mail in same_way)
        self.has_clean_record = bool(self.good or self.was_rescued) and not was_junked
        regular = sum(mail.name in (name, None) and not mail.was_only_opened for mail in self.good)
        self.is_regular = self.is_genuine and regular >= REGULAR_MESSAGES and regular > self.left_in_junk
        only_mailings = bool(spam) and all(mail.is_bulk for mail in spam)
        self.is_notice_from_mailer = self.is_proven and only_mailings and not author.is_bulk
        # A form or a list may send a stranger's words under the owner's address.
        is_own = author.address in policy.own_addresses and not (author.behind or author.is_bulk)
        self.is_owner = is_own and self.is_proven and not self.junked

        # Did the owner write to them?
        self.answers_owner = answered is not None and answered.sent_at > junked_at and not claims_owner
        # Whoever reads a list knows the ids of the owner's posts.
        self.answers_in_private = bool(answered and not answered.is_public and not author.is_post)
        is_forgiven = any(m.evidence is Evidence.VALUED and m.received > junked_at for m in self.good)
        self.was_written_to = (
            author.address in written_to
            and (author.behind in written_to or not _outsider(author.behind, author.address))
            and not author.is_bulk
            and (is_forgiven or not (self.junked or only_mailings))  # or the owner only asked them to stop
        )

        # Did the owner list them?
        listing = policy.listing(author.address)
        self.is_allowed = listing > 0 and not has_failed
        has_good_mail = any(mail.evidence in _GOOD for mail in past)
        self.is_known = claims_owner or listing > 0 or bool(written_to) or has_good_mail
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
    """A Reply-To at another domain is another author. Lesser differences count where verdicts differ too."""
    if not past:
        return []
    outsider = _outsider(author.behind, author.address)
    unnamed = [mail for mail in past if mail.name is None]
    named = [
        mail
        for mail in past
        if mail.name is not None
        and _outsider(mail.behind, author.address) == outsider
        and not (mail.name != name and not outsider and _share_a_service(mail.name, name))
    ]
    good = {(mail.name, mail.behind) for mail in named if mail.evidence in _GOOD and not mail.is_blocking}
    bad = {(mail.name, mail.behind) for mail in named if mail.is_blocking or mail.evidence is Evidence.JUNKED}
    # A mailing's names and return addresses vary, and a block is meant for all of them.
    is_shared = (
        bad and good - bad and not (author.is_bulk and not outsider and any(m.is_blocking for m in named))
    )
    return [
        mail for mail in named if not is_shared or (mail.name, mail.behind) == (name, author.behind)
    ] + unnamed


def _outsider(behind: str, address: str) -> str:
    """Who writes through the address, if that is nobody of its own domain."""
    return "" if not behind or domain_of(behind) == domain_of(address) else behind


def _share_a_service(name: str, other: str) -> bool:
    """As `Ann via Market` and `Bob via Market` do, in any language."""
    words, others = name.split(), other.split()
    return min(len(words), len(others)) > 2 and words[-2:] == others[-2:]
