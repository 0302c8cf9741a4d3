"""SIGKILL the real daemon in mid-pass, again and again, while mail keeps arriving on Dovecot.

    python -m benchmarks.kills [--kills 1000] [--seed 1]

A proxy counts the daemon's commands. A random one sets off the kill, which lands up to a few milliseconds
later: while the server works on it, or while the daemon commits what it heard. Between two lives the owner
makes corrections. Spam goes to Junk, and mailings to Later. Every other mailbox is on a server
without MOVE.
"""

import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
from tqdm import tqdm

from mailfilter.cli.main import mailfilter
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.state import open_store
from tests.support.disasters import PROCESSES
from tests.support.kinds import mailing
from tests.support.letters import BLOCKED, Letters
from tests.support.owner import STYLES, Owner
from tests.support.providers import Server
from tests.support.proxy import WRITES, Proxy
from tests.support.servers import Dovecot

KILLS_A_MAILBOX = 50
DELIVERY_SECONDS = 0.15
LONGEST_DELAY_SECONDS = 0.004
COMMANDS_A_PASS = 45


def live(config: Path, log: Path) -> None:
    os.setsid()  # so that a kill also takes the child that fits the model
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), sys.stderr.fileno())
    mailfilter(["run", "--config", str(config)])


class Fuse:
    """A proxy rule that burns down with the daemon's commands. Half of the fuses count only its writes."""

    def __init__(self, chance: random.Random) -> None:
        self.pattern = chance.choice([WRITES, "(?!GREETING|CAPABILITY|LOGIN|ID |IDLE)"])
        self.left = chance.randint(1, 3 if self.pattern == WRITES else COMMANDS_A_PASS)
        self.is_after_reply = chance.random() < 0.5
        self.is_out = threading.Event()
        self.last = ""

    def __call__(self, command, forward):
        self.last = " ".join(command.text.split()[: 2 if command.matches("UID ") else 1])
        self.left -= bool(command.matches(self.pattern))
        if self.left <= 0 and not self.is_after_reply:
            self.is_out.set()
        reply = forward(command)
        if self.left <= 0:
            self.is_out.set()
        return reply


