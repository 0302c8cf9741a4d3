"""One account's state, as the rest of the program sees it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from mailfilter.store.care import ScamNotes, Scams
from mailfilter.store.corrections import Corrections
from mailfilter.store.database import Database, state_error
from mailfilter.store.folders import Places
from mailfilter.store.impostors import Impostors
from mailfilter.store.intents import Intents
from mailfilter.store.journal import Journal
from mailfilter.store.lessons import Lessons
from mailfilter.store.lists import Lists
from mailfilter.store.memos import Memos, Upkeep
from mailfilter.store.messages import Messages
from mailfilter.store.openings import Openings
from mailfilter.store.placings import Placings
from mailfilter.store.senders import Senders
from mailfilter.store.sent import Sent
from mailfilter.store.tallies import Tallies

DATABASE_NAME = "state.db"
MODEL_NAME = "model.joblib"
SEAL_NAME = "seal"


class Store:
    """An open database, with its queries grouped by subject."""

    def __init__(self, database: Database) -> None:
        self.db = database
        self.transaction = database.transaction
        self.folders = Places(database)
        self.messages = Messages(database)
        self.lessons = Lessons(database)
        self.senders = Senders(database)
        self.sent = Sent(database)
        self.lists = Lists(database)
        self.placings = Placings(database)
        self.openings = Openings(database)
        self.journal = Journal(database)
        self.corrections = Corrections(database)
        self.tallies = Tallies(database)
        self.impostors = Impostors(database)
        self.scams = Scams(database)
        self.scam_notes = ScamNotes(database)
        self.intents = Intents(database)
        self.memos = Memos(database)
        self._seal = database.path.with_name(SEAL_NAME)

    def renew_seal(self) -> None:
        """Tie the database to the change time of an empty file, which no backup can bring back."""
        if not self.db.is_scratch:
            self.memos.update(Upkeep, seal=None)  # or a kill in between would pass for a restore
            self._seal.touch(0o600)
            self.memos.update(Upkeep, seal=self._seal.stat().st_ctime_ns)

    def may_be_restored(self) -> bool:
        """Whether the state is from a backup. If so, it knows nothing of the moves made since."""
        on_disk = self._seal.stat().st_ctime_ns if self._seal.exists() else None
        remembered = self.memos.get(Upkeep).seal
        return remembered is not None and remembered != on_disk


@contextmanager
def open_store(
    account_dir: Path, mode: Literal["write", "read", "copy", "empty"] = "write"
) -> Iterator[Store]:
    """Only `write` creates anything. `copy` and `empty` may be written to, but live in memory."""
    path = account_dir / DATABASE_NAME
    is_scratch = mode in ("copy", "empty") or (mode == "read" and not path.exists())
    if mode != "empty" and _was_emptied(path):
        raise state_error(path, ValueError("it is empty"))
    try:
        with closing(Database(path, is_scratch=is_scratch)) as database:
            if mode == "copy":
                database.copy_from_disk()
            yield Store(database)
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # our own fault, which no remedy of the owner's would mend
    except sqlite3.DatabaseError as error:
        raise state_error(path, error) from None


def _was_emptied(path: Path) -> bool:
    """SQLite takes an empty file for a new database, but a model is only ever made from a filled one."""
    is_empty = path.exists() and path.stat().st_size == 0
    return is_empty and path.with_name(MODEL_NAME).exists()
