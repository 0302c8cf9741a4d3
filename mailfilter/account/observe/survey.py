"""Look at the folders for arrivals and new flags. The cost follows what changed, not the mailbox's size."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

from mailfilter.account.observe.arrivals import Change, Sight
from mailfilter.domain.places import LISTING, Folder, Place, Role, Summary
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import PAGE, Fetched, Server, fetch
from mailfilter.mail.envelope import answers_invitation, read_envelope
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import Store

# So many of the newest messages are indexed when the folders of a role are first seen.
SAMPLES = dict.fromkeys([Role.INBOX, *LISTING, Role.TRAIN_SPAM, Role.TRAIN_HAM], 5000)
SAMPLES |= {Role.JUNK: 3000, Role.ARCHIVE: 3000, Role.ALL: 3000, Role.SENT: 2000, Role.UNSURE: 1000}
SAMPLES |= {Role.LATER: 1000, Role.FILING: 1000}
SMALLEST_SAMPLE = 50
ARRIVAL_LIMIT = 10_000  # of more arrivals in the inbox or Junk between two looks, the newest are read
FILING_LIMIT = 1000  # the same for any other folder
SENT_TEXTS = 20  # of the newest in Sent are read whole in a look, to tell a calendar's answer from a letter
WATCHED_MESSAGES = 2000  # of a folder have their flags read again, where the server cannot tell what changed
QUICK_FOLDERS = 10  # so few of the owner's own folders are looked at in every pass
FOLDERS_A_TURN = 15  # of more, a thorough pass looks at so many, and the next pass at the next ones
ASKED_AT_ONCE = 10  # where each folder takes a command; more would keep new mail waiting on a slow server
HURRIED_SECONDS = 0.5  # for the owner's own folders, while new mail waits
_HOLD_SUSPECTS = (Role.JUNK, Role.UNSURE, *LISTING)
_URGENT_FLAGS = (Role.JUNK, Role.INBOX, Role.ALL)  # are read whenever they may have changed


@dataclass(slots=True)
class Survey:
    changes: dict[str, Change] = field(default_factory=dict)
    sights: list[Sight] = field(default_factory=list)
    reflagged: list[bytes] = field(default_factory=list)
    failed: dict[str, list[int]] = field(default_factory=dict)
    gone: dict[str, list[int]] = field(default_factory=dict)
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


class Surveyor:
    """The owner's own folders can be thousands, so those that a look has no time for wait for the next."""

    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self.pending: dict[str, bool] = {}  # folders, and whether the look at each is to be thorough
        # What STATUS said of a folder, and what opening it then showed. On some servers the two never agree.
        self._last_seen: dict[str, tuple[Summary, Summary]] = {}

    def survey(self, folder_map: FolderMap, reach: Reach) -> Survey:
        """Junk comes first, so that a message rescued meanwhile is seen leaving it."""
        server, store, roles, found = self._server, self._store, folder_map.roles, Survey()
        own = [name for name, role in roles.items() if role is Role.OTHER]
        listed = server.summaries() if len(own) > QUICK_FOLDERS else {}
        known, unknown = store.folders.all(), store.folders.unknown(reach.tries, reach.reads_backlog)
        essential = ("INBOX", folder_map.junk)
        # STATUS is cheaper for a server than opening a large folder, but a move is judged on the surer look.
        opened = essential if store.messages.unfinished() else ("INBOX",)

        def visit(name: str, is_thorough: bool) -> None:
            try:
                summary = server.open(name) if name in opened else listed.get(name) or server.summary(name)
                folder, wanted = known.get(name), unknown.get(name, {})
                if folder is None or folder.summary.uidvalidity != summary.uidvalidity:
                    folder, backlog = self._index_afresh(folder_map, name, summary)
                    summary, wanted = folder.summary, backlog if reach.reads_backlog else {}
                self._look(folder, summary, wanted, found, is_thorough)
            except RefusedError as error:
                if name in essential:
                    raise
                found.refusals[name] = str(error)

        for name in sorted(roles.keys() - set(own), key=lambda name: (list(Role).index(roles[name]), name)):
            visit(name, reach.is_thorough)

        self._queue(own, listed, unknown, found, reach)
        seconds, started = math.inf if reach.seconds is None else reach.seconds, time.monotonic()
        if any(sight.place.is_new_mail for sight in found.sights):
            seconds = min(seconds, HURRIED_SECONDS)
        asked = set(listed)
        while self.pending and time.monotonic() - started < seconds:
            name = next(iter(self.pending))
            if roles.get(name) is Role.OTHER:
                if name not in asked:
                    names = [one for one in islice(self.pending, ASKED_AT_ONCE) if one not in asked]
                    listed |= server.summaries_of([one for one in names if one != server.open_folder])
                    asked.update(names)
                visit(name, self.pending[name])
            del self.pending[name]
        if folder_map.junk and any(
            one.skipped for name, one in found.changes.items() if name != folder_map.junk
        ):
            # What came and went unseen may have reached Junk since, and must not pass for delivered there.
            found.sights = [sight for sight in found.sights if sight.place.folder != folder_map.junk]
            listed.pop(folder_map.junk, None)
            visit(folder_map.junk, reach.is_thorough)
        if not self.pending:
            store.memos.update(Upkeep, has_baseline=True)
        return found

    def _queue(
        self,
        own: Sequence[str],
        listed: Mapping[str, Summary],
        unread: Collection[str],
        found: Survey,
        reach: Reach,
    ) -> None:
        """Choose which of the owner's own folders to look at. In those `unread`, headers wait to be read."""
        known = self._store.folders.all()
        begins_round = reach.opens_pass and not self.pending
        in_turn = self._take_turn(own) if reach.is_thorough else set()
        all_are_due = self._has_loose_ends(found)
        for name in own:
            is_thorough = name in in_turn
            if name in known and name in listed:
                is_due = self._has_news(known[name], listed[name], found, is_thorough)
            else:
                is_routine = begins_round and len(own) <= QUICK_FOLDERS
                is_new = name not in known and (begins_round or reach.is_thorough)
                is_due = all_are_due or is_thorough or is_routine or is_new
            if is_due or name in unread:
                self.pending[name] = self.pending.get(name, False) or is_thorough

    def _take_turn(self, own: Sequence[str]) -> set[str]:
        """The owner's own folders that get a thorough look this time. Each costs up to six commands."""
        if len(own) <= FOLDERS_A_TURN:
            return set(own)
        first = self._store.memos.get(Upkeep).next_turn % len(own)
        self._store.memos.update(Upkeep, next_turn=first + FOLDERS_A_TURN)
        return set(islice(cycle(sorted(own)), first, first + FOLDERS_A_TURN))

    def _has_loose_ends(self, found: Survey) -> bool:
        """Whether mail seems to have gone to one of the owner's own folders, or come from one to Junk."""
        changes = found.changes.values()
        if any(one.lost or one.skipped for one in changes if one.after.role in _HOLD_SUSPECTS):
            return True  # a rescue must not be missed, whatever else has arrived
        moved = [sight for sight in found.sights if not sight.is_backlog and sight.place.role is not Role.ALL]
        known = self._store.messages.records(sight.envelope.identity for sight in moved)
        departures = sum(one.lost + one.skipped for one in changes if one.after.role is not Role.TRASH)
        if departures > sum(sight.envelope.identity in known for sight in moved):
            return True
        new_in_junk = [
            one for one in moved if one.place.role is Role.JUNK and one.envelope.identity not in known
        ]
        last_looks = {name: math.floor(change.before.looked_at) for name, change in found.changes.items()}
        return any(sight.received < last_looks[sight.place.folder] for sight in new_in_junk)

    def _has_news(self, folder: Folder, summary: Summary, found: Survey, is_thorough: bool) -> bool:
        """Whether to open it. Without a modseq of its own, flags are read only in thorough looks."""
        name, known = folder.name, folder.summary
        is_same = summary == known or self._last_seen.get(name) == (summary, known)
        is_shared = found.modseqs == {summary.modseq} and folder.role not in _URGENT_FLAGS
        if not summary.modseq or (is_shared and not is_same):
            if is_thorough and self._store.folders.watched(folder, WATCHED_MESSAGES):
                return True
            is_same |= self._server.open_folder != name and replace(summary, modseq=known.modseq) == known
        return not is_same or not summary.uidnext

    def _index_afresh(
        self, folder_map: FolderMap, name: str, summary: Summary
    ) -> tuple[Folder, dict[int, bool]]:
        store, role = self._store, folder_map.roles[name]
        # A folder that appears later may have been made to hold a rescued message.
        sample = SAMPLES.get(role, FILING_LIMIT if store.memos.get(Upkeep).has_baseline else 0)
        if role in SAMPLES and name != folder_map.first(role) and role is not Role.FILING:
            sample = max(SMALLEST_SAMPLE, sample // list(folder_map.roles.values()).count(role))
        uids = []
        if (sample and summary.count) or not summary.uidnext:
            summary = self._server.open(name)
            uids = self._server.newest_uids(summary, 0, sample or 1)
        folder = Folder(name, role, summary, max(uids, default=max(0, summary.uidnext - 1)), time.time())
        backlog = dict.fromkeys(uids if sample else (), True)
        with store.transaction():
            store.folders.drop_uids(name)
            store.folders.save(folder)
            store.folders.add_unknown(name, backlog, is_backlog=True)
        return folder, backlog

    def _look(
        self, folder: Folder, reported: Summary, unknown: Mapping[int, bool], found: Survey, is_thorough: bool
    ) -> None:
        """`unknown` has the UIDs whose header is yet to be read, and whether each is backlog."""
        server, name, summary, now = self._server, folder.name, folder.summary, time.time()
        arrivals, reflagged = [], []
        if unknown or self._has_news(folder, reported, found, is_thorough):
            summary = reported if server.open_folder == name else server.open(name, summary.uidvalidity)
            self._last_seen[name] = reported, summary
            limit = ARRIVAL_LIMIT if folder.role in (Role.INBOX, Role.JUNK) else FILING_LIMIT
            arrivals = server.newest_uids(summary, folder.mark, limit)
            may_differ = summary.modseq != folder.summary.modseq if summary.modseq else is_thorough
            if may_differ or folder.role in LISTING:
                reflagged = self._reflagged(folder, summary)
        backlog = sorted(uid for uid in unknown if unknown[uid])[-PAGE:]  # more would keep new mail waiting
        uids = sorted({*arrivals, *backlog, *(uid for uid in unknown if not unknown[uid])})

        sights, failed = {}, set()
        for at in range(0, len(uids), PAGE):  # so that few headers are in memory at once
            haul = fetch(server, uids[at : at + PAGE], "header")
            failed |= haul.failed
            for uid, one in sorted(haul.found.items()):
                sights[uid] = _sight(folder, uid, one, unknown.get(uid, False), now)
        if folder.role is Role.SENT:
            for uid, one in fetch(server, list(sights)[-SENT_TEXTS:], "body").found.items():
                if answers_invitation(one.data or b""):
                    automatic = replace(sights[uid].envelope, is_automatic=True)
                    sights[uid] = replace(sights[uid], envelope=automatic)
        after = replace(folder, summary=summary, mark=max(arrivals, default=folder.mark), looked_at=now)
        found.changes[name] = Change(folder, after, len({*arrivals} & {*sights, *failed}))
        found.sights += sights.values()
        found.reflagged += reflagged
        found.failed[name], found.gone[name] = sorted(failed), sorted({*uids} - sights.keys() - failed)
        if folder.role in _URGENT_FLAGS:
            found.modseqs.add(summary.modseq)

    def _reflagged(self, folder: Folder, summary: Summary) -> list[bytes]:
        """The known messages of the open folder whose flags are not as we remember them."""
        folders, name = self._store.folders, folder.name
        if folder.role in (Role.SENT, Role.TRASH) or not (lowest := folders.lowest_uid(name)):
            return []
        # A block or an allowance ends when its message leaves, which no flag tells.
        if 0 < folder.summary.modseq <= summary.modseq and folder.role not in LISTING:
            with suppress(RefusedError):
                changed = self._server.changed_flags(lowest, folder.mark, folder.summary.modseq)
                pairs = ((folders.known_at(name, uid), flags) for uid, flags in changed.items())
                return [known[0] for known, flags in pairs if known and known[1] != flags]
        watched = folders.watched(folder, WATCHED_MESSAGES)
        current = {uid: one.flags for uid, one in fetch(self._server, sorted(watched), "flags").found.items()}
        return [identity for uid, (identity, flags) in watched.items() if current.get(uid) != flags]


def _sight(folder: Folder, uid: int, fetched: Fetched, is_backlog: bool, now: float) -> Sight:
    place = Place(folder.name, uid, folder.role, fetched.flags, fetched.size)
    received = now if fetched.received is None else min(fetched.received, now)
    return Sight(place, read_envelope(fetched.data or b""), received, fetched.saved, is_backlog)
