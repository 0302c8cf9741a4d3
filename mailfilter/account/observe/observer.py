"""Survey the folders, and check on each message concerned. Nothing is concluded or recorded here."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from logging import Logger

from mailfilter.account.observe.arrivals import (
    BULK_LATE,
    CLOCK_SLACK_SECONDS,
    DAY,
    PUNCTUAL_PROOF,
    RECENT_SECONDS,
    Interval,
    Sight,
)
from mailfilter.account.observe.layout import update_layout
from mailfilter.account.observe.survey import Reach, Survey, Surveyor
from mailfilter.account.observe.whereabouts import Arrival, Situation, Whereabouts
from mailfilter.account.reading import allowance
from mailfilter.config import Account
from mailfilter.domain.places import Flags, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.imap.folders import Layout
from mailfilter.imap.server import Server
from mailfilter.mail.envelope import OWN_ADDRESS
from mailfilter.store.facts import Upkeep
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.pruning import rewind
from mailfilter.store.state import Store
from mailfilter.text import counted

HEADER_BYTES = 25_000_000  # on top of a day's allowance, for indexing alone
SURVEY_SECONDS = 1  # for the owner's own folders, in a pass that is short of time
NOT_MAIL = b""  # the identity of our own notes, and of what the owner wrote


@dataclass(frozen=True, slots=True)
class Observation:
    """One look at the mailbox. It is recorded whole or not at all."""

    survey: Survey
    sights: Mapping[bytes, list[Sight]]
    messages: Mapping[bytes, Whereabouts]
    situation: Situation
    is_restored: bool


class Observer:
    def __init__(
        self, server: Server, store: Store, account: Account, settle_hours: float, log: Logger
    ) -> None:
        self._server, self._store, self._account, self._log = server, store, account, log
        self._settle_seconds = settle_hours * 3600
        self._surveyor = Surveyor(server, store)
        self._has_backlog = False
        self.layout = Layout({}, {})

    @property
    def has_more(self) -> bool:
        return self._has_backlog or bool(self._surveyor.pending)

    def observe(
        self, seconds: float | None, *, is_thorough: bool, is_rationed: bool = True
    ) -> Iterator[Observation]:
        """A look at all that is new, then at old mail for `seconds`. Record each look before the next.

        With 0 seconds, old mail gets one look, and only if no new mail waits.
        """
        server, store, started = self._server, self._store, time.monotonic()
        if any(
            folder.looked_at > time.time() + CLOCK_SLACK_SECONDS for folder in store.folders.all().values()
        ):
            with store.transaction():
                rewind(store.db, time.time())
        creates = not (self._account.watch_only or server.is_read_only)
        self.layout = update_layout(server, store, self._account.folders, self._log, creates=creates)
        limit = None if seconds is None else SURVEY_SECONDS
        reach = Reach(tries_in_pass(is_thorough), seconds != 0, is_thorough, True, limit)
        while True:
            may_index = allowance(server, store) + HEADER_BYTES > 0 or not is_rationed
            reach = replace(reach, reads_backlog=reach.reads_backlog and may_index)
            yield (seen := self.look(reach))
            if reach.opens_pass:
                self._report(seen.survey)
            is_stuck = reach.reads_backlog and not (seen.survey.sights or any(seen.survey.gone.values()))
            self._has_backlog = may_index and not is_stuck and store.folders.backlog_count() > 0
            if reach.reads_backlog:
                is_over = seconds is not None and time.monotonic() - started > seconds
            else:
                is_over = store.messages.has_new_mail()
            if is_over or not self._has_backlog:
                break
            reach = Reach(reads_backlog=True, seconds=limit)
        if is_thorough:
            self._drop_unreadable_that_left()

    def look(self, reach: Reach) -> Observation:
        store = self._store
        found, now = self._surveyor.survey(self.layout, reach), time.time()
        sights = self._by_identity(found.sights)
        ripe = store.messages.ripe(now - self._settle_seconds) if reach.opens_pass else []
        concerned = dict.fromkeys([*sights, *found.reflagged, *store.messages.unfinished(), *ripe])
        concerned.pop(NOT_MAIL, None)
        before = {identity: tuple(store.folders.places(identity)) for identity in concerned}
        checked = self._check((place.folder, place.uid) for places in before.values() for place in places)
        standings = {identity: store.messages.standing(identity) for identity in concerned}

        strangers = [
            (identity, sight)
            for identity, standing in standings.items()
            if standing is None or standing.home is Role.ALL
            for sight in sights.get(identity, ())
        ]
        new = [sight for _, sight in strangers]
        latest = min(now, max([store.messages.latest_arrival(), *(sight.received for sight in new)]))
        interval = Interval(found.changes, now, latest, self._is_importing(new, now), store.may_be_restored())
        guesses = zip(strangers, interval.arrivals(new), strict=True)
        arrivals = {identity: guess for (identity, _), guess in guesses if guess is not Arrival.UNCLEAR}

        def whereabouts(identity: bytes) -> Whereabouts:
            seen, standing = sights.get(identity, []), standings[identity]
            flags = [
                (place, checked.get((place.folder, place.uid), place.flags)) for place in before[identity]
            ]
            still = [replace(place, flags=now_set) for place, now_set in flags if now_set is not None]
            new = Whereabouts(
                standing,
                before[identity],
                (*still, *(sight.place for sight in seen)),
                arrived=frozenset(one.place.role for one in seen if one.place.is_live and not one.is_backlog),
                received=seen[0].received if seen else now,
                arrival=arrivals.get(identity, Arrival.UNCLEAR),
                was_delivered=bool(seen) and seen[0].envelope.delivered is not None,
                is_twin=bool(seen) and _has_twin(seen, seen[0].received),
            )
            return self._with_past(identity, new, seen) if standing else new

        folders = store.folders.all() | {name: change.after for name, change in found.changes.items()}
        situation = Situation(
            now,
            latest,
            self._settle_seconds,
            folders,
            can_expunge=self._server.can("UIDPLUS"),
            marks_read=self._account.mark_read,
            junk_had_visitors=interval.skipped({Role.JUNK}) > 0,
            own_folders=self.layout.own_folders(),
        )
        messages = {identity: whereabouts(identity) for identity in concerned}
        return Observation(found, sights, messages, situation, interval.is_restored)

    def _with_past(self, identity: bytes, message: Whereabouts, seen: list[Sight]) -> Whereabouts:
        [entry] = self._store.journal.find(identity)
        return replace(
            message,
            intents=self._store.intents.of(identity),
            was_delivered=entry.delivered is not None,
            is_twin=_has_twin(seen, entry.received),
            verdict=entry.verdict,
            rule=entry.rule,
        )

    def _by_identity(self, sights: Iterable[Sight]) -> dict[bytes, list[Sight]]:
        grouped: dict[bytes, list[Sight]] = defaultdict(list)
        for sight in sights:
            envelope, role = sight.envelope, sight.place.role
            identity = envelope.identity
            has_received = identity != envelope.likeness  # so no sender can pass as us
            if not has_received and (envelope.sender == OWN_ADDRESS or role is Role.ALL):
                identity = NOT_MAIL
            elif not has_received and role is not Role.SENT:
                # A client that moves by uploading may drop the Received headers.
                alike = self._store.messages.alike(envelope.likeness)
                identity = alike[0] if len(alike) == 1 else identity
            grouped[identity].append(sight)
        return grouped

    def _check(self, places: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Flags | None]:
        """None for what is gone. Leaves out what the server will not say: that is no sign of a departure."""
        uids_in = defaultdict(list)
        for name, uid in places:
            uids_in[name].append(uid)
        checked: dict[tuple[str, int], Flags | None] = {}
        for name, uids in uids_in.items():
            try:
                self._server.open(name, self._store.folders.uidvalidity(name))
            except RefusedError:
                if name in ("INBOX", self.layout.junk):
                    raise
                continue
            haul = fetch(self._server, sorted(uids), "flags")
            for uid in set(uids) - haul.failed:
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

    def _report(self, found: Survey) -> None:
        """Of the folders that refuse, only those that the config can name matter to the owner."""
        named = (Role.INBOX, Role.UNSURE, Role.BLOCK, Role.TRAIN_SPAM, Role.TRAIN_HAM)
        refusals = [reason for name, reason in found.refusals.items() if self.layout.roles[name] in named]
        problem = " ".join([*self.layout.problems, *refusals]) or None
        if problem and problem != self._store.facts.get(Upkeep).folder_problem:
            self._log.warning("%s", problem)
        self._store.facts.update(Upkeep, folder_problem=problem)

    def _drop_unreadable_that_left(self) -> None:
        folders = self._store.folders
        checked = self._check((name, uid) for name, uids in folders.unreadable().items() for uid in uids)
        with self._store.transaction():
            for name, uid in [place for place, flags in checked.items() if flags is None]:
                folders.drop_places(name, [uid])


def _has_twin(seen: Iterable[Sight], received: float) -> bool:
    return any(one.received > received and one.place.is_new_mail for one in seen)