class Trial:
    """One mailbox, and the truth about it."""

    def __init__(self, owner: Owner, proxy: Proxy, chance: random.Random) -> None:
        self.owner, self.proxy, self.chance = owner, proxy, chance
        self.belongs: dict[bytes, str] = {}  # in the order of delivery
        self.taught: dict[bytes, str] = {}
        self.is_over = threading.Event()

    def deliver(self) -> None:
        chance, letters = random.Random(self.chance.random()), Letters(seed=2)
        while not self.is_over.wait(DELIVERY_SECONDS):
            # Good mail shares no wording, so the block list alone says what the daemon should move.
            text = " ".join(chance.randbytes(4).hex() for _ in range(40))
            is_spam = chance.random() < 0.6
            sender = f"s{letters.count}@{BLOCKED if is_spam else 'good.example'}"
            raw = letters.write(sender, text[:26], text, is_signed=True)
            folder = "Junk" if is_spam else "INBOX"
            if chance.random() < 0.25:
                raw, folder = mailing(letters), "Later"
            self.belongs[raw] = folder
            self.owner.server.deliver_many(self.owner.user, [raw])

    def kill_once(self) -> str:
        """Return the last command that the daemon had sent."""
        fuse = Fuse(self.chance)
        self.proxy.rules.append(fuse)
        daemon = PROCESSES.Process(target=live, args=(self.owner.config, self.owner.folder / "log"))
        daemon.start()
        is_in_time = fuse.is_out.wait(120)
        time.sleep(self.chance.uniform(0, LONGEST_DELAY_SECONDS))
        daemon.kill()  # its group may not exist yet
        with suppress(ProcessLookupError):
            os.killpg(daemon.pid, signal.SIGKILL)
        daemon.join()
        self.proxy.rules.remove(fuse)
        if not is_in_time or daemon.exitcode != -signal.SIGKILL:
            raise click.ClickException(f"The daemon gave up:\n{(self.owner.folder / 'log').read_text()}")
        return fuse.last

    def correct(self) -> None:
        """Junk a message that the daemon has seen or, more rarely, rescue one that it moved."""
        inbox, junk = set(self.owner.messages("INBOX")), set(self.owner.messages("Junk"))
        delivered = [raw for raw in list(self.belongs) if raw not in self.taught]
        moved = [raw for raw in delivered if raw in junk - inbox]
        if not moved:
            return
        seen = [raw for raw in delivered[: delivered.index(moved[-1])] if self.belongs[raw] == "INBOX"]
        if self.chance.random() < 0.4:
            raw, source, target, label = moved[-1], "Junk", "INBOX", "ham"
        elif seen and seen[-1] in inbox:
            raw, source, target, label = seen[-1], "INBOX", "Junk", "spam"
        else:
            return
        self.owner.move(raw, source, target, self.chance.choice(STYLES))
        self.belongs[raw], self.taught[raw] = target, label

    def faults(self) -> Counter[str]:
        """Mislabelled: in the wrong folder, or with a lesson other than the one that the owner gave."""
        found = {folder: Counter(self.owner.messages(folder)) for folder in self.owner.folders()}
        with open_store(self.owner.state_file("state.db").parent, "read") as store:
            lessons = store.lessons.all()
        faults = Counter(delivered=len(self.belongs), corrections=len(self.taught))
        for raw, folder in self.belongs.items():
            copies = sum(messages[raw] for messages in found.values())
            lesson = lessons.get(read_envelope(raw).identity)
            label = lesson and ("spam" if lesson.is_spam else "ham")
            faults["lost"] += copies == 0
            faults["duplicated"] += copies > 1
            is_mislabelled = not found[folder][raw] or label != self.taught.get(raw)
            faults["mislabelled"] += is_mislabelled
            if is_mislabelled:
                places = [name for name, messages in found.items() if messages[raw]]
                click.echo(
                    f"A message belongs in {folder}, taught as {self.taught.get(raw)}. "
                    f"It is in {places}, and its lesson is {lesson and lesson.evidence}."
                )
        return faults

    def run(self, kills: int, progress: tqdm) -> Counter[str]:
        postman = threading.Thread(target=self.deliver, daemon=True)
        postman.start()
        moments: Counter[str] = Counter()
        for _ in range(kills):
            moments[self.kill_once()] += 1
            if self.chance.random() < 0.3:
                self.correct()
            progress.update()
        self.is_over.set()
        postman.join()
        self.owner.run_once()
        return moments


@click.command(help=__doc__)
@click.option("--kills", default=1000, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(kills: int, seed: int) -> None:
    chance = random.Random(seed)
    moments: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    with (
        Dovecot() as server,
        tempfile.TemporaryDirectory() as scratch,
        tqdm(total=kills, disable=None) as progress,
    ):
        for number, done in enumerate(range(0, kills, KILLS_A_MAILBOX)):
            with (
                Proxy(server, Server(without=["MOVE"] * (number % 2))) as proxy,
                Owner(server, Path(scratch, str(number)), block=[BLOCKED]) as owner,
            ):
                owner.configure(account={"port": proxy.port, "folders": {"later": "Later"}})
                owner.imap.select_folder("INBOX")  # which makes its files
                trial = Trial(owner, proxy, chance)
                moments += trial.run(min(KILLS_A_MAILBOX, kills - done), progress)
                totals.update(trial.faults())
    click.echo(f"{kills} kills, {kills - moments['IDLE']} of them inside a pass. The last command sent:")
    for name, count in moments.most_common():
        click.echo(f"{count:6}  {name}")
    click.echo(", ".join(f"{name} {count}" for name, count in totals.items()))
    sys.exit(any(totals[name] for name in ("lost", "duplicated", "mislabelled")))


if __name__ == "__main__":
    main()
