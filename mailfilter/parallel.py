"""Spread work on many messages over the cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, cycle, islice, starmap
from typing import TypeVar

from mailfilter.children import Child, ChildError

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[list[Item]], Iterable[Result]]  # takes a batch, and must be picklable

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_BATCH = 100
_BATCHES_WORTH_WORKERS = 4
_BATCHES_AHEAD = 3  # for each worker, so that a slow batch does not leave the others idle
_MOST_WORKERS = 8  # one reader cannot feed more


def on_all_cores(work: Work[Item, Result], items: Iterable[Item]) -> Iterator[Result]:
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, _BATCH)), [])
    first = list(islice(batches, _BATCHES_WORTH_WORKERS))
    workers = min(CORES, _MOST_WORKERS) if CORES > 1 and len(first) == _BATCHES_WORTH_WORKERS else 0
    return chain.from_iterable(by_workers(work, chain(first, batches), workers, may_fork=True))


def by_workers(
    work: Work[Item, Result], batches: Iterable[list[Item]], workers: int, *, may_fork: bool = False
) -> Iterator[list[Result]]:
    """This process does the work itself if there are no workers, and stands in for one that fails."""
    pending: deque[tuple[Child | None, list[Item]]] = deque()

    def finish(child: Child | None, batch: list[Item]) -> list[Result]:
        with suppress(ChildError):
            if child:
                return list(child.finish())
        return _listed(work, batch)

    with ExitStack() as stack:
        children: list[Child | None] = []
        with suppress(ChildError):  # short of memory or of processes
            children += (stack.enter_context(Child(may_fork=may_fork)) for _ in range(workers))
        for child, batch in zip(cycle(children or [None]), batches):
            if child:
                child.begin(_listed, work, batch)
            pending.append((child, batch))
            if len(pending) > _BATCHES_AHEAD * len(children):
                yield finish(*pending.popleft())
        yield from starmap(finish, pending)


def _listed(work: Work[Item, Result], batch: list[Item]) -> list[Result]:
    return list(work(batch))
