"""The mail client of the people in the demo."""

import imaplib
import ssl
import time
from email import message_from_bytes, policy
from email.message import Message

import click

from mailfilter.demo.letters import Letter
from mailfilter.demo.server import HOST, Pymap
from mailfilter.errors import MailfilterError
from mailfilter.mail.envelope import OWN_ADDRESS

PASSWORD = "demo"
PATIENCE_SECONDS = 60


class MailClient(imaplib.IMAP4_SSL):
    def __init__(self, server: Pymap, user: str) -> None:
        """Makes the mailbox too."""
        server.add_user(user, PASSWORD)
        tls = ssl.create_default_context(cafile=server.ca_file)
        super().__init__(HOST, server.port, ssl_context=tls, timeout=PATIENCE_SECONDS)
        self.login(user, PASSWORD)
        self.user = user
        for folder in ("Junk", "Later", "Sent"):
            self.create(folder)

    def put(self, letter: Letter, folder: str) -> None:
        now = time.time()
        self.append(folder, "", imaplib.Time2Internaldate(now), letter.delivered(now, self.user))

    def lies_in(self, letter: Letter, folder: str) -> str | None:
        """Its UID there."""
        return self._search(folder, letter.address, letter.subject)

    def _search(self, folder: str, sender: str, subject: str) -> str | None:
        self.select(folder)
        _, [uids] = self.uid("SEARCH", "FROM", sender, "SUBJECT", f'"{subject}"')
        return uids.split()[-1].decode() if uids else None

    def find(self, letter: Letter) -> tuple[str, str]:
        """Its folder and UID."""
        for folder in ("Junk", "Later", "INBOX"):
            if uid := self.lies_in(letter, folder):
                return folder, uid
        raise MailfilterError(f"The demo's server has lost the message from {letter.address}.")

    def put_sent(self, message: bytes) -> None:
        self.append("Sent", r"(\Seen)", imaplib.Time2Internaldate(time.time()), message)

    def note(self, folder: str, word: str) -> tuple[str, Message] | None:
        """A note of mailfilter's with that word in its subject, and its UID."""
        uid = self._search(folder, OWN_ADDRESS, word)
        if uid is None:
            return None
        _, responses = self.uid("FETCH", uid, "(BODY.PEEK[])")
        _, raw = responses[0]
        return uid, message_from_bytes(raw, policy=policy.default)

    def move(self, letter: Letter, folder: str) -> None:
        _, uid = self.find(letter)
        self.uid("MOVE", uid, folder)
        click.echo(f"   to {folder:5}  {letter.subject}")
