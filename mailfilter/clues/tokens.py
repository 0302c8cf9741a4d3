"""Turn a message into the set of named clues that the model counts.

Lessons keep the hashes of these names, so they are a stored format: a renamed token is one that
every mailbox has to learn again.
"""

from mailfilter.clues.disguises import reveal
from mailfilter.clues.headers import header_runs
from mailfilter.clues.layout import link_tokens, part_tokens
from mailfilter.clues.wording import DISGUISED, Runs, body_runs, subject_tokens
from mailfilter.clues.world.questions import world_runs
from mailfilter.clues.world.source import NO_ACQUAINTANCE, Acquaintance
from mailfilter.mail.message import Message

_NEXT_TO_NOTHING = 60  # characters
_MOST_IMAGES = 40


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
    elif reveal(message.envelope.sender_name[:100]).tricks:
        yield [DISGUISED]


def wording_runs(message: Message) -> Runs:
    """What was said, without who sent it or how."""
    yield subject_tokens(message.envelope.subject)
    text = message.text
    if len(text) < _NEXT_TO_NOTHING:  # a picture, or styles that were misread
        captions = [image.text for image in message.images[:_MOST_IMAGES]]
        text = " ".join([text, message.alternative_text, *captions])
        text = text if text.strip() else message.hidden_text
    yield from body_runs(text)
