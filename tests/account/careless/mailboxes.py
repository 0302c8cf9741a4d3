"""One mail client for two servers, and what makes a command quick enough to run hundreds of times."""

from contextlib import nullcontext
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import mailfilter
from mailfilter.account.learn.models import Modeller
from mailfilter.domain.places import Flags
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import RefusedError
from mailfilter.model.file import load_model
from mailfilter.model.starter import model_without_account
from tests.support.memory import MemorySession, Shelf
from tests.support.owner import ANSWERED, FLAGGED, SEEN, Owner

JUNK_KEYWORD, NOT_JUNK_KEYWORD = "$Junk", "$NotJunk"
EXTRA_FOLDERS = ("Sent", "Projects", "Later", "Receipts", "Allow", "Block", "Unsure", "Snoozed")
ROLES = {"later": "Later", "filing": ["Receipts"], "allow": "Allow", "block": "Block", "unsure": "Unsure"}
BITS = {
    SEEN: Flags.SEEN,
    FLAGGED: Flags.VALUED,
    ANSWERED: Flags.VALUED,
    JUNK_KEYWORD: Flags.STANDARD_JUNK,
    NOT_JUNK_KEYWORD: Flags.STANDARD_NOT_JUNK,
}


class Copy(NamedTuple):
    raw: bytes
    folder: str
    uid: int
    is_read: bool


@cache
def all_modules():
    """Commands import lazily, and a module that came in under a patch would keep it for good."""
    names = (found.name for found in walk_packages(mailfilter.__path__, "mailfilter."))
    return [import_module(name) for name in names if not name.endswith("__main__")]


def replace_everywhere(monkeypatch, function, stand_in):
    """Each module that imported the function has a name of its own for it."""
    for module in all_modules():
        if vars(module).get(function.__name__) is function:
            monkeypatch.setattr(module, function.__name__, stand_in)


def keep_first_day_model(monkeypatch):
    """No fit runs, so whatever changes a message's place is a rule."""
    model = model_without_account(None)
    replace_everywhere(monkeypatch, load_model, cache(load_model))
    monkeypatch.setattr(Modeller, "refresh", lambda _: None)
    monkeypatch.setattr(Modeller, "is_file_sound", lambda _: True)
    monkeypatch.setattr(Modeller, "model", lambda _: model)
    monkeypatch.setattr(Modeller, "loaded", lambda _: model)


class Session(MemorySession):
    def __init__(self):
        super().__init__()
        self.shelves |= {name: Shelf() for name in EXTRA_FOLDERS}

    def connect(self, *_, **__):
        self.is_read_only, self.open_folder = False, None
        return nullcontext(self)

    def summary(self, name):
        self._require(name)
        return super().summary(name)

    def transfer(self, verb, uids, target):
        self._require(target)
        return super().transfer(verb, uids, target)

    def rename(self, old, new):
        self.shelves[new] = self.shelves.pop(old)

    def delete(self, name):
        del self.shelves[name]

    def _require(self, name):
        if name not in self.shelves:
            raise RefusedError(f"There is no folder called {name}.")


class InMemory(Owner):
    def __init__(self, folder):
        nowhere = SimpleNamespace(port=993, ca_file=None, add_user=lambda *_: None)
        super().__init__(nowhere, folder, user="owner")
        self.configure(account={"ca_file": None, "folders": ROLES})

    def __enter__(self):
        self.patches = pytest.MonkeyPatch()
        replace_everywhere(self.patches, connect, self.session.connect)
        return self

    def __exit__(self, *_):
        self.patches.undo()

    def connect(self):
        self.session = Session()

    def folders(self):
        return sorted(self.session.shelves)

    def copies(self):
        return [
            Copy(copy.raw, name, uid, Flags.SEEN in copy.flags)
            for name in self.folders()
            for uid, copy in self.session.shelves[name].copies.items()
        ]

    def put(self, raw, folder="INBOX", flags=(), age_days=0):
        uid = self.session.put(raw, folder, Flags(sum(map(BITS.get, flags))))
        self.session.shelves[folder].copies[uid].received -= age_days * 86400
        return raw

    def add_flag(self, folder, uids, flag):
        for uid in uids:
            self.session.shelves[folder].copies[uid].flags |= BITS[flag]

    def transfer(self, source, uids, target):
        shelves = self.session.shelves
        for uid in uids:
            shelves[target].add(shelves[source].copies.pop(uid))

    def rename_folder(self, old, new):
        self.session.rename(old, new)

    def delete_folder(self, name):
        self.session.delete(name)


class OnDovecot(Owner):
    def __init__(self, folder, server):
        super().__init__(server, folder)
        self.configure(account={"folders": ROLES})
        for name in sorted({*EXTRA_FOLDERS} - {*self.folders()}):
            self.imap.create_folder(name)

    def copies(self):
        return [
            Copy(message.raw, name, message.uid, SEEN in message.flags)
            for name, messages in self.snapshot().items()
            for message in messages
        ]

    def add_flag(self, folder, uids, flag):
        self.imap.select_folder(folder)
        self.imap.add_flags(uids, [flag], silent=True)

    def transfer(self, source, uids, target):
        self.imap.select_folder(source)
        self.imap.move(uids, target)

    def rename_folder(self, old, new):
        self.imap.select_folder("INBOX")  # Dovecot hangs up on a client whose open folder goes
        self.imap.rename_folder(old, new)

    def delete_folder(self, name):
        self.imap.select_folder("INBOX")
        self.imap.delete_folder(name)
