"""Turn batches of raw mail into features, with a second process on another core when there are many."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from mailfilter.children import Child, ChildError
from mailfilter.clues.acquaintance import NO_ACQUAINTANCE, Acquaintance
from mailfilter.clues.keys import extract_many
from mailfilter.clues.tokens import tokenize_many
from mailfilter.clues.world.register import the_register
from mailfilter.domain.lesson import Features
from mailfilter.mail.batches import each_apart
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.message import read_many

BULK_MESSAGES = 800  # fewer do not repay starting a process
_OWN_SHARE = 0.3  # of a batch: this process also fetches and judges

Outcome = tuple[Envelope, Features] | str  # or the name of an error, whose text could quote mail
Begin = Callable[[list[bytes]], Callable[[], list[Outcome]]]

_one_helper = threading.Lock()  # for all accounts together


def read_batch(raws: list[bytes], acquaintance: Acquaintance = NO_ACQUAINTANCE) -> list[Outcome]:
    the_register()  # if it cannot be made, that is no message's fault

    def read(some: list[bytes]) -> list[tuple[Envelope, Features]]:
        messages = read_many(some)
        features = extract_many(tokenize_many(messages, acquaintance))
        return [(message.envelope, one) for message, one in zip(messages, features, strict=True)]

    return [type(one).__name__ if isinstance(one, Exception) else one for one in each_apart(read, raws)]


@contextmanager
def extractor(message_count: int, acquaintance: Acquaintance = NO_ACQUAINTANCE) -> Iterator[Begin]:
    """Yield a function that begins on a batch and returns how to finish it. Finish one before the next."""
    helper, is_starting = None, True

    def begin(raws: list[bytes]) -> Callable[[], list[Outcome]]:
        nonlocal is_starting
        if helper is None or is_starting or not raws:  # it needs about as long to load as we do for one batch
            is_starting = False
            return partial(read_batch, raws, acquaintance)
        cut = int(len(raws) * _OWN_SHARE)
        helper.begin(read_batch, raws[cut:], acquaintance)
        return lambda: read_batch(raws[:cut], acquaintance) + _finish(helper, raws[cut:], acquaintance)

    with ExitStack() as stack:
        if message_count >= BULK_MESSAGES and os.cpu_count() != 1 and _one_helper.acquire(blocking=False):
            stack.callback(_one_helper.release)
            with suppress(ChildError):  # short of memory or of processes
                helper = stack.enter_context(Child())
                helper.begin(read_batch, [])  # so that it loads meanwhile
        yield begin


def _finish(helper: Child, raws: list[bytes], acquaintance: Acquaintance) -> list[Outcome]:
    try:
        outcomes: list[Outcome] = helper.finish() or helper.finish()  # the first is the empty batch
    except ChildError:
        helper.kill()
        return read_batch(raws, acquaintance)
    return outcomes
