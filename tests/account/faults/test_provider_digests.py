"""The digest in our models of hosted providers, where one message can lie in several folders."""

import email.policy

import pytest

from tests.app.test_notes import text_of
from tests.support.owner import SEEN
from tests.support.providers import Gmail, ICloud, Microsoft, Yahoo


@pytest.mark.parametrize("model", [Gmail, Microsoft, ICloud, Yahoo])
def test_the_digest_comes_once_and_teaches_nothing(at_provider, letters, model):
    owner = at_provider(model(), settle_hours=0)
    owner.configure({"digest": "weekly"})
    owner.put(letters.blocked(subject="Offer"))
    owner.run_once()
    [digest] = owner.messages("INBOX")
    text = text_of(email.message_from_bytes(digest, policy=email.policy.default))
    assert "From blocked senders: 1" in text and "Offer" in text and "This block was set" in text
    owner.flag(digest, SEEN)
    owner.run_once()
    owner.assert_at_rest()
    assert (owner.messages("INBOX"), owner.lessons()) == ([digest], (0, 0))
