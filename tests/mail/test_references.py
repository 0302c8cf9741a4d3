"""A message that cites only itself, under its own id or a store's, is no reply."""

import pytest

from mailfilter.mail.envelope import read_envelope
from mailfilter.mail.message import read_message
from tests.support.proton import as_bridge_shows

STORE_ID = "<k3J==@protonmail.internalid>"


def message(*fields):
    return "\r\n".join(["From: ann@example.org", *fields, "", "Hello"]).encode()


@pytest.mark.parametrize(
    ("field", "references"),
    [
        (f"References: {STORE_ID}", ()),
        (f"References: <c@protonmail.conversationid> {STORE_ID}", ()),
        ("References: <me@example.org>", ()),
        ("In-Reply-To: <me@example.org>", ()),
        (f"References: <a@x> <b@x> <me@example.org> {STORE_ID}", ("<b@x>", "<a@x>")),
        (f"In-Reply-To: {STORE_ID}", (STORE_ID,)),
    ],
)
def test_only_other_messages_are_answered(field, references):
    envelope = read_envelope(message("Message-ID: <me@example.org>", field))
    assert (envelope.references, envelope.author.references) == (references, references)


@pytest.mark.parametrize("fields", [[], ["Message-ID: <me@example.org>"], ["References: <a@x>"]])
def test_bridge_adds_no_field_that_a_sender_might_have_written(fields):
    raw = message(*fields)
    before = {name for name, _ in read_message(raw).headers}
    after = {name for name, _ in read_message(as_bridge_shows(raw)).headers}
    assert after - before == {"x-pm-internal-id"}
