"""Folders, and the places in them."""

from collections.abc import Iterable
from dataclasses import astuple

from mailfilter.domain.places import OWN, Flags, Folder, Place, Rename, Role, Summary
from mailfilter.store.database import Database

# A message that the server will not hand over is tried in each pass, then in thorough ones, then left.
QUICK_TRIES = 2
TRIES = 5


def tries_in_pass(is_thorough: bool) -> int:
    return TRIES if is_thorough else QUICK_TRIES


class Places:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> dict[str, Folder]:
        return {
            name: Folder(name, Role(role), Summary(uidvalidity, uidnext, count, modseq), mark, looked_at)
            for name, role, uidvalidity, uidnext, count, mark, looked_at, modseq in self._db.rows(
                "SELECT * FROM folders"
            )
        }

    def summaries(self) -> dict[str, Summary]:
        return {name: folder.summary for name, folder in self.all().items()}

    def uidvalidity(self, name: str) -> int:
        return int(self._db.value("SELECT uidvalidity FROM folders WHERE name = ?", name))

    def last_uid(self, name: str) -> int | None:
        uid: int | None = self._db.value("SELECT max(mark, uidnext - 1) FROM folders WHERE name = ?", name)
        return uid

    def save(self, folder: Folder) -> None:
        self._db.run(
            "INSERT INTO folders VALUES (?1, ?2, ?3, ?4, ?5, ?7, ?8, ?6) ON CONFLICT (name) DO UPDATE SET "
            "role = ?2, uidvalidity = ?3, uidnext = ?4, count = ?5, modseq = ?6, mark = ?7, looked_at = ?8",
            folder.name,
            folder.role,
            *astuple(folder.summary),
            folder.mark,
            folder.looked_at,
        )

    def renames(self) -> dict[str, Rename]:
        """By the old name."""
        return {old: Rename(*new) for old, *new in self._db.rows("SELECT * FROM renames")}

    def rename(self, old: Folder, new: str) -> None:
        for table, column in (
            ("folders", "name"),
            ("renames", "name"),
            ("decisions", "moved_from"),
            ("stays", "folder"),
            ("messages", "placed_in"),
        ):
            self._db.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old.name)
        self._db.run("INSERT OR REPLACE INTO renames VALUES (?, ?, ?)", old.name, new, old.role is Role.JUNK)

    def drop_rename(self, old: str) -> None:
        self._db.run("DELETE FROM renames WHERE old = ?", old)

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

    def unknown(self, tries: int, with_backlog: bool) -> dict[str, dict[int, bool]]:
        """For each folder, the UIDs whose header is yet to be read, and whether each is backlog."""
        found: dict[str, dict[int, bool]] = {}
        for name, uid, is_backlog in self._db.rows(
            "SELECT folder, uid, is_backlog FROM places "
            "WHERE identity IS NULL AND failures < ? AND is_backlog <= ?",
            tries,
            with_backlog,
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

    def newest(self, name: str, limit: int, *, unsettled: bool = False) -> dict[int, tuple[bytes, Flags]]:
        """The identity and flags of a folder's known messages, by UID."""
        rows = self._db.rows(
            "SELECT uid, identity, flags FROM "
            "(SELECT * FROM places WHERE folder = ? ORDER BY uid DESC LIMIT ?) "
            "CROSS JOIN messages USING (identity) WHERE NOT ? OR (evidence IS NULL AND NOT forgotten_stays)",
            name,
            limit,
            unsettled,
        )
        return {uid: (identity, Flags(flags)) for uid, identity, flags in rows}

    def watched(self, folder: Folder, limit: int) -> dict[int, tuple[bytes, Flags]]:
        """Those whose flags may yet teach something."""
        if folder.role in (Role.SENT, Role.TRASH, Role.TRAIN_HAM, Role.TRAIN_SPAM):
            return {}
        return self.newest(folder.name, limit, unsettled=folder.role in (*OWN, Role.ALL))

    def known_at(self, name: str, uid: int) -> tuple[bytes, Flags] | None:
        sql = "SELECT identity, flags FROM places WHERE folder = ? AND uid = ? AND identity IS NOT NULL"
        return next(((identity, Flags(flags)) for identity, flags in self._db.rows(sql, name, uid)), None)

    def lowest_uid(self, name: str) -> int | None:
        lowest: int | None = self._db.value("SELECT min(uid) FROM places WHERE folder = ?", name)
        return lowest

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

    def unreadable(self) -> list[tuple[str, int]]:
        return self._db.rows("SELECT folder, uid FROM places INDEXED BY places_failing WHERE failures > 0")
