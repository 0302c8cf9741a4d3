"""Read and judge the new mail."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mailfilter.account.judge.filing import folder_for
from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.returns import has_reason_to_return, is_objectionable
from mailfilter.account.meaning.standing import Standing
from mailfilter.account.reading import Read, Reader
from mailfilter.domain.author import Fate
from mailfilter.domain.decision import Decision
from mailfilter.domain.lesson import Features
from mailfilter.domain.places import TOUCHED
from mailfilter.domain.record import Task
from mailfilter.imap.folders import FolderMap
from mailfilter.store.state import Store

JUDGED_TASKS = (Task.SORT, Task.RETURN_IF_TRUSTED, Task.SCORE)
RETURNS_CHECKED = 3  # of an author's latest, for whether the owner has deleted them
JUNK_SLICE = 200  # of the new mail in Junk in one pass, so that the inbox's does not wait for it


class Judged(NamedTuple):
    """A decision on one message, with what the actor needs to plan its move."""

    identity: bytes
    features: Features | None
    decision: Decision | None  # None: the owner got to it first
    in_junk: bool = False
    returns: bool = False  # to the inbox
    folder: str | None = None  # where it belongs, unless the verdict decides that


def judge_waiting(
    store: Store, reader: Reader, folder_map: FolderMap, get_judge: Callable[[], Judge], tries: int
) -> Iterator[list[Judged]]:
    """Yield batches, each judged only when it is asked for. With no mail waiting, no model is loaded."""
    tasks = store.messages.waiting(JUDGED_TASKS, tries)
    if not tasks:
        return
    hearing = _Hearing(store, reader, folder_map, get_judge(), tasks)
    to_sort = [identity for identity, task in tasks.items() if task is Task.SORT]
    in_junk = [identity for identity, task in tasks.items() if task is not Task.SORT]
    for batch in reader.read(to_sort + in_junk[:JUNK_SLICE], tries):
        yield [hearing.judge(read) for read in batch]


class _Hearing:
    """Judges the mail that waits in one pass. It asks the server each question once, and only if it must."""

    def __init__(
        self, store: Store, reader: Reader, folder_map: FolderMap, judge: Judge, tasks: Mapping[bytes, Task]
    ) -> None:
        self._store = store
        self._folder_map = folder_map
        self._judge = judge
        self._tasks = tasks
        self._may_be_moved_by_owner = cache(reader.has_mail_just_left)
        self._is_deleted = cache(reader.is_deleted)

    def judge(self, read: Read) -> Judged:
        if read.flags & TOUCHED:
            return Judged(read.identity, read.features, decision=None)
        by_model = self._judge.score(read.features)
        decision = self._judge.apply_rules(read.envelope.author, read.features, by_model)
        who = self._judge.standings.of(read.envelope.author)
        if self._tasks[read.identity] is Task.SORT:
            folder = folder_for(self._store, self._folder_map, who, read, decision)
            return Judged(read.identity, read.features, decision, folder=folder)
        return self._judge_in_junk(read, who, decision, by_model)

    def _judge_in_junk(self, read: Read, who: Standing, decision: Decision, by_model: Decision) -> Judged:
        """Good mail returns only if the host put it there, its author is trusted, and nothing objects."""
        judged = Judged(read.identity, read.features, decision, in_junk=True)
        if decision.verdict != "ham":
            return judged
        earlier = self._earlier_fates(who, read.identity)
        if _host_objects(read, self._store) or is_objectionable(who, by_model.verdict, earlier, time.time()):
            doubt = replace(decision, verdict="unsure", rule=None)  # so that no note recommends it
            return judged._replace(decision=doubt)
        if self._tasks[read.identity] is not Task.RETURN_IF_TRUSTED or not has_reason_to_return(who):
            return judged
        return judged._replace(returns=not self._may_be_moved_by_owner())

    def _earlier_fates(self, who: Standing, identity: bytes) -> list[Fate]:
        """What became of the author's other mail. The server tells if the latest returns were deleted."""
        fates = [fate for fate in who.dealings.fates(identity) if fate.identity not in self._tasks]
        returned = [fate for fate in fates if fate.was_returned]
        discarded = {fate.identity for fate in returned[:RETURNS_CHECKED] if self._is_deleted(fate.identity)}
        return [fate._replace(was_discarded=fate.identity in discarded) for fate in fates]


def _host_objects(read: Read, store: Store) -> bool:
    """The host calls it dangerous, or has junked a second delivery of it."""
    deliveries = store.messages.deliveries(read.envelope.fingerprint)
    is_first_delivery = bool(deliveries) and deliveries[0] == read.identity
    return read.is_called_dangerous or not is_first_delivery
