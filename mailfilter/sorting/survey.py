"""Look at the folders for arrivals. The cost follows what changed, not the size of the mailbox."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace

from mailfilter.domain.records import Folder, Place, Role, Summary
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.imap.session import Fetched
from mailfilter.mail.envelope import read_envelope
from mailfilter.sorting.arrivals import Change, Sight
from mailfilter.sorting.mailbox import Mailbox

# The newest messages that are indexed when folders of a role are first seen.
SAMPLES = {
    Role.INBOX: 5000,
    Role.JUNK: 3000,
    Role.ARCHIVE: 3000,
    Role.ALL: 3000,
    Role.SENT: 2000,
    Role.UNSURE: 1000,
    Role.TRAIN_SPAM: 5000,
    Role.TRAIN_HAM: 5000,
}
SMALLEST_SAMPLE = 50
BACKLOG_SLICE = 500  # of each folder in one round, so that new mail is not kept waiting
# Of more arrivals in a folder between two looks, only the newest are read.
ARRIVAL_LIMIT = 10_000
FILING_LIMIT = 1000  # in the folders that are not sorted and not Junk
QUICK_FOLDERS = 10  # so few other folders are looked at in every pass


@dataclass(slots=True)
class Survey:
    changes: dict[str, Change] = field(default_factory=dict)
    sights: list[Sight] = field(default_factory=list)
    failed: dict[str, list[int]] = field(default_factory=dict)
    gone: dict[str, list[int]] = field(default_factory=dict)


def survey(mailbox: Mailbox, *, reads_backlog: bool, retries: bool) -> Survey:
    """Junk comes first, so that a message rescued meanwhile is seen leaving it."""
    store, roles = mailbox.store, mailbox.layout.roles
    found, known = Survey(), store.folders.all()
    unknown = store.folders.unknown(mailbox.tries if retries else 1)
    essential = ("INBOX", mailbox.layout.junk)
    # STATUS is cheaper for a server than opening a large folder, but a move is judged on the surer look.
    opened = essential if store.messages.unfinished() else ("INBOX",)
    is_first_run = not store.db.note("has_baseline")
    looks_everywhere = mailbox.is_thorough or Counter(roles.values())[Role.OTHER] <= QUICK_FOLDERS
    for name in sorted(roles, key=lambda name: list(Role).index(roles[name])):
        if roles[name] is Role.OTHER and name in known and not looks_everywhere:
            continue
        try:
            summary = mailbox.session.open(name) if name in opened else mailbox.session.summary(name)
            if name not in known or known[name].summary.uidvalidity != summary.uidvalidity:
                known[name], unknown[name] = _index_afresh(mailbox, name, is_first_run)
                summary = known[name].summary
            wanted = {uid: old for uid, old in unknown.get(name, {}).items() if reads_backlog or not old}
            _look(mailbox, known[name], summary, wanted, found)
        except RefusedError as error:
            if name in essential:
                raise
            mailbox.log.debug("skipped %s: %s", name, error)
            continue
        change = found.changes[name]
        if roles[name] in (Role.JUNK, Role.UNSURE) and (change.lost or change.passed_through):
            looks_everywhere = True  # it may have been rescued to any folder
    if is_first_run:
        store.db.set_note("has_baseline", True)
        store.db.commit()
    return found


def _index_afresh(mailbox: Mailbox, name: str, is_first_run: bool) -> tuple[Folder, dict[int, bool]]:
    store, roles = mailbox.store, mailbox.layout.roles
    role = roles[name]
    # A folder that appears later may have been made to hold a rescued message.
    sample = SAMPLES.get(role, 0 if is_first_run else FILING_LIMIT)
    if role in SAMPLES and name != mailbox.layout.first(role):
        sample = max(SMALLEST_SAMPLE, sample // Counter(roles.values())[role])
    summary = mailbox.session.open(name)
    uids = mailbox.session.newest_uids(summary, 0, sample or int(not summary.uidnext))
    folder = Folder(name, role, summary, max(uids, default=max(0, summary.uidnext - 1)), time.time())
    backlog = dict.fromkeys(uids if sample else (), True)
    store.folders.drop_uids(name)
    store.folders.save(folder)
    store.folders.add_unknown(name, backlog, is_backlog=True)
    store.db.commit()
    return folder, backlog


def _look(
    mailbox: Mailbox, folder: Folder, summary: Summary, unknown: dict[int, bool], found: Survey
) -> None:
    session, name, now = mailbox.session, folder.name, time.time()
    has_changed = summary != folder.summary or not summary.uidnext
    arrivals: list[int] = []
    if has_changed or unknown:
        if session.open_folder != name:
            summary = session.open(name, folder.summary.uidvalidity)
        limit = ARRIVAL_LIMIT if folder.role in (Role.INBOX, Role.JUNK) else FILING_LIMIT
        arrivals = session.newest_uids(summary, folder.mark, limit)
    backlog = sorted(uid for uid, is_backlog in unknown.items() if is_backlog)[-BACKLOG_SLICE:]
    uids = sorted({*arrivals, *backlog, *(uid for uid, is_backlog in unknown.items() if not is_backlog)})

    sights = []
    failed: list[int] = []
    gone: list[int] = []
    for at in range(0, len(uids), BACKLOG_SLICE):  # in slices, so that few headers are in memory at once
        haul = fetch(session, part := uids[at : at + BACKLOG_SLICE], "header")
        for uid in part:
            if uid in haul.found:
                sights.append(_sight(folder, uid, haul.found[uid], unknown.get(uid, False), now))
            else:
                (failed if uid in haul.failed else gone).append(uid)
    after = replace(folder, summary=summary, mark=max(arrivals, default=folder.mark), looked_at=now)
    found.changes[name] = Change(folder, after, len(arrivals))
    found.sights += sights
    found.failed[name], found.gone[name] = failed, gone


def _sight(folder: Folder, uid: int, fetched: Fetched, is_backlog: bool, now: float) -> Sight:
    place = Place(folder.name, uid, folder.role, fetched.flags, fetched.size)
    received = now if fetched.received is None else min(fetched.received, now)
    return Sight(place, read_envelope(fetched.data or b""), received, fetched.saved, is_backlog)
