"""Look at the folders for arrivals and new flags. The cost follows what changed, not the mailbox's size."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from mailfilter.account.observe.arrivals import Change, Sight
from mailfilter.account.observe.own_folders import has_loose_ends, take_turn
from mailfilter.account.observe.reflagging import WATCHED_MESSAGES, find_reflagged
from mailfilter.domain.places import LISTING, Folder, Place, Role, Summary
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import PAGE, Fetched, Server, fetch
from mailfilter.mail.envelope import answers_invitation, read_envelope
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import Store

# So many of the newest messages are indexed when the folders of a role are first seen.
SAMPLES = {
    Role.INBOX: 5000,
    Role.BLOCK: 5000,
    Role.ALLOW: 5000,
    Role.TRAIN_SPAM: 5000,
    Role.TRAIN_HAM: 5000,
    Role.JUNK: 3000,
    Role.ARCHIVE: 3000,
    Role.ALL: 3000,
    Role.SENT: 2000,
    Role.UNSURE: 1000,
    Role.LATER: 1000,
    Role.FILING: 1000,
}
SMALLEST_SAMPLE = 50
ARRIVAL_LIMIT = 10_000  # of more arrivals in the inbox or Junk between two looks, the newest are read
FILING_LIMIT = 1000  # the same for any other folder
SENT_TEXTS = 20  # of the newest in Sent are read whole in a look, to tell a calendar's answer from a letter
QUICK_FOLDERS = 10  # so few of the owner's own folders are looked at in every pass
ASKED_AT_ONCE = 10  # where each folder takes a command; more would keep new mail waiting on a slow server
HURRIED_SECONDS = 0.5  # for the owner's own folders, while new mail waits
_URGENT_FLAGS = (Role.JUNK, Role.INBOX, Role.ALL)  # are read whenever they may have changed


@dataclass(slots=True)
class Survey:
    """What one look at the folders has found. Each mapping is by the folder's name."""

    changes: dict[str, Change] = field(default_factory=dict)
    sights: list[Sight] = field(default_factory=list)
    reflagged: list[bytes] = field(default_factory=list)  # the known messages whose flags have changed
    failed: dict[str, list[int]] = field(default_factory=dict)  # UIDs whose header could not be read
    gone: dict[str, list[int]] = field(default_factory=dict)  # UIDs that were gone when we asked for them
    refusals: dict[str, str] = field(default_factory=dict)
    modseqs: set[int] = field(default_factory=set)  # of the folders whose flags are urgent


@dataclass(frozen=True, slots=True)
class Reach:
    """How far one look goes. By default, just far enough to see how our moves went."""

    tries: int = 1  # what has failed less often is tried again
    reads_backlog: bool = False
    is_thorough: bool = False
    opens_pass: bool = False
    seconds: float | None = 0  # for the owner's own folders


@dataclass(slots=True)
class _Tour:
    """What the visits to the folders of one survey share."""

    folder_map: FolderMap
    reach: Reach
    listed: dict[str, Summary]  # what the server has told of many folders at once
    known: Mapping[str, Folder]  # as at the last look
    unknown: Mapping[str, Mapping[int, bool]]  # UIDs whose header is yet to be read; True for backlog
    to_open: Collection[str | None]  # of any other folder, the server is first asked for a summary
    survey: Survey = field(default_factory=Survey)


