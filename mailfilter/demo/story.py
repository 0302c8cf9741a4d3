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

from mailfilter.account.learn.freshness import changes_since_fit, recipe
from mailfilter.config import Settings, load_settings
from mailfilter.demo.letters import FIRST_DAY, OWNER, SECOND_DAY, Letter, past
from mailfilter.demo.server import HOST, Pymap
from mailfilter.errors import MailfilterError
from mailfilter.store.facts import ModelInForce
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store, open_store
from mailfilter.text import counted

PASSWORD = "demo"
PATIENCE_SECONDS = 60
DAY = 86400
Result = TypeVar("Result")


class MailClient(imaplib.IMAP4_SSL):
    def put(self, letter: Letter, folder: str = "INBOX", flags: str = "", days_ago: float = 0) -> None:
        when = time.time() - days_ago * DAY
        self.append(folder, flags, imaplib.Time2Internaldate(when), letter.delivered(when))

    def find(self, letter: Letter) -> tuple[str, str]:
        """Its folder and UID."""
        for folder in ("Junk", "INBOX"):
            self.select(folder)
            _, [uids] = self.uid("SEARCH", "FROM", letter.address, "SUBJECT", f'"{letter.subject}"')
            if uids:
                return folder, uids.split()[-1].decode()
        raise MailfilterError(f"The demo's server has lost the message from {letter.address}.")

    def move(self, letter: Letter, folder: str) -> None:
        self.uid("MOVE", self.find(letter)[1], folder)


class Daemon:
    def __init__(self, settings: Settings, process: subprocess.Popen[bytes], log: Path) -> None:
        self._settings, self._process, self._log = settings, process, log

    def wait_for(self, look: Callable[[Store], Result | None]) -> Result:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with open_store(self._settings.account_dir(self._settings.accounts[0]), "read") as store:
                if result := look(store):
                    return result
            time.sleep(0.1)
        raise MailfilterError(f"The daemon did not get on with the demo. Its log:\n{self._log.read_text()}")

    def await_model(self, corrections: int = 0) -> dict[str, int]:
        """Return the lessons behind it."""
        wanted = recipe(self._settings)

        def lessons(store: Store) -> dict[str, int] | None:
            has_heard = sum(store.lessons.corrections().values()) >= corrections
            is_fitted = store.facts.get(ModelInForce).levels and not changes_since_fit(store, wanted)[0]
            return dict(store.lessons.counts().items()) if has_heard and is_fitted else None

        return self.wait_for(lessons)

    def await_decision(self, letter: Letter) -> Entry:
        def decision(store: Store) -> Entry | None:
            for entry in store.journal.decided(0, len(FIRST_DAY + SECOND_DAY)):
                if (entry.sender, entry.subject) == (letter.address, letter.subject):
                    return entry if entry.verdict != "spam" or entry.moved_to else None
            return None

        return self.wait_for(decision)


@contextmanager
def running_daemon(server: Pymap, folder: Path) -> Iterator[Daemon]:
    config, log = folder / "config.yaml", folder / "log"
    account = {"host": HOST, "port": server.port, "user": OWNER, "password": PASSWORD}
    accounts = [account | {"ca_file": str(server.ca_file)}]
    config.touch(0o600)
    config.write_text(yaml.safe_dump({"state_dir": "state", "poll_seconds": 0.5, "accounts": accounts}))
    command = [sys.executable, "-P", "-m", "mailfilter", "run", "--config", str(config)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield Daemon(load_settings(config), process, log)
        finally:
            process.terminate()
            process.wait()  # after Ctrl-C, Popen itself would not


def tell() -> None:
    with tempfile.TemporaryDirectory(prefix="mailfilter-demo-") as folder, Pymap() as server:
        server.add_user(OWNER, PASSWORD)
        tls = ssl.create_default_context(cafile=server.ca_file)
        client = MailClient(HOST, server.port, ssl_context=tls, timeout=PATIENCE_SECONDS)
        client.login(OWNER, PASSWORD)
        client.create("Junk")
        _heading("1. The daemon starts on a made-up mailbox, on a real IMAP server.")
        for letter in past():
            client.put(letter, "Junk" if letter.is_spam else "INBOX", r"(\Seen)", days_ago=10)
        with running_daemon(server, Path(folder)) as daemon:
            _play(client, daemon)
        client.logout()


def _play(client: MailClient, daemon: Daemon) -> None:
    lessons = daemon.await_model()
    click.echo(f"   It learned from {lessons['ham']} messages in the inbox and {lessons['spam']} in Junk.")

    _heading("\n2. New mail arrives. Two of these were written to fool it.")
    mistakes = _deliver(client, daemon, FIRST_DAY)

    _heading(f"\n3. You correct {counted(len(mistakes), 'mistake')}, as you would in any mail client.")
    for letter in mistakes:
        client.move(letter, "Junk" if letter.is_spam else "INBOX")
        click.echo(f"   {'into Junk' if letter.is_spam else 'out of Junk':12} {letter.subject}")
    daemon.await_model(corrections=len(mistakes))

    _heading("\n4. More of the same arrives.")
    right = len(SECOND_DAY) - len(_deliver(client, daemon, SECOND_DAY))
    click.echo(f"\n{right} of {len(SECOND_DAY)} were sorted rightly. For your own mailbox: mailfilter setup")


def _deliver(client: MailClient, daemon: Daemon, letters: Sequence[Letter]) -> list[Letter]:
    """Return those that ended in the wrong folder."""
    for letter in letters:
        client.put(letter)
    mistakes = []
    for letter in letters:
        entry = daemon.await_decision(letter)
        folder = client.find(letter)[0]
        line = f"   {folder:5}  {letter.subject:34} {entry.rule or f'score {entry.score:+.1f}':15}"
        if letter.is_spam != (folder == "Junk"):
            mistakes.append(letter)
            line += click.style("a miss" if letter.is_spam else "a false alarm", fg="yellow")
        click.echo(line.rstrip())
    return mistakes


def _heading(text: str) -> None:
    click.secho(text, bold=True)
