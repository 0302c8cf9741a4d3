"""Look at the folders for arrivals and new flags. The cost follows what changed, not the mailbox's size."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from mailfilter.account.observe.arrivals import Change, Sight
from mailfilter.domain.places import Folder, Place, Role, Summary
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.imap.folders import Layout
from mailfilter.imap.server import Fetched, Server
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.facts import Upkeep
from mailfilter.store.state import Store

# The newest messages that are indexed when folders of a role are first seen.
SAMPLES = {
    Role.INBOX: 5000,
    Role.JUNK: 3000,
    Role.ARCHIVE: 3000,
    Role.ALL: 3000,
    Role.SENT: 2000,
    Role.UNSURE: 1000,
    Role.BLOCK: 5000,
    Role.TRAIN_SPAM: 5000,
    Role.TRAIN_HAM: 5000,
}
SMALLEST_SAMPLE = 50
BACKLOG_SLICE = 500  # of each folder in one look, so that new mail is not kept waiting
# Of more arrivals in a folder between two looks, only the newest are read.
ARRIVAL_LIMIT = 10_000
FILING_LIMIT = 1000  # in the folders that are not sorted and not Junk
WATCHED_MESSAGES = 2000  # of a folder have their flags read again, where the server cannot tell what changed
QUICK_FOLDERS = 10  # so few of the owner's own folders are looked at in every pass
HURRIED_SECONDS = 0.5  # for those folders, while new mail waits
_LEFT_FOR_ANYWHERE = (Role.JUNK, Role.UNSURE, Role.BLOCK)


@dataclass(slots=True)
class Survey:
    changes: dict[str, Change] = field(default_factory=dict)
    sights: list[Sight] = field(default_factory=list)
    reflagged: list[bytes] = field(default_factory=list)
    failed: dict[str, list[int]] = field(default_factory=dict)
    gone: dict[str, list[int]] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)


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

    def survey(self, layout: Layout, reach: Reach) -> Survey:
        """Junk comes first, so that a message rescued meanwhile is seen leaving it."""
        store, roles, found = self._store, layout.roles, Survey()
        own = [name for name, role in roles.items() if role is Role.OTHER]
        told = self._server.summaries() if len(own) > QUICK_FOLDERS else {}
        known, unknown = store.folders.all(), store.folders.unknown(reach.tries, reach.reads_backlog)
        essential = ("INBOX", layout.junk)
        # STATUS is cheaper for a server than opening a large folder, but a move is judged on the surer look.
        opened = essential if store.messages.unfinished() else ("INBOX",)

        def visit(name: str, is_thorough: bool) -> None:
            try:
                ask = self._server.open if name in opened else self._server.summary
                summary = told[name] if name in told and name not in opened else ask(name)
                folder, wanted = known.get(name), unknown.get(name, {})
                if folder is None or folder.summary.uidvalidity != summary.uidvalidity:
                    folder, backlog = self._index_afresh(layout, name, summary)
                    summary, wanted = folder.summary, backlog if reach.reads_backlog else {}
                self._look(folder, summary, wanted, found, is_thorough)
            except RefusedError as error:
                if name in essential:
                    raise
                found.refusals[name] = str(error)

        for name in sorted(roles.keys() - set(own), key=lambda name: (list(Role).index(roles[name]), name)):
            visit(name, reach.is_thorough)
        for name in self._due(own, known, told, found, reach) + [name for name in own if name in unknown]:
            self.pending[name] = self.pending.get(name, False) or reach.is_thorough

        seconds, started = math.inf if reach.seconds is None else reach.seconds, time.monotonic()
        if any(sight.place.is_new_mail for sight in found.sights):
            seconds = min(seconds, HURRIED_SECONDS)
        while self.pending and time.monotonic() - started < seconds:
            name = next(iter(self.pending))
            if roles.get(name) is Role.OTHER:
                visit(name, self.pending[name])
            del self.pending[name]
        if not self.pending:
            store.facts.update(Upkeep, has_baseline=True)
        return found

    def _due(
        self,
        own: list[str],
        known: Mapping[str, Folder],
        told: Mapping[str, Summary],
        found: Survey,
        reach: Reach,
    ) -> list[str]:
        """Those of the owner's own folders that need a look."""
        begins_round = reach.opens_pass and not self.pending
        may_be_anywhere = any(
            one.lost or one.skipped for one in found.changes.values() if one.after.role in _LEFT_FOR_ANYWHERE
        )
        all_are_due = reach.is_thorough or may_be_anywhere or (begins_round and len(own) <= QUICK_FOLDERS)

        def is_due(name: str) -> bool:
            if name not in known:
                return all_are_due or begins_round
            if name not in told:
                return all_are_due
            return told[name] != known[name].summary or (reach.is_thorough and not told[name].modseq)

        return list(filter(is_due, own))

    def _index_afresh(self, layout: Layout, name: str, summary: Summary) -> tuple[Folder, dict[int, bool]]:
        store, role = self._store, layout.roles[name]
        # A folder that appears later may have been made to hold a rescued message.
        sample = SAMPLES.get(role, FILING_LIMIT if store.facts.get(Upkeep).has_baseline else 0)
        if role in SAMPLES and name != layout.first(role):
            sample = max(SMALLEST_SAMPLE, sample // Counter(layout.roles.values())[role])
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
        self, folder: Folder, summary: Summary, unknown: Mapping[int, bool], found: Survey, is_thorough: bool
    ) -> None:
        server, name, now = self._server, folder.name, time.time()
        watched = (
            self._store.folders.watched(folder, WATCHED_MESSAGES)
            if is_thorough and not summary.modseq
            else {}
        )
        arrivals: list[int] = []
        reflagged: list[bytes] = []
        if summary != folder.summary or not summary.uidnext or unknown or watched:
            if server.open_folder != name:
                summary = server.open(name, folder.summary.uidvalidity)
            limit = ARRIVAL_LIMIT if folder.role in (Role.INBOX, Role.JUNK) else FILING_LIMIT
            arrivals = server.newest_uids(summary, folder.mark, limit)
            if watched or summary.modseq != folder.summary.modseq or folder.role is Role.BLOCK:
                reflagged = self._reflagged(folder, summary)
        backlog = sorted(uid for uid, is_backlog in unknown.items() if is_backlog)[-BACKLOG_SLICE:]
        uids = sorted({*arrivals, *backlog, *(uid for uid, is_backlog in unknown.items() if not is_backlog)})

        sights = []
        failed: list[int] = []
        gone: list[int] = []
        for at in range(0, len(uids), BACKLOG_SLICE):  # in slices, so that few headers are in memory at once
            haul = fetch(server, part := uids[at : at + BACKLOG_SLICE], "header")
            for uid in part:
                if uid in haul.found:
                    sights.append(_sight(folder, uid, haul.found[uid], unknown.get(uid, False), now))
                else:
                    (failed if uid in haul.failed else gone).append(uid)
        after = replace(folder, summary=summary, mark=max(arrivals, default=folder.mark), looked_at=now)
        found.changes[name] = Change(folder, after, len(arrivals))
        found.sights += sights
        found.reflagged += reflagged
        found.failed[name], found.gone[name] = failed, gone

    def _reflagged(self, folder: Folder, summary: Summary) -> list[bytes]:
        """The known messages of the open folder whose flags are not as we remember them."""
        folders, name = self._store.folders, folder.name
        if folder.role in (Role.SENT, Role.TRASH) or not (lowest := folders.lowest_uid(name)):
            return []
        # A block ends when its message leaves, which no flag tells.
        if 0 < folder.summary.modseq <= summary.modseq and folder.role is not Role.BLOCK:
            with suppress(RefusedError):
                changed = self._server.changed_flags(lowest, folder.mark, folder.summary.modseq)
                pairs = ((folders.known_at(name, uid), flags) for uid, flags in changed.items())
                return [known[0] for known, flags in pairs if known and known[1] != flags]
        watched = folders.watched(folder, WATCHED_MESSAGES)
        now_set = fetch(self._server, sorted(watched), "flags").found
        return [
            one for uid, (one, flags) in watched.items() if uid not in now_set or now_set[uid].flags != flags
        ]


def _sight(folder: Folder, uid: int, fetched: Fetched, is_backlog: bool, now: float) -> Sight:
    place = Place(folder.name, uid, folder.role, fetched.flags, fetched.size)
    received = now if fetched.received is None else min(fetched.received, now)
    return Sight(place, read_envelope(fetched.data or b""), received, fetched.saved, is_backlog)
