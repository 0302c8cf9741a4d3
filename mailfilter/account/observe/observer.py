"""Survey the folders, and check on each message concerned. Nothing is concluded or recorded here."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from logging import Logger
from typing import NamedTuple

from mailfilter.account.observe.arrivals import BULK_LATE, PUNCTUAL_PROOF, RECENT_SECONDS, Interval, Sight
from mailfilter.account.observe.survey import Reach, Survey, Surveyor
from mailfilter.account.observe.whereabouts import Arrival, Situation, Whereabouts
from mailfilter.domain.decision import Rule
from mailfilter.domain.durations import DAY
from mailfilter.domain.intent import Intent
from mailfilter.domain.places import Flags, Place, Role, Spot
from mailfilter.domain.record import Record
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import Server, fetch
from mailfilter.mail.envelope import OWN_ADDRESS, SCAM_NOTE_PREFIX, Envelope
from mailfilter.store.state import Store
from mailfilter.text import counted

NOTE_WATCH_SECONDS = 7 * DAY
LABELLED_WATCHED = 200  # of the newest messages in each sorted folder

Checked = Mapping[Spot, Flags | None]  # the flags that each copy has now; None: it is gone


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
    """Turns the server's answers into an Observation."""

    def __init__(
        self, server: Server, store: Store, log: Logger, *, marks_read: bool, settle_hours: float
    ) -> None:
        self._server = server
        self._store = store
        self._log = log
        self._marks_read = marks_read
        self._settle_seconds = settle_hours * 3600
        self.surveyor = Surveyor(server, store)

    def look(self, folder_map: FolderMap, reach: Reach) -> Observation:
        """Find what has changed in the folders, and then where each message concerned lies."""
        store = self._store
        survey = self.surveyor.survey(folder_map, reach)
        now = time.time()
        sights, not_mail = self._by_identity(survey.sights)

        concerned = self._concerned(survey, sights, reach, now)
        records = store.messages.records(concerned)
        remembered = {identity: store.folders.places(identity) for identity in concerned}
        checked = self._check(self._spots_to_check(remembered, reach), folder_map)

        new_sights = _sights_of_new_mail(sights, records)
        interval = self._interval(survey, [sight for _, sight in new_sights], now)
        arrivals = _guess_arrivals(new_sights, interval)
        situation = self._situation(interval, folder_map)

        messages = {}
        for identity in concerned:
            messages[identity] = self._whereabouts(
                identity,
                stored=records.get(identity),
                before=remembered[identity],
                checked=checked,
                sights=sights.get(identity, []),
                arrival=arrivals.get(identity, Arrival.UNCLEAR),
            )
        gone = [spot for spot, flags in checked.items() if flags is None]
        scam_notes = self._scam_notes(survey, folder_map, reach, now)
        return Observation(
            survey=survey,
            sights=sights,
            messages=messages,
            dropped=not_mail + gone,
            situation=situation,
            is_restored=interval.is_restored,
            scam_notes=scam_notes,
        )

    def _concerned(self, survey: Survey, sighted: Collection[bytes], reach: Reach, now: float) -> list[bytes]:
        """The messages whose record may have to change, each once."""
        messages = self._store.messages
        settling = messages.due_to_settle(now - self._settle_seconds) if reach.opens_pass else []
        unfinished = messages.unfinished()
        put_away = self._maybe_put_away(survey)
        identities = [*sighted, *survey.reflagged, *unfinished, *put_away, *settling]
        return list(dict.fromkeys(identities))

    def _spots_to_check(self, remembered: Mapping[bytes, list[Place]], reach: Reach) -> list[Spot]:
        spots: list[Spot] = []
        for places in remembered.values():
            spots.extend(place.spot for place in places)
        if reach.is_thorough:
            spots.extend(self._store.folders.unreadable())
        return spots

    def _interval(self, survey: Survey, new: Sequence[Sight], now: float) -> Interval:
        latest_arrival = self._store.messages.latest_arrival()
        for sight in new:
            latest_arrival = max(latest_arrival, sight.received)
        return Interval(
            changes=survey.changes,
            now=now,
            latest_arrival=min(now, latest_arrival),
            is_importing=self._is_importing(new, now),
            is_restored=self._store.may_be_restored(),
        )

    def _situation(self, interval: Interval, folder_map: FolderMap) -> Situation:
        just_seen = {name: change.after for name, change in interval.changes.items()}
        return Situation(
            now=interval.now,
            latest_arrival=interval.latest_arrival,
            settle_seconds=self._settle_seconds,
            folders=self._store.folders.all() | just_seen,
            can_expunge=self._server.can("UIDPLUS"),
            marks_read=self._marks_read,
            junk_had_visitors=interval.skipped({Role.JUNK}) > 0,
            own_folders=folder_map.own_folders(),
        )

    def _whereabouts(
        self,
        identity: bytes,
        *,
        stored: Record | None,
        before: Sequence[Place],
        checked: Checked,
        sights: Sequence[Sight],
        arrival: Arrival,
    ) -> Whereabouts:
        """Put together what we remember of one message and what we have just seen of it."""
        if stored is None:
            first = sights[0]
            record = Record(first.received, was_delivered=first.envelope.delivered is not None)
            intents: tuple[Intent, ...] = ()
            is_blocked = False
        else:
            record = stored
            intents = self._store.intents.of(identity)
            is_blocked = self._store.journal.find(identity)[0].rule == Rule.BLOCKED
        places = _still_there(before, checked) + [sight.place for sight in sights]
        arrived = [sight.place.role for sight in sights if sight.place.is_live and not sight.is_backlog]
        return Whereabouts(
            record=record,
            before=tuple(before),
            places=tuple(places),
            intents=intents,
            arrived=frozenset(arrived),
            arrival=arrival,
            is_twin=any(sight.received > record.received and sight.place.is_new_mail for sight in sights),
            is_blocked=is_blocked,
        )

    def _maybe_put_away(self, survey: Survey) -> list[bytes]:
        """Mail that was given a label is filed once it leaves the inbox, and no arrival tells of that."""
        has_lost = any(change.lost for change in survey.changes.values() if change.after.role is Role.INBOX)
        return self._store.messages.labelled_in_inbox(LABELLED_WATCHED) if has_lost else []

    def _scam_notes(
        self, survey: Survey, folder_map: FolderMap, reach: Reach, now: float
    ) -> dict[bytes, list[Place]]:
        """Where each note about a ward's likely scam lies, if that may have changed."""
        notes = self._recent_scam_notes(folder_map, now) if reach.opens_pass else {}
        for sight in survey.sights:
            may_be_left_behind = sight.is_backlog and sight.place.role in (Role.BLOCK, Role.TRAIN_SPAM)
            if _is_scam_note(sight.envelope) and not may_be_left_behind and not self._is_imitation(sight):
                notes.setdefault(sight.envelope.identity, []).append(sight.place)
        return notes

    def _recent_scam_notes(self, folder_map: FolderMap, now: float) -> dict[bytes, list[Place]]:
        """Look again at the recent ones in the inbox, since a client's Junk button may only tag them."""
        spots = self._store.scam_notes.in_inbox(now - NOTE_WATCH_SECONDS)
        checked = self._check(spots.values(), folder_map)
        notes: dict[bytes, list[Place]] = {}
        for identity, (name, uid) in spots.items():
            if (name, uid) in checked:
                flags = checked[name, uid]
                notes[identity] = [] if flags is None else [Place(name, uid, Role.INBOX, flags)]
        return notes

    def _is_imitation(self, sight: Sight) -> bool:
        """Whether it has the headers of a note that still lies in the inbox, and another size."""
        spot = self._store.scam_notes.in_inbox(0).get(sight.envelope.identity)
        if spot is None:
            return False
        name, uid = spot
        self._server.open(name, self._store.folders.uidvalidity(name))
        original = fetch(self._server, [uid], "header").found.get(uid)
        if original is None or Flags.DELETED in original.flags:
            return False
        return original.size != sight.place.size

    def _by_identity(self, sights: Iterable[Sight]) -> tuple[dict[bytes, list[Sight]], list[Spot]]:
        """Also return where things lie that are no mail: our notes, and on Gmail what the owner wrote."""
        grouped: dict[bytes, list[Sight]] = {}
        not_mail = []
        for sight in sights:
            envelope = sight.envelope
            role = sight.place.role
            identity = envelope.identity
            has_received_header = identity != envelope.fingerprint
            if _is_our_note(envelope) or (not has_received_header and role is Role.ALL):
                not_mail.append(sight.place.spot)
                continue
            # A client that moves by uploading may drop that header.
            if not has_received_header and role is not Role.SENT:
                deliveries = self._store.messages.deliveries(envelope.fingerprint)
                if len(deliveries) == 1:
                    identity = deliveries[0]
            grouped.setdefault(identity, []).append(sight)
        return grouped, not_mail

    def _check(self, spots: Iterable[Spot], folder_map: FolderMap) -> Checked:
        """The flags of each, or None if it is gone. What the server will not tell is left out."""
        uids_in = defaultdict(set)
        for name, uid in spots:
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

    def _is_importing(self, new: Sequence[Sight], now: float) -> bool:
        """Whether much old mail is being uploaded, on a server whose dates can be believed."""
        messages = self._store.messages
        late = [sight for sight in new if sight.is_late]
        if not late:
            return False
        if len(late) + messages.count_late(RECENT_SECONDS, now - DAY) < BULK_LATE:
            return False
        if messages.count_punctual(RECENT_SECONDS, PUNCTUAL_PROOF) < PUNCTUAL_PROOF:
            return False
        unsorted = sum(sight.place.is_new_mail and not sight.is_backlog for sight in late)
        if unsorted:
            what = counted(unsorted, "unread message")
            self._log.info("%s left unsorted, as an import. To sort them: mailfilter sweep", what)
        return True


