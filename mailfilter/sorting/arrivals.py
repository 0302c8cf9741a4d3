"""Guess how messages that we have never seen came to be where they are. Pure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from mailfilter.domain.records import Folder, Place, Role
from mailfilter.mail.envelope import Envelope
from mailfilter.sorting.case import KEPT, Hint

DAY = 86400
RECENT_SECONDS = 3 * DAY  # older mail is not sorted...
OUTAGE_SECONDS = 30 * DAY  # ...unless it came while we were down
CLOCK_SLACK_SECONDS = 600
SAVE_SLACK_SECONDS = 60
BULK_JUNKED = 200  # more unknown old messages at once in Junk are a restore, not the owner's word
BULK_LATE = 50  # in a day, messages stored long after their delivery are an import
PUNCTUAL_PROOF = 20  # messages that show that this server's Received dates can be believed


@dataclass(frozen=True, slots=True)
class Sight:
    place: Place
    envelope: Envelope
    received: float
    saved: float | None
    is_backlog: bool  # it was there before we first looked


@dataclass(frozen=True, slots=True)
class Change:
    """What happened to a folder between two looks."""

    before: Folder
    after: Folder
    arrivals: int

    @property
    def lost(self) -> int:
        return max(0, self.before.summary.count + self.arrivals - self.after.summary.count)

    @property
    def passed_through(self) -> int:
        """Messages that came and went unseen."""
        used = self.after.summary.uidnext - self.before.summary.uidnext
        return max(0, used - self.arrivals) if self.before.summary.uidnext else 0


def is_late(sight: Sight) -> bool:
    """The top Received header is the provider's own, so no sender can fake this."""
    delivered = sight.envelope.delivered
    return delivered is not None and sight.received - delivered > RECENT_SECONDS


def hints(
    sights: Sequence[Sight], changes: Mapping[str, Change], now: float, *, is_importing: bool
) -> list[Hint]:
    """One for each sight of a message that is new to us."""

    def total(roles: Collection[Role], count: str) -> int:
        return sum(getattr(change, count) for change in changes.values() if change.after.role in roles)

    def last_look(sight: Sight) -> float:
        change = changes.get(sight.place.folder)
        return change.before.looked_at if change and not sight.is_backlog else now

    def lay_elsewhere(sight: Sight) -> bool:
        if sight.is_backlog:
            return False
        if sight.saved is not None:
            return sight.saved - sight.received > SAVE_SLACK_SECONDS
        return sight.received < last_look(sight) - CLOCK_SLACK_SECONDS

    # An old date alone proves nothing, so each guess needs a message missing from the other side too.
    left_kept = total(KEPT, "lost") + total(KEPT, "passed_through")
    left_junk = total({Role.JUNK}, "passed_through")
    in_inbox = sum(sight.place.role is Role.INBOX and not sight.is_backlog for sight in sights)
    all_may_be_rescued = in_inbox <= left_junk - left_kept
    old_in_junk = sum(sight.place.role is Role.JUNK and lay_elsewhere(sight) for sight in sights)

    def hint(sight: Sight) -> Hint:
        if sight.place.role is Role.JUNK:
            is_moved = lay_elsewhere(sight) and old_in_junk <= min(left_kept, BULK_JUNKED)
            return Hint.JUNKED_BY_OWNER if is_moved else Hint.NONE
        horizon = max(min(now - RECENT_SECONDS, last_look(sight) - CLOCK_SLACK_SECONDS), now - OUTAGE_SECONDS)
        may_be_rescued = left_junk and not sight.is_backlog and (all_may_be_rescued or lay_elsewhere(sight))
        is_old = sight.received < horizon or (is_importing and is_late(sight))
        return (
            Hint.DELIVERED if sight.place.role is Role.INBOX and not (is_old or may_be_rescued) else Hint.NONE
        )

    return [hint(sight) for sight in sights]
