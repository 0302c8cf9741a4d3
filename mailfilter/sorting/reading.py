"""Fetch and read the bodies of known messages, a few megabytes at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mailfilter.clues.extraction import Outcome, extractor
from mailfilter.domain.lesson import Features
from mailfilter.domain.records import Flags, Place
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import Haul, fetch
from mailfilter.imap.uids import uid_set
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.limits import READ_LIMIT
from mailfilter.sorting.mailbox import Mailbox
from mailfilter.store.lessons import LABELS

BATCH_BYTES = 2 * 1024 * 1024
BATCH_MESSAGES = 200
LESSON_SLICE = 250  # of each class in one round
# Old mail is read only while a day's downloads are under this. Gmail allows 2,500 MB.
DAILY_BYTES = 140_000_000


class Read(NamedTuple):
    identity: bytes
    flags: Flags
    envelope: Envelope
    features: Features


class _Begun(NamedTuple):
    folder: str
    identities: dict[int, bytes]
    haul: Haul
    outcomes: Callable[[], list[Outcome]]


def read_bodies(mailbox: Mailbox, identities: Iterable[bytes]) -> Iterator[list[Read]]:
    """Yield batches, and commit after each. What cannot be read is counted, and stays where it is."""
    folders = mailbox.store.folders
    wanted: dict[str, list[tuple[Place, bytes]]] = defaultdict(list)
    for identity in identities:
        places = [place for place in folders.places(identity, mailbox.tries) if place.is_live]
        if places:
            wanted[places[0].folder].append((places[0], identity))
    with extractor(sum(map(len, wanted.values()))) as begin:
        begun: _Begun | None = None
        for name, places_here in wanted.items():
            for batch in _batches(sorted(places_here, key=lambda pair: pair[0].uid)):
                # A helper reads one batch while the one before it is used and the one after it is fetched.
                haul = _fetch_batch(mailbox, name, batch)
                read = _finish(mailbox, begun) if begun else []
                begun = _Begun(name, batch, haul, begin([one.data or b"" for one in haul.found.values()]))
                yield read
                mailbox.store.db.commit()
        if begun:
            yield _finish(mailbox, begun)
            mailbox.store.db.commit()


def _batches(places: list[tuple[Place, bytes]]) -> Iterator[dict[int, bytes]]:
    batch: dict[int, bytes] = {}
    size = 0
    for place, identity in places:
        batch[place.uid] = identity
        size += min(place.size or READ_LIMIT, READ_LIMIT)
        if size >= BATCH_BYTES or len(batch) >= BATCH_MESSAGES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _fetch_batch(mailbox: Mailbox, name: str, batch: dict[int, bytes]) -> Haul:
    try:
        if mailbox.session.open_folder != name:
            mailbox.open(name)
    except RefusedError:
        return Haul(failed=set(batch))
    return fetch(mailbox.session, list(batch), "body")


def _finish(mailbox: Mailbox, begun: _Begun) -> list[Read]:
    name, batch, haul, outcomes = begun
    folders, read = mailbox.store.folders, []
    for (uid, fetched), outcome in zip(haul.found.items(), outcomes(), strict=True):
        if isinstance(outcome, str):
            mailbox.log.error("reading UID %d in %s raised %s", uid, name, outcome)
            haul.failed.add(uid)
        else:
            read.append(Read(batch[uid], fetched.flags, *outcome))
    if haul.failed:
        uids = uid_set(sorted(haul.failed))
        mailbox.log.warning("UID %s in %s cannot be read, and stays there", uids, name)
    folders.clear_failures(name, haul.found.keys() - haul.failed)
    folders.count_failures(name, haul.failed)
    folders.drop_places(name, batch.keys() - haul.found.keys() - haul.failed)
    return read


def complete_lessons(mailbox: Mailbox, skip: set[bytes], *, corrections_only: bool) -> bool:
    """Read a slice of the lessons that have no features yet. Return whether there was one.

    `skip` collects what this pass has tried.
    """
    lessons = mailbox.store.lessons
    lacking = [
        identity
        for label in LABELS
        for identity in lessons.lacking_features(
            label, mailbox.tries, LESSON_SLICE + len(skip), corrections_only=corrections_only
        )
        if identity not in skip
    ]
    for batch in read_bodies(mailbox, lacking):
        for read in batch:
            lessons.save_features(read.identity, read.features)
    skip.update(identity for identity in lacking if not lessons.has_features(identity))
    return bool(lacking)


def bytes_today(mailbox: Mailbox) -> int:
    """Add the session's traffic to the count of the last day, and return that."""
    database, session, now = mailbox.store.db, mailbox.session, time.time()
    since, count = database.note("traffic", (now, 0))
    if not 0 <= now - since < 86400:
        since, count = now, 0
    count += session.bytes_received
    session.bytes_received = 0
    database.set_note("traffic", (since, count))
    database.commit()
    return int(count)