def _sights_of_new_mail(
    sights: Mapping[bytes, list[Sight]], records: Mapping[bytes, Record]
) -> list[tuple[bytes, Sight]]:
    """Each copy of the messages that we did not know, with its identity."""
    new_sights: list[tuple[bytes, Sight]] = []
    for identity, copies in sights.items():
        stays = records[identity].stays if identity in records else ()
        # On Gmail, new mail may show in All Mail a moment before it shows in the inbox.
        is_known = any(stay.role is not Role.ALL for stay in stays)
        if not is_known:
            new_sights.extend((identity, sight) for sight in copies)
    return new_sights


def _guess_arrivals(new_sights: Sequence[tuple[bytes, Sight]], interval: Interval) -> dict[bytes, Arrival]:
    """How each new message came, where one of its copies tells."""
    guesses = interval.arrivals([sight for _, sight in new_sights])
    arrivals: dict[bytes, Arrival] = {}
    for (identity, _), guess in zip(new_sights, guesses, strict=True):
        # Mail that a server's rule has only labelled or copied is in the inbox, and must be judged.
        is_side_copy = guess is Arrival.DELIVERED_BY_RULE and identity in arrivals
        if guess is not Arrival.UNCLEAR and not is_side_copy:
            arrivals[identity] = guess
    return arrivals


def _still_there(remembered: Iterable[Place], checked: Checked) -> list[Place]:
    """With their present flags. A copy that could not be checked is taken to be as it was."""
    places = []
    for place in remembered:
        flags = checked.get(place.spot, place.flags)
        if flags is not None:
            places.append(replace(place, flags=flags))
    return places


def _is_scam_note(envelope: Envelope) -> bool:
    return _is_our_note(envelope) and envelope.message_id.startswith(SCAM_NOTE_PREFIX)


def _is_our_note(envelope: Envelope) -> bool:
    """All that is sent or forwarded has a Received header, so no sender can pass as us."""
    return envelope.sender == OWN_ADDRESS and envelope.identity == envelope.fingerprint
