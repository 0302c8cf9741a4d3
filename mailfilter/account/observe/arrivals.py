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
        """How many messages have left it."""
        return max(0, self.before.summary.count + self.arrivals - self.after.summary.count)

    @property
    def skipped(self) -> int:
        """The most messages that can have come and gone unseen. Some servers also skip UIDs."""
        if not self.before.summary.uidnext:
            return 0
        used_uids = self.after.summary.uidnext - self.before.summary.uidnext
        return max(0, used_uids - self.arrivals)


class _Traces(NamedTuple):
    """What the folders' counts and UIDs show of moves that we did not see."""

    is_junking: bool  # enough good mail has left to explain the older messages that are new in Junk
    junk_had_visitors: bool  # mail may have come to Junk and left it
    rescues_are_hidden: bool  # after a restore, Junk has more gaps than the inbox has older messages
    late_ones_fit: bool  # the inbox has enough mail that was stored late to explain the gaps in Junk
    others_had_visitors: bool  # the folders other than Junk
    others_lost_mail: bool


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
        traces = self._traces(sights)
        return [self._arrival(sight, traces) for sight in sights]

    def _traces(self, sights: Sequence[Sight]) -> _Traces:
        moved_to = [sight.place.role for sight in sights if self._lay_elsewhere(sight)]
        good_mail_gone = self.lost(KEPT) + self.skipped(KEPT)
        junk_gaps = self.skipped({Role.JUNK})
        # A client that moves by uploading may lose the date, which then shows only in the header.
        late_in_inbox = sum(sight.is_late for sight in sights if sight.place.role is Role.INBOX)
        other_roles = set(Role) - JUNKED
        return _Traces(
            is_junking=moved_to.count(Role.JUNK) <= min(good_mail_gone, BULK_JUNKED),
            junk_had_visitors=junk_gaps > 0,
            rescues_are_hidden=self.is_restored and moved_to.count(Role.INBOX) < junk_gaps,
            late_ones_fit=junk_gaps <= late_in_inbox,
            others_had_visitors=self.skipped(other_roles) > 0,
            others_lost_mail=self.lost(other_roles) > 0,
        )

    def _arrival(self, sight: Sight, traces: _Traces) -> Arrival:
        role = sight.place.role
        if role is Role.INBOX:
            return self._arrival_in_inbox(sight, traces)
        if role is Role.JUNK:
            return self._arrival_in_junk(sight, traces)
        if role in FOLLOWED:
            return self._arrival_in_followed_folder(sight, traces)
        return Arrival.UNCLEAR

    def _arrival_in_inbox(self, sight: Sight, traces: _Traces) -> Arrival:
        """It is a delivery, unless it is old or the owner may have taken it out of Junk."""
        if self._is_old(sight) or traces.rescues_are_hidden:
            return Arrival.UNCLEAR
        was_uploaded = sight.is_late and traces.late_ones_fit and not sight.is_backlog
        if traces.junk_had_visitors and (was_uploaded or self._lay_elsewhere(sight)):
            return Arrival.UNCLEAR
        return Arrival.DELIVERED

    def _arrival_in_junk(self, sight: Sight, traces: _Traces) -> Arrival:
        lay_elsewhere = self._lay_elsewhere(sight)
        if lay_elsewhere and traces.is_junking:
            return Arrival.JUNKED_BY_OWNER
        if self._is_old(sight) or sight.is_backlog or sight.received < self.now - RECENT_SECONDS:
            return Arrival.UNCLEAR
        may_be_moved = traces.others_had_visitors or (lay_elsewhere and traces.others_lost_mail)
        return Arrival.NEW_IN_JUNK if may_be_moved else Arrival.DELIVERED_TO_JUNK

    def _arrival_in_followed_folder(self, sight: Sight, traces: _Traces) -> Arrival:
        """A server's rule delivered it, if it is new and nothing hints at the owner's hand."""
        if self._lay_elsewhere(sight) or traces.others_had_visitors or self._is_old(sight):
            return Arrival.UNCLEAR
        if sight.is_backlog or sight.place.flags & TOUCHED:
            return Arrival.UNCLEAR
        return Arrival.DELIVERED_BY_RULE

    def _last_look(self, sight: Sight) -> float:
        change = self.changes.get(sight.place.folder)
        return change.before.looked_at if change and not sight.is_backlog else self.now

    def _lay_elsewhere(self, sight: Sight) -> bool:
        """Whether its dates show that it was in the mailbox before it came to this folder."""
        if sight.is_backlog:
            return False
        if sight.saved is None:
            return sight.received < self._last_look(sight) - CLOCK_SLACK_SECONDS
        if sight.place.role is not Role.INBOX:
            slack = SAVE_SLACK_SECONDS
        elif self.is_restored:
            slack = 0
        else:
            slack = RESCUE_SLACK_SECONDS
        return sight.saved - sight.received > slack

    def _is_old(self, sight: Sight) -> bool:
        """Whether it came too long ago to be sorted, or is part of an import."""
        unseen_since = min(self.now - RECENT_SECONDS, self._last_look(sight) - CLOCK_SLACK_SECONDS)
        horizon = max(unseen_since, self.latest_arrival - OUTAGE_SECONDS)
        return sight.received < horizon or (self.is_importing and sight.is_late)
