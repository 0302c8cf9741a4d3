"""A mailbox in memory, which meets `Server`, for runs too many or too long for a server."""

import itertools
import time
from dataclasses import dataclass, field, replace

from mailfilter.account.learn.models import Modeller
from mailfilter.domain.places import Flags, Summary
from mailfilter.imap.errors import RenumberedError
from mailfilter.imap.listing import Listed
from mailfilter.imap.server import Fetched
from mailfilter.model.scoring import EMPTY

_uidvalidities = itertools.count(1)


@dataclass
class Copy:
    raw: bytes
    flags: Flags
    received: float


@dataclass
class Shelf:
    uidvalidity: int = field(default_factory=lambda: next(_uidvalidities))
    uidnext: int = 1
    copies: dict = field(default_factory=dict)

    def add(self, copy):
        self.copies[self.uidnext] = replace(copy)
        self.uidnext += 1
        return self.uidnext - 1


class MemorySession:
    """`on_command` is called before and after each command, and may raise to play a crash."""

    host = "memory"

    def __init__(self, capabilities=("MOVE", "UIDPLUS")):
        self._capabilities = capabilities
        self.shelves = {name: Shelf() for name in ("INBOX", "Junk", "Trash", "Archive", "Projects")}
        self.on_command = lambda: None
        self.bytes_received = 0
        self.is_read_only = self.is_open_for_writing = False
        self.open_folder = None

    def put(self, raw, folder="INBOX", flags=Flags.NONE):
        return self.shelves[folder].add(Copy(raw, flags, time.time()))

    def find(self, raw):
        """(folder, uid) of each live copy."""
        return [
            (name, uid)
            for name, shelf in self.shelves.items()
            for uid, copy in shelf.copies.items()
            if copy.raw == raw and Flags.DELETED not in copy.flags
        ]

    def renumber(self, name):
        old, self.shelves[name] = self.shelves[name], Shelf()
        for copy in reversed(old.copies.values()):
            self.shelves[name].add(copy)

    def can(self, capability):
        return capability in self._capabilities

    def capabilities(self):
        return list(self._capabilities)

    def keeps_keywords(self, name):
        return True

    def list_folders(self):
        return [Listed(name, "/", frozenset()) for name in self.shelves]

    def create(self, name):
        self.shelves[name] = Shelf()

    def append(self, name, raw):
        self.put(raw, name)

    def summaries(self):
        return {}

    def summaries_of(self, names):
        return {}

    def summary(self, name):
        self.on_command()
        shelf = self.shelves[name]
        return Summary(shelf.uidvalidity, shelf.uidnext, len(shelf.copies))

    def open(self, name, uidvalidity=0, *, write=False):
        self.open_folder, self.is_open_for_writing = name, write
        self._opened = self.summary(name)
        if uidvalidity not in (0, self._opened.uidvalidity):
            raise RenumberedError(name)
        return self._opened

    def reopen(self):
        self.open(self.open_folder, self._opened.uidvalidity)

    reconnect = reopen

    def newest_uids(self, summary, above, limit):
        newest = itertools.takewhile(lambda uid: uid > above, reversed(self._copies()))
        return sorted(itertools.islice((uid for uid in newest if uid < summary.uidnext), limit))

    def fetch(self, uids, extent, into):
        copies = self._copies()
        for uid in copies.keys() & uids if len(uids) > len(copies) else filter(copies.__contains__, uids):
            copy = copies[uid]
            data = {"flags": None, "header": copy.raw.partition(b"\r\n\r\n")[0], "body": copy.raw}[extent]
            into[uid] = Fetched(copy.flags, data, len(copy.raw), copy.received, None)

    def changed_flags(self, lowest, highest, modseq):
        return {uid: copy.flags for uid, copy in self._copies().items() if lowest <= uid <= highest}

    def mark_read(self, uids, *, is_read):
        def mark(copies, uid):
            copies[uid].flags = copies[uid].flags & ~Flags.SEEN | Flags.SEEN * is_read

        self._change(uids, mark)

    def transfer(self, verb, uids, target):
        assert verb == "COPY" or self.can("MOVE")
        take = dict.pop if verb == "MOVE" else dict.get
        self._change(uids, lambda copies, uid: self.shelves[target].add(take(copies, uid)))
        return set()

    def remove(self, uids):
        self._change(
            uids, lambda copies, uid: setattr(copies[uid], "flags", copies[uid].flags | Flags.DELETED)
        )
        if self.can("UIDPLUS"):
            self._change(uids, dict.pop)

    def _copies(self):
        self.on_command()
        return self.shelves[self.open_folder].copies

    def _change(self, uids, action):
        assert self.is_open_for_writing
        copies = self._copies()
        for uid in filter(copies.__contains__, uids):
            action(copies, uid)
        self.on_command()


class NoModeller(Modeller):
    """With this, only the rules move mail."""

    def refresh(self):
        pass

    def is_file_sound(self):
        return True

    def model(self):
        return EMPTY

    loaded = model
