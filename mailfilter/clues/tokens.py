"""Turn a message into the set of named clues that the model counts.

Lessons keep the hashes of these names, so they are a stored format: a renamed token is one that
every mailbox has to learn again.
"""

from collections.abc import Iterator, Sequence

from mailfilter.clues.acquaintance import NO_ACQUAINTANCE, Acquaintance
from mailfilter.clues.headers import header_tokens
from mailfilter.clues.layout import layout_tokens
from mailfilter.clues.wording import body_tokens, subject_tokens
from mailfilter.clues.world.questions import world_tokens
from mailfilter.mail.message import Message

_NEXT_TO_NOTHING = 60  # characters
_MOST_IMAGES = 40


def tokenize(message: Message, acquaintance: Acquaintance = NO_ACQUAINTANCE) -> set[str]:
    """Words of the body are bare; every other token is `kind:value`."""
    return next(tokenize_many([message], acquaintance))


def tokenize_many(messages: Sequence[Message], acquaintance: Acquaintance) -> Iterator[set[str]]:
    """One stage at a time, so that its code stays in the processor's caches."""
    mail = [message for message in messages if message.headers]
    world = [world_tokens(message, acquaintance) for message in mail]
    beyond_wording = zip(list(map(header_tokens, mail)), list(map(layout_tokens, mail)), world, strict=True)
    for message in messages:
        tokens = tokenize_wording(message)
        if message.headers:
            tokens.update(*next(beyond_wording))
        yield tokens


def tokenize_wording(message: Message) -> set[str]:
    """The tokens that mean the same in any mailbox: they tell what was said, not who sent it or how."""
    text = message.text
    if len(text) < _NEXT_TO_NOTHING:  # a picture, or styles that were misread
        text = " ".join(
            [text, message.alternative_text, *[image.text for image in message.images[:_MOST_IMAGES]]]
        )
        text = text if text.strip() else message.hidden_text
    tokens = body_tokens(text)
    tokens.update(subject_tokens(message.envelope.subject))
    return tokens
