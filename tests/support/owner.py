"""The person behind one fresh account: their mail client, their config file and their commands.

A message is named by its bytes: `spam = owner.put(letters.spam())`, then `owner.where(spam) == ["Junk"]`.
"""

import json
import logging
import os
import signal
import socket
import ssl
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import yaml
from click.testing import CliRunner
from imapclient import IMAPClient

from mailfilter.cli.main import mailfilter
from tests.support.letters import OWNER, Letters
from tests.support.servers import HOST, PASSWORD, SPECIAL_FOLDERS, Pymap, wait_for

SEEN, DELETED, FLAGGED, ANSWERED = r"\Seen", r"\Deleted", r"\Flagged", r"\Answered"
# How mail clients move a message. "copy" leaves the original behind, marked \Deleted.
STYLES = ("move", "copy", "append")
MAILFILTER = [sys.executable, "-m", "mailfilter"]


class Stored(NamedTuple):
    uid: int
    raw: bytes
    flags: frozenset


class Owner:
    """Keyword arguments are top-level config keys; None drops a key."""

    starter = "none"  # unless given. The account tests have the shipped one.

    def __init__(self, server, folder, user=None, password=PASSWORD, **settings):
        self.server, self.folder, self.password = server, folder, password
        self.user = user or f"u{uuid.uuid4().hex[:12]}"
        self.config, self.state_dir = folder / "config.yaml", folder / "state"
        self.letters, self.daemons = Letters(), []
        self.settings = {"state_dir": str(self.state_dir), "starter": self.starter}
        self.account = {"host": HOST, "port": server.port, "user": self.user, "password": password}
        self.account["ca_file"] = str(server.ca_file)
        folder.mkdir(parents=True, exist_ok=True)
        self.configure(**settings)
        server.add_user(self.user, password)
        self.connect()
        if isinstance(server, Pymap):
            for name in SPECIAL_FOLDERS:
                self.imap.create_folder(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for daemon in self.daemons:
            daemon.kill()
        with suppress(OSError):
            self.imap.shutdown()

    # The config file

    def configure(self, account=None, **settings):
        """Change top-level keys, and with `account` the account's keys."""
        self.settings = {key: value for key, value in (self.settings | settings).items() if value is not None}
        self.account = {
            k: value for k, value in (self.account | (account or {})).items() if value is not None
        }
        self.config.touch(0o600)
        self.config.write_text(yaml.safe_dump({"accounts": [self.account]} | self.settings))

    # The mail client

    def connect(self):
        tls = ssl.create_default_context(cafile=self.server.ca_file)
        self.imap = IMAPClient(HOST, self.server.port, ssl_context=tls, timeout=60)
        self.imap.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.imap.normalise_times = False
        if (self.user + self.password).isascii() and " " not in self.user:
            self.imap.login(self.user, self.password)
        else:
            self.imap.plain_login(self.user, self.password)

    def put(self, raw, folder="INBOX", flags=(), age_days=0):
        self.imap.append(folder, raw, flags, datetime.now(UTC) - timedelta(days=age_days))
        return raw

    def file_history(self, ham=60, spam=30):
        """Fill the inbox with read good mail and Junk with spam, 5 to 25 days old."""
        for number in range(ham):
            age = 25 - 20 * number / ham
            self.put(self.letters.ham(age_days=age), "INBOX", [SEEN], age)
        for number in range(spam):
            age = 25 - 20 * number / spam
            self.put(self.letters.spam(age_days=age), "Junk", [], age)

    def folders(self):
        listing = self.imap.list_folders()
        return sorted(name for flags, _, name in listing if b"\\noselect" not in map(bytes.lower, flags))

    def stored(self, folder):
        """Everything in a folder, \\Deleted messages too."""
        self.imap.select_folder(folder, readonly=True)
        uids = self.imap.search("ALL")
        fetched = self.imap.fetch(uids, ["FLAGS", "BODY.PEEK[]"]) if uids else {}
        return [
            Stored(uid, data[b"BODY[]"], frozenset(map(bytes.decode, data[b"FLAGS"])) - {r"\Recent"})
            for uid, data in sorted(fetched.items())
            if data.get(b"BODY[]") is not None  # a running daemon may move it while we look
        ]

    def messages(self, folder):
        return [message.raw for message in self.stored(folder) if DELETED not in message.flags]

    def snapshot(self):
        return {folder: self.stored(folder) for folder in self.folders()}

    def where(self, raw):
        """One folder name for each live copy of exactly these bytes."""
        return [folder for folder in self.folders() for found in self.messages(folder) if found == raw]

    def wait_until_in(self, raw, folder, seconds=30):
        wait_for(lambda: raw in self.messages(folder), seconds, f"the message to reach {folder}")

    def select(self, raw, folder):
        """Open the folder for writing, and return the live copy of the message."""
        found = [each for each in self.stored(folder) if each.raw == raw and DELETED not in each.flags]
        assert found, f"the message is not in {folder}"
        self.imap.select_folder(folder)
        return found[0]

    def flag(self, raw, *flags, folder="INBOX"):
        self.imap.add_flags([self.select(raw, folder).uid], flags, silent=True)

    def unflag(self, raw, *flags, folder="INBOX"):
        self.imap.remove_flags([self.select(raw, folder).uid], flags, silent=True)

    def move_all(self, source, target, count=None):
        """Select the newest `count` messages, or all, and move them in one gesture."""
        self.imap.select_folder(source)
        self.imap.move(self.imap.search("ALL")[-(count or 0) :], target)

    def send(self, to, **details):
        """Put a message of the owner's in Sent."""
        headers = {"Received": None, "Authentication-Results": None} | details.pop("headers", {})
        return self.put(self.letters.write(OWNER, to=to, headers=headers, **details), "Sent", [SEEN])

    def delete(self, raw, folder):
        uid = self.select(raw, folder).uid
        self.imap.add_flags([uid], [DELETED], silent=True)
        self.imap._imap.uid("EXPUNGE", str(uid))  # also when the server hides UIDPLUS

    def move(self, raw, source, target, style="move"):
        message = self.select(raw, source)
        if style == "move":
            status, reply = self.imap._imap.uid("MOVE", str(message.uid), self.imap._normalise_folder(target))
            assert status == "OK", reply
        elif style == "copy":
            self.imap.copy([message.uid], target)
            self.imap.add_flags([message.uid], [DELETED], silent=True)
        else:
            self.imap.append(target, raw, sorted(message.flags))
            self.delete(raw, source)

    def renumber(self, *folders):
        """Dovecot only. Our own session would keep the old index open."""
        self.imap.logout()
        for folder in folders:
            self.server.renumber(self.user, folder)
        self.connect()

    # The commands

    def cli(self, *arguments, exit_code=0, input=None):
        """Run a command in this process, and return click's Result. exit_code=None takes any."""
        with process_state_kept():
            result = CliRunner().invoke(
                mailfilter,
                [*map(str, arguments), "--config", str(self.config)],
                input=input,
                catch_exceptions=False,
            )
        assert exit_code in (None, result.exit_code), f"exit {result.exit_code}:\n{result.output}"
        return result

    def run_once(self, *options, exit_code=0):
        return self.cli("run", "--once", *options, exit_code=exit_code)

    def status(self):
        """The first account of `status --json`."""
        return json.loads(self.cli("status", "--json").stdout)["accounts"][0]

    def corrections(self):
        """(spam, ham)"""
        corrections = self.status()["corrections"]
        return corrections["spam"], corrections["ham"]

    def lessons(self):
        """(spam, ham), corrections included"""
        lessons = self.status()["lessons"]
        return lessons["spam"], lessons["ham"]

    def problem(self):
        return self.status()["problem"] or ""

    def tally(self):
        status = self.status()
        return {key: status[key] for key in ("corrections", "lessons", "moved")}

    def assert_at_rest(self):
        """A further pass changes nothing."""
        before = self.snapshot(), self.tally()
        self.run_once()
        assert (self.snapshot(), self.tally()) == before

    def keep(self, raw=None):
        """Deliver good mail, and let a pass leave it in the inbox."""
        raw = self.put(raw or self.letters.ham())
        self.run_once()
        assert self.where(raw) == ["INBOX"]
        return raw

    def correct(self, *messages):
        """Deliver mail, and move to Junk what a pass leaves in the inbox."""
        for raw in messages:
            self.put(raw)
        self.configure(account={"watch_only": True})
        self.run_once()
        self.configure(account={"watch_only": None})
        for raw in messages:
            self.move(raw, "INBOX", "Junk")
        self.run_once()

    def sorts(self, *messages):
        """Deliver mail, and return the folder that a pass leaves each message in."""
        for raw in messages:
            self.put(raw)
        self.run_once()
        junk = self.messages("Junk")
        return ["Junk" if raw in junk else "INBOX" for raw in messages]

    def history(self, *options):
        return json.loads(self.cli("history", "--json", *options).stdout)

    def junk(self, folder="Junk"):
        """Deliver mail from the blocked domain, and let a pass move it."""
        raw = self.put(self.letters.blocked())
        self.run_once()
        assert self.where(raw) == [folder]
        return raw

    def state_file(self, name):
        [path] = self.state_dir.glob(f"*/{name}")
        return path

    def start_daemon(self, *options, env=None, command=MAILFILTER):
        """Start `mailfilter run` as a process, which ends with the test at the latest."""
        log = self.folder / f"daemon-{len(self.daemons)}.log"
        self.daemons.append(Daemon([*command, "run", *options, "--config", str(self.config)], log, env))
        return self.daemons[-1]


class Daemon(subprocess.Popen):
    def __init__(self, command, log_file, env=None):
        self.log_file = log_file
        with log_file.open("w") as log:
            super().__init__(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | (env or {}),
                start_new_session=True,
            )

    def log(self):
        return self.log_file.read_text()

    def stop(self, seconds=5):
        """Send SIGTERM, and return the exit status."""
        self.terminate()
        return self.wait(seconds)

    def kill(self):
        """SIGKILL for it and for any child that is fitting a model."""
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()


@contextmanager
def process_state_kept():
    """Undo what a command may do to a process that it believes is its own."""
    signals = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)}
    loggers = [(log, log.level, log.handlers[:]) for log in map(logging.getLogger, (None, "mailfilter"))]
    umask = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(umask)
        for number, handler in signals.items():
            if signal.getsignal(number) is not handler:
                signal.signal(number, handler)
        for logger, level, handlers in loggers:
            logger.setLevel(level)
            logger.handlers[:] = handlers
