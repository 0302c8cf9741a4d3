"""Folders, and the places in them."""

from collections.abc import Iterable
from dataclasses import astuple

from mailfilter.domain.records import Flags, Folder, Place, Role, Summary
from mailfilter.store.database import Database

# A message that the server will not hand over is tried in each pass, then in thorough ones, then left.
QUICK_TRIES = 2
TRIES = 5


class Folders:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> dict[str, Folder]:
        return {
            name: Folder(name, Role(role), Summary(uidvalidity, uidnext, count), mark, looked_at)
            for name, role, uidvalidity, uidnext, count, mark, looked_at in self._db.rows(
                "SELECT * FROM folders"
            )
        }

    def summaries(self) -> dict[str, Summary]:
        return {name: folder.summary for name, folder in self.all().items()}

    def uidvalidity(self, name: str) -> int:
        return int(self._db.value("SELECT uidvalidity FROM folders WHERE name = ?", name))

    def last_uid(self, name: str) -> int:
        return int(self._db.value("SELECT max(mark, uidnext - 1) FROM folders WHERE name = ?", name))

    def save(self, folder: Folder) -> None:
        self._db.run(
            "INSERT INTO folders VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (name) DO UPDATE SET "
            "role = ?2, uidvalidity = ?3, uidnext = ?4, count = ?5, mark = ?6, looked_at = ?7",
            folder.name,
            folder.role,
            *astuple(folder.summary),
            folder.mark,
            folder.looked_at,
        )

    def rename(self, old: str, new: str) -> None:
        self._db.run("UPDATE folders SET name = ? WHERE name = ?", new, old)
        self._db.run("UPDATE decisions SET moved_from = ? WHERE moved_from = ?", new, old)

    def drop(self, name: str) -> None:
        self._db.run("DELETE FROM folders WHERE name = ?", name)

    def drop_uids(self, name: str) -> None:
        """An intent outlives its UID: it still claims a copy that we may have made."""
        self._db.run("DELETE FROM places WHERE folder = ?", name)
        self._db.run("UPDATE intents SET target_mark = 0 WHERE target = ?", name)

    def add_unknown(self, name: str, uids: Iterable[int], *, is_backlog: bool) -> None:
        self._db.run_many(
            "INSERT OR IGNORE INTO places (folder, uid, is_backlog) VALUES (?, ?, ?)",
            ((name, uid, is_backlog) for uid in uids),
        )

    def unknown(self, tries: int) -> dict[str, dict[int, bool]]:
        """For each folder, the UIDs whose header is yet to be read, and whether each is backlog."""
        found: dict[str, dict[int, bool]] = {}
        for name, uid, is_backlog in self._db.rows(
            "SELECT folder, uid, is_backlog FROM places WHERE identity IS NULL AND failures < ?", tries
        ):
            found.setdefault(name, {})[uid] = bool(is_backlog)
        return found

    def backlog_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM places WHERE identity IS NULL AND failures = 0"))

    def places(self, identity: bytes, tries: int = TRIES + 1) -> list[Place]:
        return [
            Place(name, uid, Role(role), Flags(flags), size)
            for name, uid, role, flags, size in self._db.rows(
                "SELECT folder, uid, role, flags, size FROM places JOIN folders ON name = folder "
                "WHERE identity = ? AND failures < ? ORDER BY folder, uid",
                identity,
                tries,
            )
        ]

    def save_place(self, identity: bytes, place: Place) -> None:
        self._db.run(
            "INSERT INTO places (folder, uid, identity, flags, size) VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT (folder, uid) DO UPDATE SET "
            "identity = ?3, flags = ?4, size = ?5, failures = iif(identity IS ?3, failures, 0)",
            place.folder,
            place.uid,
            identity,
            place.flags,
            place.size,
        )

    def drop_places(self, name: str, uids: Iterable[int]) -> None:
        self._db.run_many("DELETE FROM places WHERE folder = ? AND uid = ?", ((name, uid) for uid in uids))

    def count_failures(self, name: str, uids: Iterable[int]) -> None:
        self._db.run_many(
            "UPDATE places SET failures = min(failures + 1, ?) WHERE folder = ? AND uid = ?",
            ((TRIES, name, uid) for uid in uids),
        )

    def clear_failures(self, name: str, uids: Iterable[int]) -> None:
        self._db.run_many(
            "UPDATE places SET failures = 0 WHERE folder = ? AND uid = ? AND failures > 0",
            ((name, uid) for uid in uids),
        )

    def unreadable(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for name, uid in self._db.rows(
            "SELECT folder, uid FROM places INDEXED BY places_failing WHERE failures > 0"
        ):
            found.setdefault(name, []).append(uid)
        return found
