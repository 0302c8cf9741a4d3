"""Folders, and the places in them."""

from collections.abc import Iterable

from mailfilter.domain.places import OWN, Flags, Folder, Place, Rename, Role, Summary
from mailfilter.store.database import Queries

# A message that the server will not hand over is tried in each pass, then in thorough ones, then left.
QUICK_TRIES = 2
TRIES = 5

# Each table and column that must follow a rename. Foreign keys see to the rest.
_FOLDER_NAME_COLUMNS = (
    ("folders", "name"),
    ("renames", "name"),
    ("decisions", "moved_from"),
    ("stays", "folder"),
    ("messages", "placed_in"),
    ("corrections", "folder"),
)


def tries_in_pass(is_thorough: bool) -> int:
    return TRIES if is_thorough else QUICK_TRIES


class Places(Queries):
    def all(self) -> dict[str, Folder]:
        sql = "SELECT name, role, mark, looked_at, uidvalidity, uidnext, count, modseq FROM folders"
        folders = {}
        for name, role, mark, looked_at, *summary in self._db.rows(sql):
            folders[name] = Folder(name, Role(role), Summary(*summary), mark, looked_at)
        return folders

    def summaries(self) -> dict[str, Summary]:
        return {name: folder.summary for name, folder in self.all().items()}

    def uidvalidity(self, name: str) -> int:
        return int(self._db.value("SELECT uidvalidity FROM folders WHERE name = ?", name))

    def last_uid(self, name: str) -> int | None:
        """The highest UID that the folder is known to have given out."""
        uid: int | None = self._db.value("SELECT max(mark, uidnext - 1) FROM folders WHERE name = ?", name)
        return uid

    def save(self, folder: Folder) -> None:
        summary = folder.summary
        self._db.run(
            "INSERT INTO folders (name, role, uidvalidity, uidnext, count, modseq, mark, looked_at) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (name) DO UPDATE SET "
            "role = ?2, uidvalidity = ?3, uidnext = ?4, count = ?5, modseq = ?6, mark = ?7, looked_at = ?8",
            folder.name,
            folder.role,
            summary.uidvalidity,
            summary.uidnext,
            summary.count,
            summary.modseq,
            folder.mark,
            folder.looked_at,
        )

    def renames(self) -> dict[str, Rename]:
        """By the old name."""
        rows = self._db.rows("SELECT * FROM renames")
        return {old: Rename(new, was_junk) for old, new, was_junk in rows}

    def rename(self, old: Folder, new: str) -> None:
        for table, column in _FOLDER_NAME_COLUMNS:
            self._db.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old.name)
        self._db.run("INSERT OR REPLACE INTO renames VALUES (?, ?, ?)", old.name, new, old.role is Role.JUNK)

    def drop_rename(self, old: str) -> None:
        self._db.run("DELETE FROM renames WHERE old = ?", old)

    def drop(self, name: str) -> None:
        self._db.run("DELETE FROM folders WHERE name = ?", name)

    def drop_uids(self, name: str) -> None:
        """Forget a renumbered folder's UIDs. Intents stay, since we may already have made their copies."""
        self._db.run("DELETE FROM places WHERE folder = ?", name)
        self._db.run("UPDATE intents SET target_mark = 0 WHERE target = ?", name)

    def add_unknown(self, name: str, uids: Iterable[int], *, is_backlog: bool) -> None:
        """Note UIDs whose header is yet to be read."""
        sql = "INSERT OR IGNORE INTO places (folder, uid, is_backlog) VALUES (?, ?, ?)"
        self._db.run_many(sql, ((name, uid, is_backlog) for uid in uids))

    def unknown(self, tries: int, with_backlog: bool) -> dict[str, dict[int, bool]]:
        """For each folder, the UIDs whose header is yet to be read, and whether each is backlog."""
        rows = self._db.rows(
            "SELECT folder, uid, is_backlog FROM places "
            "WHERE identity IS NULL AND failures < ? AND is_backlog <= ?",
            tries,
            with_backlog,
        )
        by_folder: dict[str, dict[int, bool]] = {}
        for name, uid, is_backlog in rows:
            by_folder.setdefault(name, {})[uid] = bool(is_backlog)
        return by_folder

    def backlog_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM places WHERE identity IS NULL AND failures = 0"))

    def places(self, identity: bytes, tries: int = TRIES + 1) -> list[Place]:
        """The copies of a message, without any that the server has withheld `tries` times."""
        sql = "SELECT folder, uid, role, flags, size FROM places JOIN folders ON name = folder"
        rows = self._db.rows(f"{sql} WHERE identity = ? AND failures < ? ORDER BY 1, 2", identity, tries)
        return [Place(name, uid, Role(role), Flags(flags), size) for name, uid, role, flags, size in rows]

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
        """The identity and flags of the message at that place, if its header has been read."""
        sql = "SELECT identity, flags FROM places WHERE folder = ? AND uid = ? AND identity IS NOT NULL"
        rows = self._db.rows(sql, name, uid)
        if not rows:
            return None
        identity, flags = rows[0]
        return identity, Flags(flags)

    def lowest_uid(self, name: str) -> int:
        return int(self._db.value("SELECT min(uid) FROM places WHERE folder = ?", name) or 0)

    def save_place(self, identity: bytes, place: Place) -> None:
        sql = (
            "INSERT INTO places (folder, uid, identity, flags, size) VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT (folder, uid) DO UPDATE SET "
            "identity = ?3, flags = ?4, size = ?5, failures = iif(identity IS ?3, failures, 0)"
        )
        self._db.run(sql, place.folder, place.uid, identity, place.flags, place.size)

    def drop_places(self, name: str, uids: Iterable[int]) -> None:
        self._db.run_at("DELETE FROM places WHERE", name, uids)

    def count_failures(self, name: str, uids: Iterable[int]) -> None:
        self._db.run_at(f"UPDATE places SET failures = min(failures + 1, {TRIES}) WHERE", name, uids)

    def clear_failures(self, name: str, uids: Iterable[int]) -> None:
        self._db.run_at("UPDATE places SET failures = 0 WHERE failures > 0 AND", name, uids)

    def unreadable(self) -> list[tuple[str, int]]:
        """The folder and UID of each message that the server has withheld."""
        return self._db.rows("SELECT folder, uid FROM places INDEXED BY places_failing WHERE failures > 0")
