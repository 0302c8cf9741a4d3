"""Open an account's SQLite file: privately, at the current format, and never over one we cannot read."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from mailfilter.errors import MailfilterError
from mailfilter.files import make_private_folder
from mailfilter.store.migrations import FORMAT, STEPS
from mailfilter.store.schema import SCHEMA
from mailfilter.text import without_codes

APPLICATION_ID = int.from_bytes(b"mflt")
BUSY_SECONDS = 60
OTHERS_BUSY_SECONDS = 0.5  # enough for another account's pass to finish a write
OLDEST_SQLITE = (3, 32)
_PRAGMAS = (
    "page_size = 1024",  # small pages waste less beside a lesson's few kilobytes of tokens
    "foreign_keys = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
)


class StateError(MailfilterError):
    """The state database cannot be used."""


def state_error(path: Path, error: Exception) -> StateError:
    """What SQLite's error means for the owner, with the remedy. A ValueError stands for damage."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return StateError(f"Cannot write {path}: {error}. Free some disk space. No lesson is lost.")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or isinstance(error, ValueError):
        return StateError(
            f"The state database {path} is damaged ({error}), and was left as it is. "
            "Restore it from a backup, or move it away: mailfilter then learns afresh from your folders."
        )
    return StateError(f"Cannot use the state database {path}: {error}. Check its owner and permissions.")


class Database:
    def __init__(self, path: Path, *, is_scratch: bool = False) -> None:
        """A scratch database lives in memory, and starts empty."""
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StateError(f"This Python has SQLite {sqlite3.sqlite_version}. Install 3.32 or newer.")
        self.path = path
        self.is_scratch = is_scratch
        self._is_in_transaction = False
        if not is_scratch:
            _make_private(path)
        self._connection = sqlite3.connect(":memory:" if is_scratch else path, timeout=BUSY_SECONDS)
        try:
            self._prepare()
        except (sqlite3.Error, ValueError) as error:
            self.close()
            raise state_error(path, error) from None

    def _prepare(self) -> None:
        """Set up the connection, and bring the database to the current format."""
        for pragma in _PRAGMAS:
            self._connection.execute(f"PRAGMA {pragma}")
        self._connection.create_function("without_codes", 1, without_codes)
        stored_format = self._format()
        while stored_format < FORMAT:
            self._upgrade_from(stored_format)
            stored_format = self._format()

    def _upgrade_from(self, old_format: int) -> None:
        """Take one step of migration, in one transaction. An empty database gets the whole schema."""
        if old_format == 0:
            script = SCHEMA
            new_format = FORMAT
        else:
            script = STEPS[old_format]
            new_format = old_format + 1
        try:
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {script} PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {new_format}; COMMIT;"
            )
        except sqlite3.OperationalError:
            self._connection.rollback()
            if self._format() == old_format:  # else another process took this step first
                raise

    def _format(self) -> int:
        """The stored format, or 0 if the database is empty. Raises if we cannot read that format."""
        [(version, application_id, tables)] = self.rows(
            "SELECT * FROM pragma_user_version, pragma_application_id, (SELECT count(*) FROM sqlite_master)"
        )
        if version > FORMAT:
            raise StateError(
                f"The state database {self.path} was written by a newer mailfilter (format {version}; "
                f"this one reads up to {FORMAT}), and was left as it is. Upgrade mailfilter."
            )
        is_empty = tables == 0 and version == 0
        is_ours = application_id == APPLICATION_ID and version >= 1
        if not is_empty and not is_ours:
            raise ValueError("it is not mailfilter's")
        return int(version)

    def check(self) -> None:
        """Read every page, so that damage shows before anything is written."""
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise state_error(self.path, ValueError("it fails SQLite's check"))

    def copy_from_disk(self) -> None:
        """Fill a scratch database with the stored one, if there is one."""
        if self.path.exists():
            with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as stored:
                stored.backup(self._connection)
            try:
                self._prepare()
            except ValueError as error:
                raise state_error(self.path, error) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All writes inside reach the disk together or not at all. One inside another joins it."""
        if self._is_in_transaction:
            yield
            return
        self._is_in_transaction = True
        try:
            yield
            if self._connection.in_transaction:
                self.commit()
        finally:
            self._is_in_transaction = False
            self._connection.rollback()

    def run(self, sql: str, *parameters: object) -> int:
        """Return how many rows changed."""
        return self.run_many(sql, [parameters])

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        if not self._is_in_transaction:
            with self.transaction():
                return self.run_many(sql, rows)
        rows = list(rows)  # even no rows would take the write lock
        return self._connection.executemany(sql, rows).rowcount if rows else 0

    def run_at(self, sql: str, folder: str, uids: Iterable[int]) -> None:
        """Once for each of these places. `sql` ends where its last condition can follow."""
        self.run_many(f"{sql} folder = ? AND uid = ?", ((folder, uid) for uid in uids))

    def insert(self, table: str, conflict: str = "REPLACE", /, **row: object) -> bool:
        """Return whether the row was written. `conflict` is SQLite's word for what to do with a duplicate."""
        columns = ", ".join(row)
        placeholders = ", ".join("?" for _ in row)
        sql = f"INSERT OR {conflict} INTO {table} ({columns}) VALUES ({placeholders})"
        return self.run(sql, *row.values()) > 0

    def update(self, table: str, identity: bytes, /, **row: object) -> None:
        """Set these columns in the row of one message."""
        assignments = ", ".join(f"{column} = ?" for column in row)
        self.run(f"UPDATE {table} SET {assignments} WHERE identity = ?", *row.values(), identity)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first value of the first row, or None if there is no row."""
        values = self.column(sql, *parameters)
        return values[0] if values else None

    def commit(self) -> None:
        self._connection.commit()

    def release_memory(self) -> None:
        """Empty SQLite's cache of pages."""
        self._connection.execute("PRAGMA shrink_memory")

    def close(self) -> None:
        self._connection.close()


class Queries:
    """The base of each group of queries."""

    def __init__(self, database: Database) -> None:
        self._db = database


def rows_of_another(path: Path, sql: str, *parameters: object) -> list[Any]:
    """Query another account's database. Nothing if it is missing, locked, damaged or of another format."""
    address = f"{path.absolute().as_uri()}?mode=ro"
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(address, timeout=OTHERS_BUSY_SECONDS, uri=True)) as database,
    ):
        [its_format] = database.execute("PRAGMA user_version").fetchone()
        if its_format == FORMAT:
            return database.execute(sql, parameters).fetchall()
    return []


def _make_private(path: Path) -> None:
    make_private_folder(path.parent.parent)
    make_private_folder(path.parent)
    # Closing any descriptor of the file would drop this process's SQLite locks on it, so open only a new one.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    # A restored backup may be open to all.
    _close_to_others(path, 0o600)
    _close_to_others(path.parent, 0o700)


def _close_to_others(path: Path, private_mode: int) -> None:
    if path.stat().st_mode & 0o077:
        path.chmod(private_mode)
