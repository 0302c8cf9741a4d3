"""Fetch and read the bodies of messages, a few megabytes at a time and within a day's allowance."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from logging import Logger
from typing import NamedTuple

from mailfilter.clues.tokens import Studied, study
from mailfilter.clues.world.source import Acquaintance, name_key
from mailfilter.domain.durations import DAY
from mailfilter.domain.lesson import Features
from mailfilter.domain.places import JUNKED, Flags, Folder, Place, Role, Summary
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


class _Batch(NamedTuple):
    """Messages that are fetched together."""

    folder: str
    identities: dict[int, bytes]  # by UID


class Read(NamedTuple):
    """A message whose body has been fetched and studied."""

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
    """Gets from the server what a look does not tell. It changes nothing there."""

    def __init__(self, server: Server, store: Store, user: str, log: Logger) -> None:
        self._server = server
        self._store = store
        self._user = user
        self._log = log

    def allowance(self) -> int:
        """Add the connection's traffic to the day's count, and return how many bytes are left."""
        server = self._server
        traffic = self._store.memos.get(Traffic)
        now = time.time()
        is_same_day = 0 <= now - traffic.since < DAY
        if not is_same_day:
            traffic = Traffic(since=now, size=0)
        size = traffic.size + server.bytes_received
        if server.bytes_received > UNCOUNTED_BYTES:
            self._store.memos.put(Traffic(traffic.since, size))
            server.bytes_received = 0
        return DAILY_BYTES - size

    def read(self, identities: Iterable[bytes], tries: int, *, is_past: bool = False) -> Iterator[list[Read]]:
        """Yield batches. What cannot be read is counted, and stays where it is."""
        wanted = self._readable_copies(identities, tries)
        if not wanted:
            return
        work = partial(study, acquaintance=acquaintance_of(self._store, self._user, is_past=is_past))
        batches: list[_Batch] = []
        for name, copies in wanted.items():
            batches.extend(_batches(name, copies))
        hauls: deque[Haul] = deque()  # the downloads run ahead of the outcomes while a helper studies them
        downloads = self._download(batches, hauls)

        message_count = sum(len(copies) for copies in wanted.values())
        is_helped = message_count >= HELPED_MESSAGES and CORES > 1 and _one_helper.acquire(blocking=False)
        workers = 1 if is_helped else 0
        try:
            for outcomes, batch in zip(by_workers(work, downloads, workers), batches, strict=True):
                yield self._account_for(batch, hauls.popleft(), outcomes)
        finally:
            if is_helped:
                _one_helper.release()

    def _readable_copies(
        self, identities: Iterable[bytes], tries: int
    ) -> dict[str, list[tuple[Place, bytes]]]:
        """One copy of each message that has not failed too often, with its identity, by folder."""
        copies = defaultdict(list)
        for identity in identities:
            places = [place for place in self._store.folders.places(identity, tries) if place.is_live]
            if places:
                first = places[0]
                copies[first.folder].append((first, identity))
        return copies

    def _download(self, batches: Iterable[_Batch], hauls: deque[Haul]) -> Iterator[list[bytes]]:
        """Yield the raw messages of each batch when they are asked for, and add its haul to `hauls`."""
        for batch in batches:
            hauls.append(self._fetch(batch))
            yield _raw_messages(hauls[-1])

    def _fetch(self, batch: _Batch) -> Haul:
        try:
            if self._server.open_folder != batch.folder:
                self._open(batch.folder)
        except RefusedError:
            return Haul(failed=set(batch.identities))
        return fetch(self._server, list(batch.identities), "body")

    def _open(self, name: str) -> Summary:
        return self._server.open(name, self._store.folders.uidvalidity(name))

    def _account_for(self, batch: _Batch, haul: Haul, outcomes: list[Studied | str]) -> list[Read]:
        """Return what was read, and record what failed or is gone. An outcome that is text is an error."""
        name = batch.folder
        read = []
        for (uid, fetched), outcome in zip(haul.found.items(), outcomes, strict=True):
            if isinstance(outcome, str):
                self._log.error("reading UID %d in %s raised %s", uid, name, outcome)
                haul.failed.add(uid)
            else:
                envelope, features = outcome
                read.append(
                    Read(batch.identities[uid], fetched.flags, fetched.data or b"", envelope, features)
                )
        if haul.failed:
            self._log.warning("UID %s in %s cannot be read, and stays there", sorted(haul.failed), name)
        succeeded = haul.found.keys() - haul.failed
        gone = batch.identities.keys() - haul.found.keys() - haul.failed
        with self._store.transaction():
            self._store.folders.clear_failures(name, succeeded)
            self._store.folders.count_failures(name, haul.failed)
            self._store.folders.drop_places(name, gone)
        return read

    def sample(self, name: str, count: int, but: Iterable[bytes]) -> list[tuple[Features, Flags]]:
        """A folder's newest messages, known to us or not. Drafts and the like are left out."""
        skipped = set()
        for identity in but:
            for place in self._store.folders.places(identity):
                if place.folder == name:
                    skipped.add(place.uid)
        try:
            summary = self._open(name)
            newest = self._server.newest_uids(summary, 0, count + len(skipped))
        except RefusedError:
            return []
        others = [uid for uid in newest if uid not in skipped]
        haul = fetch(self._server, others[-count:], "body")
        acquaintance = acquaintance_of(self._store, self._user, is_past=True)
        outcomes = study(_raw_messages(haul), acquaintance)
        sample = []
        for outcome, fetched in zip(outcomes, haul.found.values(), strict=True):
            if isinstance(outcome, str):
                continue
            envelope, features = outcome
            if envelope.delivered:
                sample.append((features, fetched.flags))
        return sample

    def is_deleted(self, identity: bytes) -> bool:
        """A look notices only arrivals, so a message that was expunged still has its places on record."""
        for place in self._store.folders.places(identity):
            if place.role is Role.TRASH:
                continue
            try:
                self._open(place.folder)
                haul = fetch(self._server, [place.uid], "flags")
            except RefusedError:
                return False
            if any(Flags.DELETED not in fetched.flags for fetched in haul.found.values()):
                return False
        return True

    def has_mail_just_left(self) -> bool:
        """Whether any folder but Junk has lost mail since our last look at it, which may be long ago."""
        listed = self._server.summaries()
        for folder in self._store.folders.all().values():
            with suppress(RefusedError):
                if folder.role not in JUNKED and self._has_lost_mail(folder, listed):
                    return True
        return False

    def _has_lost_mail(self, folder: Folder, listed: Mapping[str, Summary]) -> bool:
        server = self._server
        before = folder.summary
        reported = listed.get(folder.name) or server.summary(folder.name)
        if reported.uidnext == before.uidnext and reported.count == before.count:
            return False
        current = server.open(folder.name)
        growth = current.count - before.count
        arrivals = current.uidnext - before.uidnext
        if growth < arrivals:
            return True
        # Some clients leave the original behind, marked for deletion.
        uids = server.newest_uids(current, folder.mark, BATCH_MESSAGES)
        haul = fetch(server, uids, "flags")
        return any(Flags.DELETED in fetched.flags for fetched in haul.found.values())


