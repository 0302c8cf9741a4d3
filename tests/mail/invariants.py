"""What must hold for any bytes at all. The tests and benchmarks/fuzz.py share it."""

import re
from dataclasses import astuple, replace

from mailfilter.clues.tokens import tokenize
from mailfilter.mail import limits
from mailfilter.mail.envelope import read_envelope
from mailfilter.mail.message import read_message


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | frozenset):
        for item in value:
            yield from strings_in(item)


def check_bounds(raw):
    message = read_message(raw)
    "".join([*strings_in(astuple(message)), *tokenize(message)]).encode()  # raises on a lone surrogate
    envelope = message.envelope
    assert all(len(text) <= limits.MAX_FIELD_LENGTH for text in strings_in(astuple(envelope)))
    assert len(envelope.recipients) <= limits.MAX_RECIPIENTS
    assert len(envelope.references) <= limits.MAX_REFERENCES
    assert len(message.headers) <= limits.MAX_HEADERS
    assert len(message.parts) <= limits.MAX_PARTS
    assert max(len(message.links), len(message.images)) <= limits.MAX_LINKS
    return message


def check_reading(raw):
    message = check_bounds(raw)
    if b"\r" in raw:
        return
    header_block = re.split(rb"(?m)(?<=^\n)", raw, maxsplit=1)[0]
    envelope = read_envelope(header_block)
    assert envelope == replace(message.envelope, author=envelope.author)  # a bounce's body adds to the author
    assert read_message(raw.replace(b"\n", b"\r\n")) == message
