"""Spread work on many messages over the cores, in order and in bounded memory."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from mailfilter.children import Child

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 100
_BATCHES_WORTH_WORKERS = 4
_BATCHES_AHEAD = 3  # for each worker, so that a slow batch does not leave the others idle
_MOST_WORKERS = 8  # one reader cannot feed more


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. It reads only a little ahead, so the items are never all in memory."""
    return in_batches_on_all_cores(partial(_each, work), items)


def in_batches_on_all_cores(
    work: Callable[[list[Item]], list[Result]], items: Iterable[Item]
) -> Iterator[Result]:
    """For work that is faster on many items at once."""
    remaining = iter(items)
    batches = iter(lambda: list(itertools.islice(remaining, _BATCH)), [])
    first = list(itertools.islice(batches, _BATCHES_WORTH_WORKERS))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, _MOST_WORKERS)
    if len(first) < _BATCHES_WORTH_WORKERS or workers == 1:
        for batch in itertools.chain(first, batches):
            yield from work(batch)
        return
    pending: deque[Child] = deque()
    with ExitStack() as stack:
        children = [stack.enter_context(Child(may_fork=True)) for _ in range(workers)]
        for child, batch in zip(itertools.cycle(children), itertools.chain(first, batches)):
            child.begin(work, batch)
            pending.append(child)
            if len(pending) > _BATCHES_AHEAD * workers:
                yield from pending.popleft().finish()
        for child in pending:
            yield from child.finish()


def _each(work: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return [work(item) for item in batch]
