"""The demo: play a mailbox's owner beside the real daemon, and print what the server then shows."""

import imaplib
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click
import yaml

from mailfilter.app.reports.explain import explain_past
from mailfilter.app.reports.status import status_of, week_in_a_line
from mailfilter.children import program
from mailfilter.config import Settings, load_settings
from mailfilter.demo import letters
from mailfilter.demo.letters import OWNER, Letter
from mailfilter.demo.server import HOST, Pymap
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store, open_store

PASSWORD = "demo"
PATIENCE_SECONDS = 60
Result = TypeVar("Result")


class MailClient(imaplib.IMAP4_SSL):
    def __init__(self, server: Pymap) -> None:
        """Makes the mailbox too."""
        server.add_user(OWNER, PASSWORD)
        tls = ssl.create_default_context(cafile=server.ca_file)
        super().__init__(HOST, server.port, ssl_context=tls, timeout=PATIENCE_SECONDS)
        self.login(OWNER, PASSWORD)
        for folder in ("Junk", "Later", "Sent"):
            self.create(folder)

    def put(self, letter: Letter, folder: str) -> None:
        self.append(folder, "", imaplib.Time2Internaldate(time.time()), letter.delivered(time.time()))

    def find(self, letter: Letter) -> tuple[str, str]:
        """Its folder and UID."""
        for folder in ("Junk", "Later", "INBOX"):
            self.select(folder)
            _, [uids] = self.uid("SEARCH", "FROM", letter.address, "SUBJECT", f'"{letter.subject}"')
            if uids:
                return folder, uids.split()[-1].decode()
        raise MailfilterError(f"The demo's server has lost the message from {letter.address}.")

    def move(self, letter: Letter, folder: str) -> None:
        self.uid("MOVE", self.find(letter)[1], folder)
        click.echo(f"   to {folder:5}  {letter.subject}")


class Daemon:
    def __init__(self, settings: Settings, process: subprocess.Popen[bytes], log: Path) -> None:
        self.settings, self._process, self._log = settings, process, log

    def wait_for(self, look: Callable[[Store], Result | None]) -> Result:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with open_store(self.settings.account_dir(*self.settings.accounts), "read") as store:
                if result := look(store):
                    return result
            time.sleep(0.1)
        raise MailfilterError(f"The daemon did not get on with the demo. Its log:\n{self._log.read_text()}")

    def await_decision(self, letter: Letter) -> Entry:
        def decision(store: Store) -> Entry | None:
            for entry in store.journal.decided(0):
                if (entry.sender, entry.subject) == (letter.address, letter.subject):
                    return None if store.intents.identities() else entry  # its move may be under way
            return None

        return self.wait_for(decision)


@contextmanager
def running_daemon(server: Pymap, folder: Path) -> Iterator[Daemon]:
    config, log = folder / "config.yaml", folder / "log"
    account = {"host": HOST, "port": server.port, "password": PASSWORD, "ca_file": str(server.ca_file)}
    accounts = [account | {"user": OWNER, "folders": {"later": "Later"}}]
    config.touch(0o600)
    config.write_text(yaml.safe_dump({"state_dir": "state", "poll_seconds": 0.5, "accounts": accounts}))
    command = [sys.executable, "-P", "-m", "mailfilter", "run", "--config", str(config)]
    with log.open("w") as output, program(command, stdout=output, stderr=output) as process:
        try:
            yield Daemon(load_settings(config), process, log)
        finally:
            process.terminate()
            process.wait()  # after Ctrl-C, Popen itself would not


def tell(epilogue: Callable[[MailClient, Daemon], object] = lambda *_: None) -> None:
    with tempfile.TemporaryDirectory(prefix="mailfilter-demo-") as folder, Pymap() as server:
        click.echo("The real daemon, on a real IMAP server, with made-up mail.")
        with MailClient(server) as client, running_daemon(server, Path(folder)) as daemon:
            client.append("Sent", r"(\Seen)", imaplib.Time2Internaldate(time.time()), letters.QUESTION)
            _play(client, daemon)
            epilogue(client, daemon)


def _play(client: MailClient, daemon: Daemon) -> None:
    settings, [account] = daemon.settings, daemon.settings.accounts
    click.echo("\n1. The first day of an empty mailbox. It has had no lesson yet.")
    _deliver(client, daemon, letters.FIRST_DAY)
    for reason in explain_past(settings, account, daemon.await_decision(letters.IMITATION)).reasons[:3]:
        click.echo(f"{'':12}{reason.sentence}")

    click.echo("\n2. You want the library's news in the inbox, and one spam got through. You move both.")
    client.move(letters.NEWSLETTER, "INBOX")
    client.move(letters.PITCH, "Junk")
    daemon.wait_for(lambda store: sum(store.lessons.corrections().values()))

    click.echo("\n3. More of the same arrives.")
    _deliver(client, daemon, letters.SECOND_DAY)

    click.echo("\n4. Your provider puts the answer to a message of yours in Junk.")
    _deliver(client, daemon, [letters.REPLY], "Junk")
    week = status_of(settings, account, is_running=True)["week"]
    click.echo(f"\n{week_in_a_line(week)}.\nFor your own mailbox: mailfilter setup")


def _deliver(client: MailClient, daemon: Daemon, mail: Sequence[Letter], to: str = "INBOX") -> None:
    for letter in mail:
        client.put(letter, to)
    for letter in mail:
        entry = daemon.await_decision(letter)
        why = "returned from Junk" if entry.in_junk else "spam" if entry.verdict == "spam" else entry.category
        click.echo(f"   {client.find(letter)[0]:5}  {letter.subject:32} {why}")
