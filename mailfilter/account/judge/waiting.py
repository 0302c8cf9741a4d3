"""Read and judge the new mail."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.account.reading import Read, Reader
from mailfilter.domain.decision import Decision
from mailfilter.domain.lesson import Features
from mailfilter.domain.places import TOUCHED, Flags
from mailfilter.domain.standing import Task
from mailfilter.mail.headers import split_message
from mailfilter.mail.warnings import host_warns
from mailfilter.store.state import Store

JUDGED_TASKS = (Task.SORT, Task.RETURN_IF_TRUSTED, Task.SCORE)
JUNK_SLICE = 200  # of the new mail in Junk in one pass, so that the inbox's does not wait for it


class Judged(NamedTuple):
    identity: bytes
    features: Features | None
    decision: Decision | None  # None: the owner got to it first
    in_junk: bool = False
    returns: bool = False  # to the inbox


def judge_waiting(
    store: Store, reader: Reader, get_judge: Callable[[], Judge], tries: int
) -> Iterator[list[Judged]]:
    if not (tasks := store.messages.waiting(JUDGED_TASKS, tries)):
        return
    judge = get_judge()

    def judged(read: Read) -> Judged:
        if read.flags & TOUCHED:
            return Judged(read.identity, read.features, None)
        author, task = read.envelope.author, tasks[read.identity]
        decision = judge.decide(author, read.features)
        returns = (
            task is Task.RETURN_IF_TRUSTED and judge.may_return(author, decision) and not _is_dangerous(read)
        )
        return Judged(read.identity, read.features, decision, task is not Task.SORT, returns)

    in_junk = (identity for identity, task in tasks.items() if task is not Task.SORT)
    chosen = [
        *(identity for identity, task in tasks.items() if task is Task.SORT),
        *islice(in_junk, JUNK_SLICE),
    ]
    for batch in reader.read(chosen, tries):
        yield list(map(judged, batch))


def _is_dangerous(read: Read) -> bool:
    return Flags.PHISHING in read.flags or host_warns(split_message(read.raw).fields)
