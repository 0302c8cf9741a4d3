"""Turn a message into the set of named clues that the model counts, or many messages into their features.

Lessons keep the hashes of these names, so they are a stored format: a renamed token is one that
every mailbox has to learn again.
"""

from collections.abc import Sequence
from itertools import zip_longest

from mailfilter.clues.headers import header_runs
from mailfilter.clues.keys import extract_batch
from mailfilter.clues.layout import layout_runs
from mailfilter.clues.posts import subject_as_written, text_as_written
from mailfilter.clues.runs import Runs
from mailfilter.clues.sender import has_disguised_name
from mailfilter.clues.wording import DISGUISED, body_runs, subject_tokens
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


def token_runs(message: Message, acquaintance: Acquaintance, *, with_local: bool = True) -> Runs:
    """Every source of clues.

    The local ones tell of one mailbox's senders and routes. A model that has none can do without.
    """
    yield from wording_runs(message)
    yield from world_runs(message, acquaintance)
    if message.headers and with_local:
        yield from header_runs(message)
        yield from layout_runs(message)
    elif has_disguised_name(message.envelope):
        yield [DISGUISED]


def wording_runs(message: Message) -> Runs:
    """What was said, without who sent it or how."""
    yield subject_tokens(subject_as_written(message.envelope))
    yield from body_runs(_telling_text(message))


def _telling_text(message: Message) -> str:
    """The text, eked out where it is a picture, or where its styles were misread."""
    text = text_as_written(message)
    if len(text) >= _NEXT_TO_NOTHING:
        return text
    captions = [image.text for image in message.images[:_MOST_IMAGES]]
    text = " ".join([text, message.alternative_text, *captions])
    return text if text.strip() else message.hidden_text


def study(
    mail: Sequence[bytes], acquaintance: Acquaintance, *, with_local: bool = True
) -> list[Studied | str]:
    """One outcome a message. A fault of ours gives the name of its error, whose text could quote mail."""
    the_register()  # if it cannot be read, that is no message's fault
    try:
        return list(_step_by_step(mail, acquaintance, with_local=with_local))
    except Exception as error:
        if len(mail) == 1:
            return [type(error).__name__]
    outcomes = []
    for raw in mail:  # singly, so that the fault costs only its own message
        outcomes += study([raw], acquaintance, with_local=with_local)
    return outcomes


def _step_by_step(mail: Sequence[bytes], acquaintance: Acquaintance, *, with_local: bool) -> list[Studied]:
    """All messages take each step together, so that its code stays in the processor's caches.

    That saves 30% of the time for the SpamAssassin corpus, in batches of 100.
    """
    messages = _read_together(mail)
    runs_by_message = [token_runs(message, acquaintance, with_local=with_local) for message in messages]
    steps = zip_longest(*runs_by_message, fillvalue=())
    features = extract_batch(steps, message_count=len(messages))
    envelopes = [message.envelope for message in messages]
    return list(zip(envelopes, features, strict=True))


def _read_together(mail: Sequence[bytes]) -> list[Message]:
    splits = [split_message(raw) for raw in mail]
    envelopes = [envelope_of(split.fields) for split in splits]
    bodies = [read_body(split) for split in splits]
    messages = []
    for split, envelope, body in zip(splits, envelopes, bodies, strict=True):
        messages.append(assemble(split.fields, envelope, body))
    return messages
