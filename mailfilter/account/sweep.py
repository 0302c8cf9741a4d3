"""Sort the mail that a first run or an import left alone: unread spam to Junk, or mailings to Later."""

from collections.abc import Mapping

from mailfilter.account.judge.filing import folder_for
from mailfilter.account.judge.waiting import Judged
from mailfilter.account.passes import Sorter
from mailfilter.account.reading import Read
from mailfilter.domain.category import Category
from mailfilter.domain.decision import Decision
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import Role
from mailfilter.imap.fetching import fetch
from mailfilter.store.folders import TRIES
from mailfilter.store.state import Store

SWEEP_LIMIT = 20_000  # the newest messages of each sorted folder


def find_movable(sorter: Sorter, since: float, purpose: Purpose = Purpose.SORT) -> dict[bytes, Decision]:
    """The spam, or for Purpose.TIDY the mailings. Records no decision."""
    _index(sorter, purpose)
    sorter.modeller.refresh()
    store, folder_map, judge = sorter.store, sorter.folder_map, sorter.judge_with(sorter.modeller.model())

    def goes(read: Read, decision: Decision) -> bool:
        if purpose is Purpose.SORT:
            return decision.verdict == "spam"
        folder = folder_for(store, folder_map, judge.reputation(read.envelope.author), read, decision)
        return decision.category is Category.MAILING and folder == (folder_map.target(Role.LATER) or "")

    return {
        read.identity: decision
        for batch in sorter.reader.read(_untouched(store, since, purpose), TRIES)
        for read in batch
        if not read.flags & purpose.stopped_by
        and goes(read, decision := judge.decide(read.envelope.author, read.features))
    }


def sweep(sorter: Sorter, found: Mapping[bytes, Decision], purpose: Purpose) -> list[bytes]:
    """Move what the preview showed, less what the owner has touched since."""
    _index(sorter, purpose)
    folder = sorter.folder_map.target(Role.LATER) if purpose is Purpose.TIDY else None
    untouched = [one for one in _untouched(sorter.store, 0, purpose) if one in found]
    judged = [Judged(one, None, found[one], folder=folder) for one in untouched]
    sorter.actor.plan([judged], sorter.folder_map, purpose)
    return [one for one in sorter.move() if one in found]


def _index(sorter: Sorter, purpose: Purpose) -> None:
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


def _untouched(store: Store, since: float, purpose: Purpose) -> list[bytes]:
    def is_untouched(identity: bytes) -> bool:
        places = store.folders.places(identity)
        return bool(places) and all(
            p.role in (Role.INBOX, Role.ALL) and not p.flags & purpose.stopped_by for p in places
        )

    return list(filter(is_untouched, store.messages.never_moved(since, with_lessons=purpose is Purpose.TIDY)))
