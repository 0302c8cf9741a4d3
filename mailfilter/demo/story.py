"""The demo: play a mailbox's owner beside the real daemon, and print what the server then shows."""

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
from mailfilter.demo.client import PASSWORD, PATIENCE_SECONDS, MailClient
from mailfilter.demo.letters import OWNER, WARD, Letter
from mailfilter.demo.server import HOST, Pymap
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store, open_store

Result = TypeVar("Result")


class Daemon:
    """The daemon's process, watched through the owner's state."""

    def __init__(self, settings: Settings, process: subprocess.Popen[bytes], log: Path) -> None:
        self.settings = settings
        self._process = process
        self._log = log

    def wait_for(self, look: Callable[[Store], Result | None]) -> Result:
        """Call `look` again and again, until it finds something."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with open_store(self.settings.account_dir(self.settings.accounts[0]), "read") as store:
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
    config = folder / "config.yaml"
    log = folder / "log"
    account = {"host": HOST, "port": server.port, "password": PASSWORD, "ca_file": str(server.ca_file)}
    accounts = [
        account | {"user": OWNER, "folders": {"later": "Later"}},
        account | {"user": WARD, "name": "Mum", "looked_after_by": OWNER, "language": "de"},
    ]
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
    """Play the whole story. `epilogue` is called while the server and the daemon still run."""
    with tempfile.TemporaryDirectory(prefix="mailfilter-demo-") as folder, Pymap() as server:
        click.echo("The real daemon, on a real IMAP server, with made-up mail.")
        with MailClient(server, OWNER) as client, MailClient(server, WARD) as wards_client:
            client.put_sent(letters.QUESTION)
            wards_client.put_sent(letters.WARDS_LETTER)
            with running_daemon(server, Path(folder)) as daemon:
                _play(client, daemon)
                _look_after(client, wards_client, daemon)
                week = status_of(daemon.settings, daemon.settings.accounts[0], is_running=True)["week"]
                click.echo(f"\n{week_in_a_line(week)}.\nFor your own mailbox: mailfilter setup")
                epilogue(client, daemon)


def _play(client: MailClient, daemon: Daemon) -> None:
    settings = daemon.settings
    account = settings.accounts[0]
    click.echo("\n1. The first day of an empty mailbox. It has had no lesson yet.")
    _deliver(client, daemon, letters.FIRST_DAY)
    imitation = daemon.await_decision(letters.IMITATION)
    for reason in explain_past(settings, account, imitation).reasons[:3]:
        click.echo(f"{'':12}{reason.sentence}")

    click.echo("\n2. You want the library's news in the inbox, and one spam got through. You move both.")
    client.move(letters.NEWSLETTER, "INBOX")
    client.move(letters.PITCH, "Junk")
    daemon.wait_for(lambda store: sum(store.lessons.corrections().values()))

    click.echo("\n3. More of the same arrives.")
    _deliver(client, daemon, letters.SECOND_DAY)

    click.echo("\n4. Your provider puts the answer to a message of yours in Junk.")
    _deliver(client, daemon, [letters.REPLY], "Junk")


def _look_after(client: MailClient, wards_client: MailClient, daemon: Daemon) -> None:
    click.echo("\n5. You look after your mother, who reads German. A stranger writes to her under your name.")
    wards_client.put(letters.IMPOSTOR, "INBOX")
    _, warning = daemon.wait_for(lambda _: wards_client.note("INBOX", "mailfilter"))
    click.echo(f"   Her note:   {warning['Subject']}")
    uid, note = daemon.wait_for(lambda _: client.note("INBOX", "really"))
    click.echo(f"   Your note:  {note['Subject']}")
    click.echo("   You move your note to Junk. In her mailbox:")
    client.uid("MOVE", uid, "Junk")
    daemon.wait_for(lambda _: wards_client.lies_in(letters.IMPOSTOR, "Junk"))
    folder, _ = wards_client.find(letters.IMPOSTOR)
    click.echo(f"   {folder:5}  {letters.IMPOSTOR.subject}")


def _deliver(client: MailClient, daemon: Daemon, mail: Sequence[Letter], to: str = "INBOX") -> None:
    for letter in mail:
        client.put(letter, to)
    for letter in mail:
        entry = daemon.await_decision(letter)
        folder, _ = client.find(letter)
        click.echo(f"   {folder:5}  {letter.subject:32} {_why_it_lies_there(entry)}")


def _why_it_lies_there(entry: Entry) -> str | None:
    if entry.in_junk:
        return "returned from Junk"
    if entry.verdict == "spam":
        return "spam"
    return entry.category
