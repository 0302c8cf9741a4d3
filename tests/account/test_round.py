"""The owner's whole round, on plain Dovecot and on each imitation of a provider."""

import email.policy

import pytest

from tests.app.test_notes import text_of
from tests.support.kinds import mailing, receipt
from tests.support.owner import SEEN
from tests.support.proton import Proton
from tests.support.providers import Gmail, ICloud, Microsoft, NetEase, Server, Yahoo

PEST, FRIEND = "Pest <pest@far.example>", "Friend <friend@near.example>"
FOLDERS = {"later": "Later", "block": "Block", "allow": "Allow", "filing": ["Receipts"]}


class Round:
    """Each step leaves its mail where it is, so the later ones work in a mailbox that has a past."""

    def __init__(self, owner, provider, letters):
        self.owner, self.provider, self.letters = owner, provider, letters
        self.junk = provider.folders["Junk"]

    def folder(self, name):
        """Wherever the provider let it be made."""
        [found] = [one for one in self.owner.folders() if one.endswith(name)]
        return found

    def drag(self, raw, source, target):
        self.provider.drag(self.owner, raw, self.folder(source), self.folder(target))

    def lands(self, *messages, at="INBOX"):
        for raw in messages:
            self.owner.put(raw, at)
        self.owner.run_once()
        names = ("INBOX", self.junk, "Later", "Receipts")
        mail = {name: self.owner.messages(self.folder(name)) for name in names}
        return [name for raw in messages for name in names if raw in mail[name]]

    def letter(self, sender):
        return self.letters.ham("personal", sender=sender, is_signed=True)

    def spam_and_a_rescue(self):
        missed, rescued, trashed = self.letters.ham("work"), self.letters.blocked(), self.letters.blocked()
        caught = self.letters.spam("lottery")
        assert self.lands(missed, rescued, trashed, caught) == ["INBOX", *[self.junk] * 3]
        assert self.owner.corrections() == (0, 0)
        self.drag(missed, "INBOX", self.junk)
        self.drag(rescued, self.junk, "INBOX")
        self.owner.move(trashed, self.junk, self.provider.folders["Trash"])
        self.owner.run_once()
        assert (self.owner.messages("INBOX"), self.owner.messages(self.junk)) == ([rescued], [caught, missed])
        assert self.owner.corrections() == (1, 1)

    def later_and_filing(self):
        news, bill = mailing(self.letters), receipt(self.letters)
        assert self.lands(news, bill) == ["Later", "INBOX"]
        self.drag(news, "Later", "INBOX")
        self.drag(bill, "INBOX", "Receipts")
        filed = receipt(self.letters)
        assert self.lands(mailing(self.letters), filed) == ["INBOX", "Receipts"]
        self.owner.cli("undo", "--since", "1h", "--folder", self.folder("Receipts"))
        assert filed in self.owner.messages("INBOX")

    def block_and_lift(self):
        first = self.letter(PEST)
        assert self.lands(first) == ["INBOX"]
        self.drag(first, "INBOX", "Block")
        assert self.lands(self.letter(PEST)) == [self.junk]
        self.drag(first, "Block", "INBOX")
        assert self.lands(self.letter(PEST)) == ["INBOX"]

    def allow(self):
        first = self.letter(FRIEND)
        assert self.lands(first) == ["INBOX"]
        self.drag(first, "INBOX", "Allow")
        self.owner.run_once()
        assert self.lands(self.letter(FRIEND), at=self.junk) == ["INBOX"]

    def note(self):
        before = self.owner.messages("INBOX")
        self.owner.configure({"digest": "weekly"})
        self.owner.run_once()
        [note] = [raw for raw in self.owner.messages("INBOX") if raw not in before]
        assert "From blocked senders" in text_of(email.message_from_bytes(note, policy=email.policy.default))
        self.owner.flag(note, SEEN)


@pytest.mark.parametrize("model", [Server, Gmail, Microsoft, ICloud, Yahoo, NetEase, Proton])
def test_the_owners_round(proxied, bare_dovecot, letters, model):
    provider = model()
    owner = proxied(provider, server=bare_dovecot)
    provider.furnish(owner)
    owner.imap.create_folder(getattr(provider, "prefix", "") + "Receipts")
    owner.configure(account={"folders": FOLDERS})
    owner.run_once()

    steps = Round(owner, provider, letters)
    steps.spam_and_a_rescue()
    steps.later_and_filing()
    steps.block_and_lift()
    steps.allow()
    steps.note()

    owner.assert_at_rest()
    assert owner.corrections() == (1, 1)
    assert len(owner.proxy.sent("CREATE")) == 3  # Later, Block and Allow
    assert bool(owner.proxy.sent("UID MOVE")) == ("MOVE" in model.capabilities)
