"""Sort the unread mail that a first run or an import left alone."""

from collections.abc import Mapping

from mailfilter.account.judge.waiting import Judged
from mailfilter.account.passes import Sorter
from mailfilter.domain.decision import Decision
from mailfilter.domain.places import TOUCHED, Role
from mailfilter.imap.fetching import fetch
from mailfilter.store.folders import TRIES
from mailfilter.store.state import Store

SWEEP_LIMIT = 20_000  # the newest messages of each sorted folder


def find_spam(sorter: Sorter, since: float) -> dict[bytes, Decision]:
    """Records no decision."""
    _index_unread(sorter)
    sorter.modeller.refresh()
    judge = sorter.judge_with(sorter.modeller.model())
    decisions = {
        read.identity: judge.decide(read.envelope.author, read.features)
        for batch in sorter.reader.read(_untouched(sorter.store, since), TRIES)
        for read in batch
        if not read.flags & TOUCHED
    }
    return {identity: decision for identity, decision in decisions.items() if decision.verdict == "spam"}


def sweep(sorter: Sorter, spam: Mapping[bytes, Decision]) -> list[bytes]:
    """Move what the preview showed, less what the owner has touched since."""
    _index_unread(sorter)
    judged = [Judged(one, None, spam[one]) for one in _untouched(sorter.store, 0) if one in spam]
    sorter.actor.plan([judged], sorter.layout)
    return [one for one in sorter.move() if one in spam]


def _index_unread(sorter: Sorter) -> None:
    store, server = sorter.store, sorter.server
    sorter.catch_up(is_rationed=False)
    for name, folder in store.folders.all().items():
        if folder.role is Role.INBOX:
            summary = server.open(name, folder.summary.uidvalidity)
            uids = [uid for uid in server.newest_uids(summary, 0, SWEEP_LIMIT) if uid <= folder.mark]
            unread = [
                uid for uid, one in fetch(server, uids, "flags").found.items() if not one.flags & TOUCHED
            ]
            store.folders.add_unknown(name, unread, is_backlog=True)
    sorter.catch_up(is_rationed=False)


def _untouched(store: Store, since: float) -> list[bytes]:
    def is_untouched(identity: bytes) -> bool:
        places = store.folders.places(identity)
        return bool(places) and all(
            p.role in (Role.INBOX, Role.ALL) and not p.flags & TOUCHED for p in places
        )

    return list(filter(is_untouched, store.messages.never_moved(since)))
