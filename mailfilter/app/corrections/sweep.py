"""Sort the mail that a first run or an import left alone: unread spam to Junk, or mailings to Later."""

from collections.abc import Iterator
from itertools import chain

from mailfilter.account.judge.filing import folder_for
from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.waiting import Judged
from mailfilter.account.passes import Sorter, glance, visit
from mailfilter.account.reading import Read
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Category, Decision
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import Role
from mailfilter.imap.server import fetch
from mailfilter.store.folders import TRIES
from mailfilter.store.journal import Entry

SWEEP_LIMIT = 20_000  # the newest messages of each sorted folder


def preview_spam(settings: Settings, account: Account, since: float) -> dict[Entry, Decision]:
    """Changes nothing. The least sure comes last."""
    with glance(settings, account, "copy") as sorter:
        spam = dict(find_movable(sorter, since, Purpose.SORT))
    surest_first = sorted(spam, key=lambda entry: -spam[entry].score)
    return {entry: spam[entry] for entry in surest_first}


def find_movable(sorter: Sorter, since: float, purpose: Purpose) -> Iterator[tuple[Entry, Decision]]:
    for read, decision in read_movable(sorter, since, purpose):
        yield sorter.store.journal.find(read.identity)[0], decision


def read_movable(sorter: Sorter, since: float, purpose: Purpose) -> Iterator[tuple[Read, Decision]]:
    """The untouched mail that a sweep would move: to Later if it is to tidy, and else to Junk."""
    untouched = _untouched(sorter, since, purpose)
    sorter.modeller.refresh()
    judge = sorter.judge()
    for read in chain.from_iterable(sorter.reader.read(untouched, TRIES)):
        decision = judge.decide(read.envelope.author, read.features)
        if purpose is Purpose.TIDY:
            would_move = _belongs_in_later(sorter, judge, read, decision)
        else:
            would_move = decision.verdict == "spam"
        if would_move and not read.flags & purpose.stopped_by:
            yield read, decision


def _belongs_in_later(sorter: Sorter, judge: Judge, read: Read, decision: Decision) -> bool:
    standing = judge.standings.of(read.envelope.author)
    folder = folder_for(sorter.store, sorter.folder_map, standing, read, decision)
    later = sorter.folder_map.target(Role.LATER) or ""
    return decision.category is Category.MAILING and folder == later


def move_previewed(
    settings: Settings, account: Account, shown: dict[Entry, Decision], purpose: Purpose, sweep: str
) -> int:
    """Less what the owner has touched since. Return how many moved. `sweep` is an id for `undo`."""
    decisions = {entry.identity: decision for entry, decision in shown.items()}
    with visit(settings, account) as sorter:
        untouched = [identity for identity in _untouched(sorter, 0, purpose) if identity in decisions]
        folder = sorter.folder_map.target(Role.LATER) if purpose is Purpose.TIDY else None
        judged = [Judged(identity, None, decisions[identity], folder=folder) for identity in untouched]
        with sorter.store.transaction():
            sorter.actor.plan([judged], sorter.folder_map, purpose)
            sorter.store.journal.mark_sweep(untouched, sweep)
        return sum(identity in decisions for identity in sorter.move())


def index_backlog(sorter: Sorter, purpose: Purpose) -> None:
    """Index the mail that is older than what a first run reads."""
    store = sorter.store
    server = sorter.server
    sorter.catch_up(is_rationed=False)
    for name, folder in store.folders.all().items():
        if folder.role is Role.INBOX:
            summary = server.open(name, folder.summary.uidvalidity)
            uids = [uid for uid in server.newest_uids(summary, 0, SWEEP_LIMIT) if uid <= folder.mark]
            fetched = fetch(server, uids, "flags").found
            wanted = [uid for uid, message in fetched.items() if not message.flags & purpose.stopped_by]
            store.folders.add_unknown(name, wanted, is_backlog=True)
    sorter.catch_up(is_rationed=False)


def _untouched(sorter: Sorter, since: float, purpose: Purpose) -> list[bytes]:
    """The mail that nobody has moved, and that bears no flag which would stop this sweep."""
    index_backlog(sorter, purpose)
    store = sorter.store
    untouched = []
    for identity in store.messages.never_moved(since, with_lessons=purpose is Purpose.TIDY):
        places = store.folders.places(identity)
        is_only_in_inbox = all(place.role in (Role.INBOX, Role.ALL) for place in places)
        is_stopped = any(place.flags & purpose.stopped_by for place in places)
        if places and is_only_in_inbox and not is_stopped:
            untouched.append(identity)
    return untouched