class Surveyor:
    """The owner's own folders can be thousands, so those that a look has no time for wait for the next."""

    def __init__(self, server: Server, store: Store) -> None:
        self._server = server
        self._store = store
        self.pending: dict[str, bool] = {}  # folders, and whether the look at each is to be thorough
        # What STATUS said of a folder, and what opening it then showed. On some servers the two never agree.
        self._last_seen: dict[str, tuple[Summary, Summary]] = {}

    def survey(self, folder_map: FolderMap, reach: Reach) -> Survey:
        """Junk comes first, so that a message rescued meanwhile is seen leaving it."""
        roles = folder_map.roles
        own = [name for name, role in roles.items() if role is Role.OTHER]
        special = [name for name, role in roles.items() if role is not Role.OTHER]
        special.sort(key=lambda name: (list(Role).index(roles[name]), name))

        tour = self._begin_tour(folder_map, reach, own)
        for name in special:
            self._visit(tour, name, is_thorough=reach.is_thorough)
        self._queue(tour, own)
        self._visit_pending(tour)
        self._revisit_junk(tour)
        if not self.pending:
            self._store.memos.update(Upkeep, has_baseline=True)
        return tour.survey

    def _begin_tour(self, folder_map: FolderMap, reach: Reach, own: Sequence[str]) -> _Tour:
        listed = self._server.summaries() if len(own) > QUICK_FOLDERS else {}
        known = self._store.folders.all()
        unknown = self._store.folders.unknown(reach.tries, reach.reads_backlog)
        # STATUS is cheaper for a server than opening a large folder, but a move is judged on the surer look.
        to_open = ("INBOX", folder_map.junk) if self._store.messages.unfinished() else ("INBOX",)
        return _Tour(folder_map, reach, listed=listed, known=known, unknown=unknown, to_open=to_open)

    def _visit(self, tour: _Tour, name: str, *, is_thorough: bool) -> None:
        """Add one folder to the survey. A refusal is only noted, unless it is for the inbox or Junk."""
        try:
            if name in tour.to_open:
                summary = self._server.open(name)
            else:
                summary = tour.listed.get(name) or self._server.summary(name)
            folder = tour.known.get(name)
            unknown = tour.unknown.get(name, {})
            if folder is None or folder.summary.uidvalidity != summary.uidvalidity:
                folder, backlog = self._index_afresh(tour.folder_map, name, summary)
                summary = folder.summary
                unknown = backlog if tour.reach.reads_backlog else {}
            self._look(folder, summary, unknown, tour.survey, is_thorough)
        except RefusedError as error:
            if name in ("INBOX", tour.folder_map.junk):
                raise
            tour.survey.refusals[name] = str(error)

    def _visit_pending(self, tour: _Tour) -> None:
        """Visit the owner's own folders that are queued, for as long as this look has time."""
        seconds = math.inf if tour.reach.seconds is None else tour.reach.seconds
        started = time.monotonic()
        if any(sight.place.is_new_mail for sight in tour.survey.sights):
            seconds = min(seconds, HURRIED_SECONDS)
        asked = set(tour.listed)
        for name in list(self.pending):
            if time.monotonic() - started >= seconds:
                break
            if tour.folder_map.roles.get(name) is Role.OTHER:
                if name not in asked:
                    self._ask_ahead(tour, asked)
                self._visit(tour, name, is_thorough=self.pending[name])
            del self.pending[name]

    def _ask_ahead(self, tour: _Tour, asked: set[str]) -> None:
        """Get the summaries of the next few pending folders in one round trip, and add them to `asked`."""
        upcoming = [name for name in islice(self.pending, ASKED_AT_ONCE) if name not in asked]
        closed = [name for name in upcoming if name != self._server.open_folder]
        tour.listed.update(self._server.summaries_of(closed))
        asked.update(upcoming)

    def _revisit_junk(self, tour: _Tour) -> None:
        """What came and went unseen may have reached Junk since, and must not pass for delivered there."""
        junk = tour.folder_map.junk
        survey = tour.survey
        others_had_visitors = any(change.skipped for name, change in survey.changes.items() if name != junk)
        if junk and others_had_visitors:
            survey.sights = [sight for sight in survey.sights if sight.place.folder != junk]
            tour.listed.pop(junk, None)
            self._visit(tour, junk, is_thorough=tour.reach.is_thorough)

    def _queue(self, tour: _Tour, own: Sequence[str]) -> None:
        """Choose which of the owner's own folders to look at."""
        if not own:
            return
        reach = tour.reach
        known = tour.known
        begins_round = reach.opens_pass and not self.pending
        in_turn = take_turn(self._store, own) if reach.is_thorough else set()
        all_are_due = has_loose_ends(self._store, tour.survey.changes, tour.survey.sights)
        for name in own:
            is_thorough = name in in_turn
            if name in known and name in tour.listed:
                is_due = self._has_news(known[name], tour.listed[name], tour.survey, is_thorough)
            else:
                is_routine = begins_round and len(own) <= QUICK_FOLDERS
                is_new = name not in known and (begins_round or reach.is_thorough)
                is_due = all_are_due or is_thorough or is_routine or is_new
            has_unread_headers = name in tour.unknown
            if is_due or has_unread_headers:
                self.pending[name] = self.pending.get(name, False) or is_thorough

    def _has_news(self, folder: Folder, summary: Summary, survey: Survey, is_thorough: bool) -> bool:
        """Whether to open it. Without a modseq of its own, flags are read only in thorough looks."""
        known = folder.summary
        is_same = summary == known or self._last_seen.get(folder.name) == (summary, known)
        shares_modseq = survey.modseqs == {summary.modseq} and folder.role not in _URGENT_FLAGS
        if not summary.modseq or (shares_modseq and not is_same):
            if is_thorough and self._store.folders.watched(folder, WATCHED_MESSAGES):
                return True
            is_same_but_for_modseq = replace(summary, modseq=known.modseq) == known
            if is_same_but_for_modseq and self._server.open_folder != folder.name:
                is_same = True
        return not is_same or not summary.uidnext

    def _index_afresh(
        self, folder_map: FolderMap, name: str, summary: Summary
    ) -> tuple[Folder, dict[int, bool]]:
        """Start over with a folder that is new or renumbered. Return it, and the UIDs of its backlog."""
        store = self._store
        sample_size = self._sample_size(folder_map, name)
        uids = []
        if (sample_size and summary.count) or not summary.uidnext:
            summary = self._server.open(name)
            uids = self._server.newest_uids(summary, 0, sample_size or 1)
        mark = max(uids) if uids else max(0, summary.uidnext - 1)
        folder = Folder(name, folder_map.roles[name], summary, mark, looked_at=time.time())
        backlog = dict.fromkeys(uids, True) if sample_size else {}
        with store.transaction():
            store.folders.drop_uids(name)
            store.folders.save(folder)
            store.folders.add_unknown(name, backlog, is_backlog=True)
        return folder, backlog

    def _sample_size(self, folder_map: FolderMap, name: str) -> int:
        """How many of its newest messages are indexed when a folder is first seen."""
        role = folder_map.roles[name]
        if role not in SAMPLES:
            # A folder that appears later may have been made to hold a rescued message.
            return FILING_LIMIT if self._store.memos.get(Upkeep).has_baseline else 0
        if name == folder_map.first(role) or role is Role.FILING:
            return SAMPLES[role]
        folder_count = list(folder_map.roles.values()).count(role)
        return max(SMALLEST_SAMPLE, SAMPLES[role] // folder_count)

    def _look(
        self,
        folder: Folder,
        reported: Summary,
        unknown: Mapping[int, bool],
        survey: Survey,
        is_thorough: bool,
    ) -> None:
        """`unknown` has the UIDs whose header is yet to be read, and whether each is backlog."""
        name = folder.name
        now = time.time()
        summary = folder.summary
        arrivals = []
        reflagged = []
        if unknown or self._has_news(folder, reported, survey, is_thorough):
            summary = self._open(folder, reported)
            limit = ARRIVAL_LIMIT if folder.role in (Role.INBOX, Role.JUNK) else FILING_LIMIT
            arrivals = self._server.newest_uids(summary, folder.mark, limit)
            flags_may_differ = summary.modseq != folder.summary.modseq if summary.modseq else is_thorough
            if flags_may_differ or folder.role in LISTING:
                reflagged = find_reflagged(self._server, self._store, folder, summary)

        uids = _uids_to_read(arrivals, unknown)
        sights, failed = self._read_headers(folder, uids, unknown, now)
        if folder.role is Role.SENT:
            self._mark_calendar_answers(sights)

        present = sights.keys() | failed
        after = replace(folder, summary=summary, mark=max(arrivals, default=folder.mark), looked_at=now)
        survey.changes[name] = Change(folder, after, arrivals=len(present.intersection(arrivals)))
        survey.sights.extend(sights.values())
        survey.reflagged.extend(reflagged)
        survey.failed[name] = sorted(failed)
        survey.gone[name] = sorted(set(uids) - present)
        if folder.role in _URGENT_FLAGS:
            survey.modseqs.add(summary.modseq)

    def _open(self, folder: Folder, reported: Summary) -> Summary:
        """Open it unless it is open, and remember how its summary compares with the one reported."""
        if self._server.open_folder == folder.name:
            summary = reported
        else:
            summary = self._server.open(folder.name, folder.summary.uidvalidity)
        self._last_seen[folder.name] = (reported, summary)
        return summary

    def _read_headers(
        self, folder: Folder, uids: list[int], unknown: Mapping[int, bool], now: float
    ) -> tuple[dict[int, Sight], set[int]]:
        """Return the sights by UID, and the UIDs that could not be read."""
        sights = {}
        failed: set[int] = set()
        for start in range(0, len(uids), PAGE):  # so that few headers are in memory at once
            haul = fetch(self._server, uids[start : start + PAGE], "header")
            failed |= haul.failed
            for uid, fetched in sorted(haul.found.items()):
                sights[uid] = _sight(folder, uid, fetched, is_backlog=unknown.get(uid, False), now=now)
        return sights, failed

    def _mark_calendar_answers(self, sent: dict[int, Sight]) -> None:
        """Only the body tells the answer to an invitation from a letter that the owner wrote."""
        newest = list(sent)[-SENT_TEXTS:]
        bodies = fetch(self._server, newest, "body").found
        for uid, fetched in bodies.items():
            if answers_invitation(fetched.data or b""):
                automatic = replace(sent[uid].envelope, is_automatic=True)
                sent[uid] = replace(sent[uid], envelope=automatic)


def _uids_to_read(arrivals: Sequence[int], unknown: Mapping[int, bool]) -> list[int]:
    """All but the older backlog, which would keep new mail waiting."""
    backlog = sorted(uid for uid, is_backlog in unknown.items() if is_backlog)
    retries = [uid for uid, is_backlog in unknown.items() if not is_backlog]
    return sorted({*arrivals, *backlog[-PAGE:], *retries})


def _sight(folder: Folder, uid: int, fetched: Fetched, is_backlog: bool, now: float) -> Sight:
    place = Place(folder.name, uid, folder.role, fetched.flags, fetched.size)
    received = now if fetched.received is None else min(fetched.received, now)
    return Sight(place, read_envelope(fetched.data or b""), received, fetched.saved, is_backlog)
