"""Deliveries, the owner's moves, purges, renumbering and crashes, in any order, against the real pass."""

from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from mailfilter.account.passes import Sorter
from mailfilter.config.load import parse_settings
from mailfilter.domain.places import Flags
from mailfilter.imap.server import Server
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.state import open_store
from tests.support.letters import BLOCKED, Letters
from tests.support.memory import MemorySession, NoModeller

CONFIG = f"""
block: [{BLOCKED}]
accounts: [{{host: localhost, user: me, password: secret}}]
"""
SETTINGS = parse_settings(CONFIG, Path("config.yaml"))
KEPT = ("INBOX", "Archive", "Projects")
FOLDERS = st.sampled_from((*KEPT, "Junk", "Trash"))
STYLES = st.sampled_from(("move", "copy", "append"))
ANY = st.integers(0, 50)


class Crash(BaseException):
    pass


@dataclass
class Letter:
    raw: bytes
    is_due_in_junk: bool
    known_in: str | None = None  # where it lay at the last whole pass
    placed_in: str | None = None  # by the owner
    placings: set = field(default_factory=set)
    is_purged: bool = False
    is_from_junk: bool | None = None  # it lies in Junk, or was archived from there. None: we cannot be sure


class Life(RuleBasedStateMachine):
    @initialize(
        capabilities=st.sampled_from([("MOVE", "UIDPLUS"), ("UIDPLUS",), ()]),
        settle_hours=st.sampled_from([0, 48]),
    )
    def start(self, capabilities, settle_hours):
        self.settings = replace(SETTINGS, settle_hours=settle_hours)
        self.server, self.letters, self.mail = MemorySession(capabilities), Letters(), []
        self.stack = ExitStack()
        self.store = self.stack.enter_context(open_store(Path("unused"), "empty"))
        self.renumbered, self.was_disturbed, self.has_crashed = set(), False, False
        self.others_deleted = []
        assert isinstance(self.server, Server)
        for _ in range(8):
            self.server.put(self.letters.ham(), "Projects", Flags.SEEN)
        self.run_pass()

    def teardown(self):
        if hasattr(self, "stack"):
            self.whole_pass()
            self.stack.close()

    def run_pass(self, on_step=lambda: None):
        database = self.store.db

        def commit():
            on_step()
            type(database).commit(database)
            on_step()

        self.server.on_command, database.commit, self.server.open_folder = on_step, commit, None
        with suppress(Crash):
            Sorter(
                self.server, NoModeller(self.settings, self.settings.accounts[0], self.store)
            ).make_whole_pass()
        self.server.on_command = lambda: None
        del database.commit

    def correction(self, letter):
        entries = self.store.journal.find(read_envelope(letter.raw).identity)
        return next((entry.label for entry in entries if entry.is_correction), None)

    def is_near_copy(self, letter):
        """The made-up mail repeats its sentences, so junking one message may take another with it."""
        return any(
            one.rule == "near copy" for one in self.store.journal.find(read_envelope(letter.raw).identity)
        )

    def pick(self, number):
        """A message with one copy: the owner does not meddle with a move that is half done."""
        single = [letter for letter in self.mail if len(self.server.find(letter.raw)) == 1]
        return single[number % len(single)] if single else None

    @rule(is_spam=st.booleans(), folder=st.sampled_from(["INBOX", "INBOX", "INBOX", "Junk"]))
    def deliver(self, is_spam, folder):
        raw = self.letters.blocked() if is_spam else self.letters.ham()
        self.server.put(raw, folder)
        self.mail.append(Letter(raw, is_spam or folder == "Junk"))

    @precondition(lambda self: self.mail)
    @rule(number=ANY, destination=FOLDERS, style=STYLES)
    def owner_moves(self, number, destination, style):
        if not (letter := self.pick(number)):
            return
        [(source, uid)] = self.server.find(letter.raw)
        if source == destination:
            return
        copies = self.server.shelves[source].copies
        if style == "append":
            self.server.put(letter.raw, destination, copies[uid].flags)
        else:
            self.server.shelves[destination].add(copies[uid])
        if style == "copy":
            copies[uid].flags |= Flags.DELETED
            self.others_deleted.append(copies[uid])
        else:
            del copies[uid]
        letter.placed_in = destination
        letter.placings.add("spam" if destination == "Junk" else "ham" if destination in KEPT else None)
        self.was_disturbed |= letter.known_in is None

    @precondition(lambda self: self.mail)
    @rule(number=ANY)
    def owner_reads(self, number):
        if letter := self.pick(number):
            [(folder, uid)] = self.server.find(letter.raw)
            self.server.shelves[folder].copies[uid].flags |= Flags.SEEN
            letter.is_due_in_junk &= folder == "Junk"

    @rule(folder=st.sampled_from(["Junk", "Trash"]))
    def purge(self, folder):
        purged = self.server.shelves[folder].copies
        self.others_deleted = [
            one for one in self.others_deleted if all(one is not p for p in purged.values())
        ]
        inside = [
            letter for letter in self.mail if any(name == folder for name, _ in self.server.find(letter.raw))
        ]
        purged.clear()
        for letter in inside:
            letter.is_purged = not self.server.find(letter.raw)
            self.was_disturbed |= letter.known_in != folder

    @precondition(lambda self: not self.has_crashed or self.server.can("MOVE"))
    @rule(folder=FOLDERS)
    def renumber(self, folder):
        """Not after a COPY that was cut short: with its UID gone, we rightly dare not delete the original."""
        self.server.renumber(folder)
        self.others_deleted = []
        self.renumbered.add(folder)

    @rule(steps=st.integers(0, 70))
    def crash(self, steps):
        countdown = iter(range(steps))

        def on_step():
            if next(countdown, None) is None:
                raise Crash

        self.run_pass(on_step)
        self.has_crashed = True

    @rule()
    def whole_pass(self):
        corrections = [self.correction(letter) for letter in self.mail]
        self.run_pass()
        for letter, earlier in zip(self.mail, corrections, strict=True):
            self.check(letter, earlier)
        self.renumbered, self.was_disturbed, self.has_crashed = set(), False, False

        snapshot = deepcopy(self.server.shelves), self.store.lessons.all(), self.store.lessons.corrections()
        self.run_pass()
        assert (self.server.shelves, self.store.lessons.all(), self.store.lessons.corrections()) == snapshot

    def check(self, letter, earlier_correction):
        folders = [name for name, _ in self.server.find(letter.raw)]
        assert len(folders) == (0 if letter.is_purged else 1)
        if letter.is_purged:
            return
        [folder], before = folders, letter.known_in
        if before and letter.placed_in:
            assert folder == letter.placed_in, "the owner's last word is final"
        if self.is_near_copy(letter):
            assert any("spam" in other.placings for other in self.mail)
        elif not (before or letter.placings or self.renumbered or self.was_disturbed):
            assert (folder == "Junk") == letter.is_due_in_junk or (self.has_crashed and folder == "Junk")
        if before and not self.has_crashed and not self.renumbered:
            is_rescue = letter.is_from_junk and folder in ("INBOX", "Projects") and folder != before
            taught = "spam" if folder == "Junk" != before else "ham" if is_rescue else None
            if letter.is_from_junk is not None or folder == "Junk":
                assert self.correction(letter) == (taught or earlier_correction)
        if folder in ("Junk", "INBOX"):
            letter.is_from_junk = folder == "Junk"
        elif self.has_crashed or self.renumbered or not before:
            letter.is_from_junk = None
        elif folder != "Archive":
            letter.is_from_junk = False if folder == "Projects" and letter.is_from_junk is not None else None
        letter.known_in, letter.placed_in = folder, letter.placed_in if before else None

    @invariant()
    def nothing_is_lost(self):
        assert all(self.server.find(letter.raw) or letter.is_purged for letter in self.mail)

    @invariant()
    def only_the_owner_corrects(self):
        assert all(self.correction(letter) in {None, *letter.placings} for letter in self.mail)

    @invariant()
    def other_clients_deleted_mail_survives(self):
        present = {id(copy) for shelf in self.server.shelves.values() for copy in shelf.copies.values()}
        assert all(id(copy) in present for copy in self.others_deleted)


TestLife = Life.TestCase
TestLife.settings = settings(
    max_examples=150,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
