"""Read and judge the new mail."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mailfilter.account.judge.filing import folder_for
from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.returns import has_reason_to_return, is_objectionable
from mailfilter.account.reading import Read, Reader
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
    identity: bytes
    features: Features | None
    decision: Decision | None  # None: the owner got to it first
    in_junk: bool = False
    returns: bool = False  # to the inbox
    folder: str | None = None  # where it belongs, unless the verdict decides that


def judge_waiting(
    store: Store, reader: Reader, folder_map: FolderMap, get_judge: Callable[[], Judge], tries: int
) -> Iterator[list[Judged]]:
    if not (tasks := store.messages.waiting(JUDGED_TASKS, tries)):
        return
    judge, may_be_moved_by_owner = get_judge(), cache(reader.has_mail_just_left)
    is_deleted = cache(reader.is_deleted)

    def judged(read: Read) -> Judged:
        if read.flags & TOUCHED:
            return Judged(read.identity, read.features, None)
        by_model, task = judge.score(read.features), tasks[read.identity]
        decision = judge.apply_rules(read.envelope.author, read.features, by_model)
        who = judge.standings.of(read.envelope.author)
        if task is Task.SORT:
            folder = folder_for(store, folder_map, who, read, decision)
            return Judged(read.identity, read.features, decision, folder=folder)
        if decision.verdict != "ham":
            return Judged(read.identity, read.features, decision, in_junk=True)
        earlier = [one for one in who.dealings.fates(read.identity) if one.identity not in tasks]
        returned = [one.identity for one in earlier if one.was_returned][:RETURNS_CHECKED]
        discarded = set(filter(is_deleted, returned))
        earlier = [one._replace(was_discarded=one.identity in discarded) for one in earlier]
        if _host_objects(read, store) or is_objectionable(who, by_model.verdict, earlier, time.time()):
            doubt = replace(decision, verdict="unsure", rule=None)  # so that no note recommends it
            return Judged(read.identity, read.features, doubt, in_junk=True)
        returns = task is Task.RETURN_IF_TRUSTED and has_reason_to_return(who) and not may_be_moved_by_owner()
        return Judged(read.identity, read.features, decision, in_junk=True, returns=returns)

    to_sort = [identity for identity, task in tasks.items() if task is Task.SORT]
    in_junk = [identity for identity, task in tasks.items() if task is not Task.SORT]
    for batch in reader.read(to_sort + in_junk[:JUNK_SLICE], tries):
        yield list(map(judged, batch))


def _host_objects(read: Read, store: Store) -> bool:
    """The host calls it dangerous, or has junked a second delivery of it."""
    is_repeat = store.messages.deliveries(read.envelope.fingerprint)[:1] != [read.identity]
    return read.is_called_dangerous or is_repeat