def _raw_messages(haul: Haul) -> list[bytes]:
    return [fetched.data or b"" for fetched in haul.found.values()]


def _batches(folder: str, copies: list[tuple[Place, bytes]]) -> Iterator[_Batch]:
    identities: dict[int, bytes] = {}
    size = 0
    for place, identity in sorted(copies, key=lambda copy: copy[0].uid):
        identities[place.uid] = identity
        size += min(place.size or READ_LIMIT, READ_LIMIT)
        if size >= BATCH_BYTES or len(identities) >= BATCH_MESSAGES:
            yield _Batch(folder, identities)
            identities = {}
            size = 0
    if identities:
        yield _Batch(folder, identities)


def acquaintance_of(store: Store, user: str, *, is_past: bool = False) -> Acquaintance:
    """For past mail the good senders' names are left out, since they would give its label away."""
    domains_by_name = {} if is_past else _good_senders_domains(store)
    addresses = [user.lower(), *store.sent.own_addresses()]
    own_addresses = frozenset(address for address in addresses if "@" in address)
    return Acquaintance(own_addresses, domains_by_name)


def _good_senders_domains(store: Store) -> dict[str, frozenset[str]]:
    """The domains that each regular sender has written from, by the key of their name."""
    domains_by_name = defaultdict(set)
    for name, address in store.senders.good_names(REGULAR_MESSAGES):
        domains_by_name[name_key(name)].add(domain_of(address))
    return {key: frozenset(domains) for key, domains in domains_by_name.items() if key}
