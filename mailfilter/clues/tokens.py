"""Turn a message into the set of named clues that the model counts, or many messages into their features.

Lessons keep the hashes of these names, so they are a stored format: a renamed token is one that
every mailbox has to learn again.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from mailfilter.clues.disguises import reveal
from mailfilter.clues.headers import header_runs
from mailfilter.clues.keys import features_of, keys_of
from mailfilter.clues.layout import link_tokens, part_tokens
from mailfilter.clues.posts import subject_as_written, text_as_written
from mailfilter.clues.wording import DISGUISED, Runs, body_runs, subject_tokens
from mailfilter.clues.world.questions import world_runs
from mailfilter.clues.world.register import the_register
from mailfilter.clues.world.source import NO_ACQUAINTANCE, Acquaintance
from mailfilter.domain.lesson import Features
from mailfilter.mail.envelope import Envelope, envelope_of
from mailfilter.mail.headers import split_message
from mailfilter.mail.message import Message, assemble
from mailfilter.mail.mime import read_body

_NEXT_TO_NOTHING = 60  # characters
_MOST_IMAGES = 40
Studied = tuple[Envelope, Features]


def tokenize(message: Message, acquaintance: Acquaintance = NO_ACQUAINTANCE) -> set[str]:
    """Words of the body are bare; every other token is `kind:value`."""
    return set().union(*token_runs(message, acquaintance))


def token_runs(message: Message, acquaintance: Acquaintance, with_local: bool = True) -> Runs:
    """The local tokens tell of one mailbox's senders and routes. A model that has none can do without."""
    yield from wording_runs(message)
    yield from world_runs(message, acquaintance)
    if message.headers and with_local:
        yield from header_runs(message)
        yield link_tokens(message)
        yield part_tokens(message)
    elif reveal(message.envelope.sender_name[:100])[1]:
        yield [DISGUISED]


def wording_runs(message: Message) -> Runs:
    """What was said, without who sent it or how."""
    yield subject_tokens(subject_as_written(message.envelope))
    text = text_as_written(message)
    if len(text) < _NEXT_TO_NOTHING:  # a picture, or styles that were misread
        captions = [image.text for image in message.images[:_MOST_IMAGES]]
        text = " ".join([text, message.alternative_text, *captions])
        text = text if text.strip() else message.hidden_text
    yield from body_runs(text)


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
    numbers = np.arange(len(mail) + 1) << 32  # put above each key, so that one sort serves all messages
    found = [np.empty(0, np.int64)]
    for runs in zip_longest(*(token_runs(one, acquaintance, with_local) for one in messages), fillvalue=()):
        found.append(numbers[:-1].repeat(list(map(len, runs))) | keys_of(list(chain.from_iterable(runs))))
    keys = np.sort(np.concatenate(found))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    each = np.split(keys.astype(np.uint32), keys.searchsorted(numbers[1:]))[:-1]
    return zip([one.envelope for one in messages], map(features_of, each), strict=True)
