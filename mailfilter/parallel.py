"""Spread work on many messages over the cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, cycle, islice
from typing import TypeVar

from mailfilter.children import Child

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[list[Item]], Iterable[Result]]  # takes a batch, and must be picklable

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_BATCH = 100
_BATCHES_WORTH_WORKERS = 4
_BATCHES_AHEAD = 3  # for each worker, so that a slow batch does not leave the others idle
_MOST_WORKERS = 8  # one reader cannot feed more


def on_all_cores(work: Work[Item, Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results for all items. A small job is done in this process, since workers take time to start."""
    batches = _in_batches(items)
    first_batches = list(islice(batches, _BATCHES_WORTH_WORKERS))
    is_worth_workers = CORES > 1 and len(first_batches) == _BATCHES_WORTH_WORKERS
    workers = min(CORES, _MOST_WORKERS) if is_worth_workers else 0
    for results in by_workers(work, chain(first_batches, batches), workers, may_fork=True):
        yield from results


def by_workers(
    work: Work[Item, Result], batches: Iterable[list[Item]], workers: int, *, may_fork: bool = False
) -> Iterator[list[Result]]:
    """The results for each batch. With no workers, this process does the work. One that fails raises."""
    if not workers:
        for batch in batches:
            yield _results_of(work, batch)
        return
    with ExitStack() as stack:
        children = [stack.enter_context(Child(may_fork=may_fork)) for _ in range(workers)]
        busy: deque[Child] = deque()  # one entry for each unfinished batch, the oldest first
        for child, batch in zip(cycle(children), batches):
            child.begin(_results_of, work, batch)
            busy.append(child)
            if len(busy) > _BATCHES_AHEAD * workers:
                yield busy.popleft().finish()
        for child in busy:
            yield child.finish()


def _in_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


def _results_of(work: Work[Item, Result], batch: list[Item]) -> list[Result]:
    return list(work(batch))
