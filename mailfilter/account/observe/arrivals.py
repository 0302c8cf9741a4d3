"""Guess how messages that we have never seen came to be where they are. Pure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mailfilter.account.observe.whereabouts import Arrival
from mailfilter.domain.durations import DAY
from mailfilter.domain.places import FOLLOWED, JUNKED, KEPT, TOUCHED, Folder, Place, Role
from mailfilter.mail.envelope import Envelope

RECENT_SECONDS = 3 * DAY  # older mail is not sorted...
OUTAGE_SECONDS = 30 * DAY  # ...unless it came while we were down
CLOCK_SLACK_SECONDS = 600
SAVE_SLACK_SECONDS = 60
RESCUE_SLACK_SECONDS = 2  # less, since a wrong guess only spares a spam
BULK_JUNKED = 200  # more unknown old messages at once in Junk are a restore, not the owner's word
BULK_LATE = 50  # in a day, messages stored long after their delivery are an import
PUNCTUAL_PROOF = 20  # messages that show that this server's Received dates can be believed


@dataclass(frozen=True, slots=True)
class Sight:
    """A copy whose header has just been read."""

    place: Place
    envelope: Envelope
    received: float
    saved: float | None
    is_backlog: bool  # it was there before we first looked

    @property
    def is_late(self) -> bool:
        """Whether it was stored days after delivery, as an import is. No sender can fake the top Received."""
        delivered = self.envelope.delivered
        return delivered is not None and self.received - delivered > RECENT_SECONDS


class Change(NamedTuple):
    """What happened to a folder between two looks."""

    before: Folder
    after: Folder
    arrivals: int

    @property
    def lost(self) -> int:
        return max(0, self.before.summary.count + self.arrivals - self.after.summary.count)

    @property
    def skipped(self) -> int:
        """The most messages that can have come and gone unseen. Some servers also skip UIDs."""
        used = self.after.summary.uidnext - self.before.summary.uidnext
        return max(0, used - self.arrivals) if self.before.summary.uidnext else 0


class Interval(NamedTuple):
    """What changed between two looks. A move shows only in dates and gaps in the UIDs together."""

    changes: Mapping[str, Change]
    now: float
    latest_arrival: float
    is_importing: bool = False
    is_restored: bool = False  # the state is from a backup, and does not know what we moved since

    def skipped(self, roles: Collection[Role]) -> int:
        return sum(change.skipped for change in self.changes.values() if change.after.role in roles)

    def lost(self, roles: Collection[Role]) -> int:
        return sum(change.lost for change in self.changes.values() if change.after.role in roles)

    def arrivals(self, sights: Sequence[Sight]) -> list[Arrival]:
        """One for each sight of a message that is new to us."""
        moved = [sight.place.role for sight in sights if self._lay_elsewhere(sight)]
        kept_gone, junk_gaps = self.lost(KEPT) + self.skipped(KEPT), self.skipped({Role.JUNK})
        is_junking = moved.count(Role.JUNK) <= min(kept_gone, BULK_JUNKED)
        rescues_are_hidden = self.is_restored and moved.count(Role.INBOX) < junk_gaps
        # A client that moves by uploading may lose the date, which then shows only in the header.
        late_ones_fit = junk_gaps <= sum(one.is_late for one in sights if one.place.role is Role.INBOX)
        elsewhere = set(Role) - JUNKED
        any_skipped, any_lost = self.skipped(elsewhere), self.lost(elsewhere)

        def arrival(sight: Sight) -> Arrival:
            role, lay_elsewhere = sight.place.role, self._lay_elsewhere(sight)
            if role is Role.JUNK and lay_elsewhere and is_junking:
                return Arrival.JUNKED_BY_OWNER
            if role in FOLLOWED and not (lay_elsewhere or any_skipped or self._is_old(sight)):
                is_untouched = not sight.is_backlog and not sight.place.flags & TOUCHED
                return Arrival.DELIVERED_BY_RULE if is_untouched else Arrival.UNCLEAR
            if role not in (Role.INBOX, Role.JUNK) or self._is_old(sight):
                return Arrival.UNCLEAR
            if role is Role.INBOX:
                lay_elsewhere |= sight.is_late and late_ones_fit and not sight.is_backlog
                may_be_rescued = rescues_are_hidden or (lay_elsewhere and junk_gaps > 0)
                return Arrival.UNCLEAR if may_be_rescued else Arrival.DELIVERED
            if sight.is_backlog or sight.received < self.now - RECENT_SECONDS:
                return Arrival.UNCLEAR
            may_be_moved = any_skipped or (lay_elsewhere and any_lost)
            return Arrival.NEW_IN_JUNK if may_be_moved else Arrival.DELIVERED_TO_JUNK

        return list(map(arrival, sights))

    def _last_look(self, sight: Sight) -> float:
        change = self.changes.get(sight.place.folder)
        return change.before.looked_at if change and not sight.is_backlog else self.now

    def _lay_elsewhere(self, sight: Sight) -> bool:
        if sight.is_backlog:
            return False
        if sight.saved is not None:
            in_inbox = 0 if self.is_restored else RESCUE_SLACK_SECONDS
            slack = in_inbox if sight.place.role is Role.INBOX else SAVE_SLACK_SECONDS
            return sight.saved - sight.received > slack
        return sight.received < self._last_look(sight) - CLOCK_SLACK_SECONDS

    def _is_old(self, sight: Sight) -> bool:
        unseen_since = min(self.now - RECENT_SECONDS, self._last_look(sight) - CLOCK_SLACK_SECONDS)
        horizon = max(unseen_since, self.latest_arrival - OUTAGE_SECONDS)
        return sight.received < horizon or (self.is_importing and sight.is_late)
