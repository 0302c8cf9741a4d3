"""Fetch and read the bodies of messages, a few megabytes at a time and within a day's allowance."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import starmap
from logging import Logger
from typing import NamedTuple

from mailfilter.clues.tokens import Studied, study
from mailfilter.clues.world.source import Acquaintance, name_key
from mailfilter.domain.durations import DAY
from mailfilter.domain.lesson import Features
from mailfilter.domain.places import JUNKED, Flags, Folder, Place, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.server import Haul, Server, fetch
from mailfilter.mail.domains import domain_of
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.headers import split_message
from mailfilter.mail.limits import READ_LIMIT
from mailfilter.mail.warnings import host_warns
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.parallel import CORES, by_workers
from mailfilter.store.memos import Traffic
from mailfilter.store.state import Store

BATCH_BYTES = 2 * 1024 * 1024
BATCH_MESSAGES = 200
# Old mail is read only while a day's downloads are under this. Gmail allows 2,500 MB.
DAILY_BYTES = 140_000_000
UNCOUNTED_BYTES = 100_000  # less is not worth a write to the disk


# With so many, a second process reads while this one fetches and judges. For 2,000 that saves 24% of a run.
HELPED_MESSAGES = 800
_one_helper = threading.Lock()  # for all accounts together


class Read(NamedTuple):
    identity: bytes
    flags: Flags
    raw: bytes
    envelope: Envelope
    features: Features

    @property
    def is_called_dangerous(self) -> bool:
        """The host warns of it, or may do so past what we fetched."""
        fields, _, body = split_message(self.raw)
        is_cut = len(self.raw) >= READ_LIMIT and not body
        return Flags.PHISHING in self.flags or host_warns(fields) or is_cut


class Reader:
    def __init__(self, server: Server, store: Store, user: str, log: Logger) -> None:
        self._server, self._store, self._user, self._log = server, store, user, log

    def allowance(self) -> int:
        """Add the connection's traffic to the day's count, and return how many bytes are left."""
        server, traffic, now = self._server, self._store.memos.get(Traffic), time.time()
        since, size = (traffic.since, traffic.size) if 0 <= now - traffic.since < DAY else (now, 0)
        size += server.bytes_received
        if server.bytes_received > UNCOUNTED_BYTES:
            self._store.memos.put(Traffic(since, size))
            server.bytes_received = 0
        return DAILY_BYTES - size

    def read(self, identities: Iterable[bytes], tries: int, *, is_past: bool = False) -> Iterator[list[Read]]:
        """Yield batches. What cannot be read is counted, and stays where it is."""
        wanted: dict[str, list[tuple[Place, bytes]]] = defaultdict(list)
        for identity in identities:
            if places := [place for place in self._store.folders.places(identity, tries) if place.is_live]:
                wanted[places[0].folder].append((places[0], identity))
        if not wanted:
            return
        work = partial(study, acquaintance=acquaintance_of(self._store, self._user, is_past=is_past))
        batches = [(name, batch) for name, places in wanted.items() for batch in _batches(places)]
        hauls: deque[Haul] = deque()

        def download(name: str, batch: dict[int, bytes]) -> list[bytes]:
            hauls.append(self._fetch(name, batch))
            return [one.data or b"" for one in hauls[-1].found.values()]

        is_much = sum(map(len, wanted.values())) >= HELPED_MESSAGES
        is_helped = is_much and CORES > 1 and _one_helper.acquire(blocking=False)
        try:
            for outcomes, batch in zip(
                by_workers(work, starmap(download, batches), is_helped), batches, strict=True
            ):
                yield self._account_for(*batch, hauls.popleft(), outcomes)
        finally:
            if is_helped:
                _one_helper.release()

    def _fetch(self, name: str, batch: dict[int, bytes]) -> Haul:
        try:
            if self._server.open_folder != name:
                self._server.open(name, self._store.folders.uidvalidity(name))
        except RefusedError:
            return Haul(failed=set(batch))
        return fetch(self._server, list(batch), "body")

    def _account_for(
        self, name: str, batch: dict[int, bytes], haul: Haul, outcomes: list[Studied | str]
    ) -> list[Read]:
        folders, read = self._store.folders, []
        for (uid, fetched), outcome in zip(haul.found.items(), outcomes, strict=True):
            if isinstance(outcome, str):
                self._log.error("reading UID %d in %s raised %s", uid, name, outcome)
                haul.failed.add(uid)
            else:
                read.append(Read(batch[uid], fetched.flags, fetched.data or b"", *outcome))
        if haul.failed:
            self._log.warning("UID %s in %s cannot be read, and stays there", sorted(haul.failed), name)
        with self._store.transaction():
            folders.clear_failures(name, haul.found.keys() - haul.failed)
            folders.count_failures(name, haul.failed)
            folders.drop_places(name, batch.keys() - haul.found.keys() - haul.failed)
        return read

    def sample(self, name: str, count: int, but: Iterable[bytes]) -> list[tuple[Features, Flags]]:
        """A folder's newest messages, known to us or not."""
        server, folders = self._server, self._store.folders
        skipped = {place.uid for one in but for place in folders.places(one) if place.folder == name}
        try:
            uids = server.newest_uids(server.open(name, folders.uidvalidity(name)), 0, count + len(skipped))
        except RefusedError:
            return []
        found = fetch(server, [uid for uid in uids if uid not in skipped][-count:], "body").found.values()
        acquaintance = acquaintance_of(self._store, self._user, is_past=True)
        pairs = zip(study([one.data or b"" for one in found], acquaintance), found, strict=True)
        return [(it[1], one.flags) for it, one in pairs if not isinstance(it, str) and it[0].delivered]

    def is_deleted(self, identity: bytes) -> bool:
        """A look notices only arrivals, so a message that was expunged still has its places on record."""
        for place in self._store.folders.places(identity):
            if place.role is not Role.TRASH:
                try:
                    self._server.open(place.folder, self._store.folders.uidvalidity(place.folder))
                    found = fetch(self._server, [place.uid], "flags").found.values()
                except RefusedError:
                    return False
                if any(Flags.DELETED not in one.flags for one in found):
                    return False
        return True

    def has_mail_just_left(self) -> bool:
        """Whether any folder but Junk has lost mail since our last look at it, which may be long ago."""
        server = self._server
        listed = server.summaries()

        def has_lost(folder: Folder) -> bool:
            then, told = folder.summary, listed.get(folder.name) or server.summary(folder.name)
            if (told.uidnext, told.count) == (then.uidnext, then.count):
                return False
            now = server.open(folder.name)
            if now.count - then.count < now.uidnext - then.uidnext:
                return True
            # Some clients leave the original behind, marked for deletion.
            uids = server.newest_uids(now, folder.mark, BATCH_MESSAGES)
            return any(Flags.DELETED in one.flags for one in fetch(server, uids, "flags").found.values())

        for folder in self._store.folders.all().values():
            with suppress(RefusedError):
                if folder.role not in JUNKED and has_lost(folder):
                    return True
        return False


def _batches(places: list[tuple[Place, bytes]]) -> Iterator[dict[int, bytes]]:
    batch: dict[int, bytes] = {}
    size = 0
    for place, identity in sorted(places, key=lambda pair: pair[0].uid):
        batch[place.uid] = identity
        size += min(place.size or READ_LIMIT, READ_LIMIT)
        if size >= BATCH_BYTES or len(batch) >= BATCH_MESSAGES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def acquaintance_of(store: Store, user: str, *, is_past: bool = False) -> Acquaintance:
    """For past mail the good senders' names are left out, since they would give its label away."""
    domains = defaultdict(set)
    for name, address in () if is_past else store.senders.good_names(REGULAR_MESSAGES):
        domains[name_key(name)].add(domain_of(address))
    own = {address for address in (user.lower(), *store.sent.own_addresses()) if "@" in address}
    return Acquaintance(frozenset(own), {key: frozenset(ones) for key, ones in domains.items() if key})
