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
from mailfilter.app.explain import explain_past
from mailfilter.app.status import in_a_line, status_of
from mailfilter.children import program
from mailfilter.config import Settings, load_settings
from mailfilter.demo.letters import (
    DAY_ONE,
    FIRST_DAY,
    IMITATION,
    NEWCOMER,
    OWNER,
    QUESTION,
    REPLY,
    SECOND_DAY,
    Letter,
    past,
)
from mailfilter.demo.server import HOST, Pymap
from mailfilter.domain.lesson import Label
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
    def __init__(self, server: Pymap, user: str) -> None:
        """Makes the mailbox too."""
        server.add_user(user, PASSWORD)
        tls = ssl.create_default_context(cafile=server.ca_file)
        super().__init__(HOST, server.port, ssl_context=tls, timeout=PATIENCE_SECONDS)
        self.user = user
        self.login(user, PASSWORD)
        for folder in ("Junk", "Sent"):
            self.create(folder)

    def put(self, letter: Letter, folder: str = "INBOX", flags: str = "", days_ago: float = 0) -> None:
        when = time.time() - days_ago * DAY
        self.append(folder, flags, imaplib.Time2Internaldate(when), letter.delivered(self.user, when))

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
        self.settings, self._process, self._log = settings, process, log

    def wait_for(self, user: str, look: Callable[[Store], Result | None]) -> Result:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with open_store(self.settings.account_dir(*self.settings.select(user)), "read") as store:
                if result := look(store):
                    return result
            time.sleep(0.1)
        raise MailfilterError(f"The daemon did not get on with the demo. Its log:\n{self._log.read_text()}")

    def await_model(self, corrections: int = 0) -> dict[Label, int]:
        """Return the lessons behind it."""
        wanted = recipe(self.settings)

        def lessons(store: Store) -> dict[Label, int] | None:
            has_heard = sum(store.lessons.corrections().values()) >= corrections
            is_fitted = store.facts.get(ModelInForce).levels and not changes_since_fit(store, wanted)[0]
            return store.lessons.counts() if has_heard and is_fitted else None

        return self.wait_for(OWNER, lessons)

    def await_decision(self, user: str, letter: Letter) -> Entry:
        def decision(store: Store) -> Entry | None:
            for entry in store.journal.decided(0, 100):
                if (entry.sender, entry.subject) == (letter.address, letter.subject):
                    return entry if entry.verdict != "spam" or entry.moved_to else None
            return None

        return self.wait_for(user, decision)


@contextmanager
def running_daemon(server: Pymap, folder: Path) -> Iterator[Daemon]:
    config, log = folder / "config.yaml", folder / "log"
    account = {"host": HOST, "port": server.port, "password": PASSWORD, "ca_file": str(server.ca_file)}
    accounts = [account | {"user": user} for user in (NEWCOMER, OWNER)]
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
        newcomer, owner = MailClient(server, NEWCOMER), MailClient(server, OWNER)
        owner.append("Sent", r"(\Seen)", imaplib.Time2Internaldate(time.time()), QUESTION)
        for letter in past():
            owner.put(letter, "Junk" if letter.is_spam else "INBOX", r"(\Seen)", days_ago=10)
        with running_daemon(server, Path(folder)) as daemon:
            _play_day_one(newcomer, daemon)
            _play_later_days(owner, daemon)
            epilogue(owner, daemon)
        for client in (newcomer, owner):
            client.logout()


def _play_day_one(client: MailClient, daemon: Daemon) -> None:
    _heading("1. The first day of an empty mailbox. It has had no lesson yet.")
    _deliver(client, daemon, DAY_ONE)
    [account], entry = daemon.settings.select(NEWCOMER), daemon.await_decision(NEWCOMER, IMITATION)
    for reason in explain_past(daemon.settings, account, entry).reasons[:3]:
        click.echo(f"{'':12}{reason.sentence}")


def _play_later_days(client: MailClient, daemon: Daemon) -> None:
    lessons = daemon.await_model()
    _heading(
        f"2. An older mailbox. It learned from {lessons['ham']} good messages and {lessons['spam']} spams."
    )
    click.echo("   New mail arrives. Two of these were written to fool it.")
    mistakes = _deliver(client, daemon, FIRST_DAY)

    _heading(f"3. You correct {counted(len(mistakes), 'mistake')}, as you would in any mail client.")
    for letter in mistakes:
        client.move(letter, "Junk" if letter.is_spam else "INBOX")
        click.echo(f"   {'into Junk' if letter.is_spam else 'out of Junk':12} {letter.subject}")
    daemon.await_model(corrections=len(mistakes))

    _heading("4. More of the same arrives.")
    right = len(SECOND_DAY) - len(_deliver(client, daemon, SECOND_DAY))
    click.echo(f"   {right} of {len(SECOND_DAY)} were sorted rightly.")

    _heading("5. Your provider puts the answer to a message of yours in Junk.")
    _deliver(client, daemon, [REPLY], "Junk")
    if activity := status_of(daemon.settings, *daemon.settings.select(OWNER), is_running=True).activity:
        click.echo(f"\nThis week: {in_a_line(activity.week)}.\nFor your own mailbox: mailfilter setup")


def _deliver(
    client: MailClient, daemon: Daemon, letters: Sequence[Letter], to: str = "INBOX"
) -> list[Letter]:
    """Return those that ended in the wrong folder."""
    for letter in letters:
        client.put(letter, to)
    mistakes = []
    for letter in letters:
        entry = daemon.await_decision(client.user, letter)
        folder = client.find(letter)[0]
        line = f"   {folder:5}  {letter.subject:34} {entry.rule or f'score {entry.score:+.1f}':15}"
        if letter.is_spam != (folder == "Junk"):
            mistakes.append(letter)
            line += click.style("a miss" if letter.is_spam else "a false alarm", fg="yellow")
        elif entry.in_junk:
            line += click.style("returned from Junk", fg="green")
        click.echo(line.rstrip())
    return mistakes


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)
