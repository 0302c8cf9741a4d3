"""Survey the folders, and check on each message concerned. Nothing is concluded or recorded here."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from logging import Logger
from typing import NamedTuple

from mailfilter.account.observe.arrivals import BULK_LATE, PUNCTUAL_PROOF, RECENT_SECONDS, Interval, Sight
from mailfilter.account.observe.survey import Reach, Survey, Surveyor
from mailfilter.account.observe.whereabouts import Arrival, Situation, Whereabouts
from mailfilter.domain.decision import Rule
from mailfilter.domain.durations import DAY
from mailfilter.domain.places import Flags, Place, Role
from mailfilter.domain.record import Record
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import Server, fetch
from mailfilter.mail.envelope import OWN_ADDRESS, SCAM_NOTE_PREFIX, Envelope
from mailfilter.store.state import Store
from mailfilter.text import counted

NOTE_WATCH_SECONDS = 7 * DAY
LABELLED_WATCHED = 200  # of the newest messages in each sorted folder

Spot = tuple[str, int]  # a folder and a UID


class Observation(NamedTuple):
    """One look at the mailbox. It is recorded whole or not at all."""

    survey: Survey
    sights: Mapping[bytes, list[Sight]]
    messages: Mapping[bytes, Whereabouts]
    dropped: list[Spot]  # the places to forget
    situation: Situation
    is_restored: bool
    scam_notes: Mapping[bytes, list[Place]]  # where each of those that may have changed now lies


class Observer:
    def __init__(self, server: Server, store: Store, marks_read: bool, hours: float, log: Logger) -> None:
        self._server, self._store, self._marks_read, self._log = server, store, marks_read, log
        self._settle_seconds = hours * 3600
        self.surveyor = Surveyor(server, store)

    def look(self, folder_map: FolderMap, reach: Reach) -> Observation:
        store = self._store
        found, now = self.surveyor.survey(folder_map, reach), time.time()
        sights, not_mail = self._by_identity(found.sights)
        settling = store.messages.due_to_settle(now - self._settle_seconds) if reach.opens_pass else []
        unfinished = [*store.messages.unfinished(), *self._maybe_put_away(found)]
        concerned = dict.fromkeys([*sights, *found.reflagged, *unfinished, *settling])
        records, before = store.messages.records(concerned), {i: store.folders.places(i) for i in concerned}
        unreadable = store.folders.unreadable() if reach.is_thorough else []
        remembered = [(one.folder, one.uid) for places in before.values() for one in places]
        checked = self._check(remembered + unreadable, folder_map)

        # On Gmail, new mail may show in All Mail a moment before it shows in the inbox.
        known = {one for one, record in records.items() if any(s.role is not Role.ALL for s in record.stays)}
        strangers = [(one, sight) for one in sights if one not in known for sight in sights[one]]
        new = [sight for _, sight in strangers]
        latest = min(now, max([store.messages.latest_arrival(), *(sight.received for sight in new)]))
        interval = Interval(found.changes, now, latest, self._is_importing(new, now), store.may_be_restored())
        arrivals: dict[bytes, Arrival] = {}
        for (identity, _), guess in zip(strangers, interval.arrivals(new), strict=True):
            # Mail that a server's rule has only labelled or copied is in the inbox, and must be judged.
            is_side_copy = guess is Arrival.DELIVERED_BY_RULE and identity in arrivals
            if guess is not Arrival.UNCLEAR and not is_side_copy:
                arrivals[identity] = guess

        def whereabouts(identity: bytes) -> Whereabouts:
            seen, stored = sights.get(identity, []), records.get(identity)
            record = stored or Record(seen[0].received, seen[0].envelope.delivered is not None)
            flags = [(one, checked.get((one.folder, one.uid), one.flags)) for one in before[identity]]
            still = [replace(place, flags=now_set) for place, now_set in flags if now_set is not None]
            return Whereabouts(
                record,
                tuple(before[identity]),
                (*still, *(sight.place for sight in seen)),
                store.intents.of(identity) if stored else (),
                frozenset(one.place.role for one in seen if one.place.is_live and not one.is_backlog),
                arrivals.get(identity, Arrival.UNCLEAR),
                is_twin=any(one.received > record.received and one.place.is_new_mail for one in seen),
                is_blocked=bool(stored) and store.journal.find(identity)[0].rule == Rule.BLOCKED,
            )

        situation = Situation(
            now,
            latest,
            self._settle_seconds,
            store.folders.all() | {name: change.after for name, change in found.changes.items()},
            can_expunge=self._server.can("UIDPLUS"),
            marks_read=self._marks_read,
            junk_had_visitors=interval.skipped({Role.JUNK}) > 0,
            own_folders=folder_map.own_folders(),
        )
        messages = {identity: whereabouts(identity) for identity in concerned}
        dropped = not_mail + [place for place, flags in checked.items() if flags is None]
        scam_notes = self._scam_notes(folder_map, now) if reach.opens_pass else {}
        for sight in found.sights:
            is_scam_note = _is_our_note(sight.envelope) and sight.envelope.message_id.startswith(
                SCAM_NOTE_PREFIX
            )
            may_be_left_behind = sight.is_backlog and sight.place.role in (Role.BLOCK, Role.TRAIN_SPAM)
            if is_scam_note and not may_be_left_behind and not self._is_imitation(sight):
                scam_notes.setdefault(sight.envelope.identity, []).append(sight.place)
        return Observation(found, sights, messages, dropped, situation, interval.is_restored, scam_notes)

    def _maybe_put_away(self, found: Survey) -> list[bytes]:
        """Mail that was given a label is filed once it leaves the inbox, and no arrival tells of that."""
        has_lost = any(one.lost for one in found.changes.values() if one.after.role is Role.INBOX)
        return self._store.messages.labelled_in_inbox(LABELLED_WATCHED) if has_lost else []

    def _scam_notes(self, folder_map: FolderMap, now: float) -> dict[bytes, list[Place]]:
        """Look again at the recent ones in the inbox, since a client's Junk button may only tag them."""
        spots = self._store.scam_notes.in_inbox(now - NOTE_WATCH_SECONDS)
        checked = self._check(spots.values(), folder_map)
        notes: dict[bytes, list[Place]] = {}
        for identity, spot in spots.items():
            if spot in checked:
                flags = checked[spot]
                notes[identity] = [] if flags is None else [Place(*spot, Role.INBOX, flags)]
        return notes

    def _is_imitation(self, sight: Sight) -> bool:
        """Whether it has the headers of a note that still lies in the inbox, and another size."""
        spot = self._store.scam_notes.in_inbox(0).get(sight.envelope.identity)
        if spot is None:
            return False
        name, uid = spot
        self._server.open(name, self._store.folders.uidvalidity(name))
        original = fetch(self._server, [uid], "header").found.get(uid)
        return bool(original and Flags.DELETED not in original.flags and original.size != sight.place.size)

    def _by_identity(self, sights: Iterable[Sight]) -> tuple[dict[bytes, list[Sight]], list[Spot]]:
        """Also return where things lie that are no mail: our notes, and on Gmail what the owner wrote."""
        grouped, not_mail = dict[bytes, list[Sight]](), []
        for sight in sights:
            envelope, role, identity = sight.envelope, sight.place.role, sight.envelope.identity
            has_received = identity != envelope.fingerprint
            if _is_our_note(envelope) or (not has_received and role is Role.ALL):
                not_mail.append((sight.place.folder, sight.place.uid))
                continue
            if not has_received and role is not Role.SENT:  # a client that moves by uploading may drop it
                alike = self._store.messages.deliveries(envelope.fingerprint)
                identity = alike[0] if len(alike) == 1 else identity
            grouped.setdefault(identity, []).append(sight)
        return grouped, not_mail

    def _check(self, places: Iterable[Spot], folder_map: FolderMap) -> dict[Spot, Flags | None]:
        """The flags of each, or None if it is gone. What the server will not tell is left out."""
        uids_in = defaultdict(set)
        for name, uid in places:
            uids_in[name].add(uid)
        checked: dict[Spot, Flags | None] = {}
        for name, uids in uids_in.items():
            try:
                self._server.open(name, self._store.folders.uidvalidity(name))
            except RefusedError:
                if name in ("INBOX", folder_map.junk):
                    raise
                continue
            haul = fetch(self._server, sorted(uids), "flags")
            for uid in uids - haul.failed:
                checked[name, uid] = haul.found[uid].flags if uid in haul.found else None
        return checked

    def _is_importing(self, new: list[Sight], now: float) -> bool:
        messages, late = self._store.messages, [sight for sight in new if sight.is_late]
        if not late or len(late) + messages.count_late(RECENT_SECONDS, now - DAY) < BULK_LATE:
            return False
        if messages.count_punctual(RECENT_SECONDS, PUNCTUAL_PROOF) < PUNCTUAL_PROOF:
            return False
        if count := sum(one.place.is_new_mail and not one.is_backlog for one in late):
            what = counted(count, "unread message")
            self._log.info("%s left unsorted, as an import. To sort them: mailfilter sweep", what)
        return True


def _is_our_note(envelope: Envelope) -> bool:
    """All that is sent or forwarded has a Received header, so no sender can pass as us."""
    return envelope.sender == OWN_ADDRESS and envelope.identity == envelope.fingerprint
