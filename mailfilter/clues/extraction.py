"""Turn many raw messages into features, without letting one of them fail the others."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from mailfilter.clues.keys import features_of, keys_of
from mailfilter.clues.tokens import token_runs
from mailfilter.clues.world.register import the_register
from mailfilter.clues.world.source import Acquaintance
from mailfilter.domain.lesson import Features
from mailfilter.mail.envelope import Envelope, envelope_of
from mailfilter.mail.headers import split_message
from mailfilter.mail.message import assemble
from mailfilter.mail.mime import read_body

Studied = tuple[Envelope, Features]


def study(
    mail: Sequence[bytes], acquaintance: Acquaintance, *, with_local: bool = True
) -> list[Studied | str]:
    """One outcome a message. A fault of ours gives the name of its error, whose text could quote mail."""
    the_register()  # if it cannot be made, that is no message's fault
    try:
        return list(_step_by_step(mail, acquaintance, with_local))
    except Exception as error:
        if len(mail) == 1:
            return [type(error).__name__]
    return [study([raw], acquaintance, with_local=with_local)[0] for raw in mail]


def _step_by_step(mail: Sequence[bytes], acquaintance: Acquaintance, with_local: bool) -> Iterator[Studied]:
    """All messages take each step together, so that its code stays in the processor's caches.

    That saves 30% of the time for the SpamAssassin corpus, in batches of 100.
    """
    splits = list(map(split_message, mail))
    fields = [split.fields for split in splits]
    messages = list(map(assemble, fields, list(map(envelope_of, fields)), list(map(read_body, splits))))
    numbers, found = (
        np.arange(len(mail) + 1) << 32,
        [np.empty(0, np.int64)],
    )  # each key has its message's above it
    for runs in zip_longest(*(token_runs(one, acquaintance, with_local) for one in messages), fillvalue=()):
        found.append(numbers[:-1].repeat(list(map(len, runs))) | keys_of(list(chain.from_iterable(runs))))
    keys = np.sort(np.concatenate(found))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    each = np.split(keys.astype(np.uint32), keys.searchsorted(numbers[1:]))[:-1]
    return zip([one.envelope for one in messages], map(features_of, each), strict=True)
