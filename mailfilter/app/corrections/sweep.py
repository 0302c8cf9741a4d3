"""Sort the mail that a first run or an import left alone: unread spam to Junk, or mailings to Later."""

from collections.abc import Iterator
from itertools import chain

from mailfilter.account.judge.filing import folder_for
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
        found = list(find_movable(sorter, since, Purpose.SORT))
    return dict(sorted(found, key=lambda it: -it[1].score))


def find_movable(sorter: Sorter, since: float, purpose: Purpose) -> Iterator[tuple[Entry, Decision]]:
    for read, decision in read_movable(sorter, since, purpose):
        yield sorter.store.journal.find(read.identity)[0], decision


def read_movable(sorter: Sorter, since: float, purpose: Purpose) -> Iterator[tuple[Read, Decision]]:
    untouched = _untouched(sorter, since, purpose)
    sorter.modeller.refresh()
    store, folder_map, judge = sorter.store, sorter.folder_map, sorter.judge()
    for read in chain.from_iterable(sorter.reader.read(untouched, TRIES)):
        decision = judge.decide(read.envelope.author, read.features)
        goes = decision.verdict == "spam"
        if purpose is Purpose.TIDY:
            folder = folder_for(store, folder_map, judge.standings.of(read.envelope.author), read, decision)
            goes = decision.category is Category.MAILING and folder == (folder_map.target(Role.LATER) or "")
        if goes and not read.flags & purpose.stopped_by:
            yield read, decision


def move_previewed(
    settings: Settings, account: Account, shown: dict[Entry, Decision], purpose: Purpose, sweep: str
) -> int:
    """Less what the owner has touched since. Return how many moved. `sweep` is an id for `undo`."""
    found = {entry.identity: decision for entry, decision in shown.items()}
    with visit(settings, account) as sorter:
        untouched = [one for one in _untouched(sorter, 0, purpose) if one in found]
        folder = sorter.folder_map.target(Role.LATER) if purpose is Purpose.TIDY else None
        judged = [Judged(one, None, found[one], folder=folder) for one in untouched]
        with sorter.store.transaction():
            sorter.actor.plan([judged], sorter.folder_map, purpose)
            sorter.store.journal.mark_sweep(untouched, sweep)
        return sum(one in found for one in sorter.move())


def index_backlog(sorter: Sorter, purpose: Purpose) -> None:
    """Index the mail that is older than what a first run reads."""
    store, server = sorter.store, sorter.server
    sorter.catch_up(is_rationed=False)
    for name, folder in store.folders.all().items():
        if folder.role is Role.INBOX:
            summary = server.open(name, folder.summary.uidvalidity)
            uids = [uid for uid in server.newest_uids(summary, 0, SWEEP_LIMIT) if uid <= folder.mark]
            found = fetch(server, uids, "flags").found
            wanted = [uid for uid, one in found.items() if not one.flags & purpose.stopped_by]
            store.folders.add_unknown(name, wanted, is_backlog=True)
    sorter.catch_up(is_rationed=False)


def _untouched(sorter: Sorter, since: float, purpose: Purpose) -> list[bytes]:
    index_backlog(sorter, purpose)
    store = sorter.store
    return [
        identity
        for identity in store.messages.never_moved(since, with_lessons=purpose is Purpose.TIDY)
        if (places := store.folders.places(identity))
        and all(one.role in (Role.INBOX, Role.ALL) and not one.flags & purpose.stopped_by for one in places)
    ]
