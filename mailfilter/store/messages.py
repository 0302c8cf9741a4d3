"""Messages: who sent each, its standing, and the moves that we intend for it."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

from mailfilter.domain.records import Flags, Intent, Role, Standing, Step
from mailfilter.store.database import Database
from mailfilter.text import printable

if TYPE_CHECKING:
    from mailfilter.mail.envelope import Envelope

DAY = 86400
SUBJECT_LIMIT = 100
# Unsettled mail is watched for being read, answered or flagged, within these bounds.
WATCHED_MESSAGES = 2000
WATCHED_DAYS = 30

_STANDING = "home, since, label, is_correction, learned_at, is_forgotten, is_waiting, torn_since"
_UNSETTLED = (
    "SELECT identity FROM messages INDEXED BY messages_unsettled WHERE label IS NULL AND NOT is_forgotten"
)
_HAS_PLACE = "EXISTS (SELECT 1 FROM places WHERE places.identity = messages.identity AND {})"


class Messages:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, identity: bytes, envelope: "Envelope", received: float, now: float) -> bool:
        """Return whether it is new."""
        origin = envelope.origin
        added = self._db.run(
            "INSERT OR IGNORE INTO messages (identity, likeness, sender, subject, stamp, stamp_is_certain, "
            "authenticity, relay, received, delivered, first_seen) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            identity,
            envelope.likeness,
            envelope.sender,
            printable(envelope.subject, SUBJECT_LIMIT),
            origin.stamp,
            origin.stamp_is_certain,
            origin.authenticity,
            origin.relay,
            received,
            envelope.delivered,
            now,
        )
        return added > 0

    def alike(self, likeness: bytes) -> list[bytes]:
        return self._db.column("SELECT identity FROM messages WHERE likeness = ? LIMIT 2", likeness)

    def origin(self, identity: bytes) -> dict[str, Any]:
        names = ("stamp", "stamp_is_certain", "authenticity", "relay")
        row = self._db.rows(f"SELECT {', '.join(names)} FROM messages WHERE identity = ?", identity)[0]
        return dict(zip(names, row, strict=True))

    def standing(self, identity: bytes) -> Standing | None:
        rows = self._db.rows(f"SELECT {_STANDING} FROM messages WHERE identity = ?", identity)
        if not rows:
            return None
        home, since, label, is_correction, learned_at, is_forgotten, is_waiting, torn_since = rows[0]
        return Standing(
            Role(home) if home else None,
            since,
            label,
            bool(is_correction),
            learned_at,
            bool(is_forgotten),
            bool(is_waiting),
            torn_since,
        )

    def save_standing(self, identity: bytes, standing: Standing) -> None:
        self._db.run(
            f"UPDATE messages SET ({_STANDING}) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE identity = ?",
            *(getattr(standing, name) for name in Standing.__slots__),
            identity,
        )

    def waiting(self, tries: int) -> list[bytes]:
        is_readable = _HAS_PLACE.format(f"failures < ? AND NOT flags & {Flags.DELETED:d}")
        return self._db.column(f"SELECT identity FROM messages WHERE is_waiting AND {is_readable}", tries)

    def stop_waiting(self, identity: bytes) -> None:
        self._db.run("UPDATE messages SET is_waiting = 0 WHERE identity = ?", identity)

    def never_moved(self, received_since: float) -> list[bytes]:
        """Mail in the sorted folders that neither we nor the owner have placed."""
        return self._db.column(
            f"{_UNSETTLED} AND home = 'inbox' AND received >= ? AND torn_since IS NULL "
            "AND identity NOT IN (SELECT identity FROM decisions WHERE moved_at IS NOT NULL) "
            "AND identity NOT IN (SELECT identity FROM intents)",
            received_since,
        )

    def unfinished(self) -> list[bytes]:
        """Those in the middle of a move, the owner's or ours."""
        return self._db.column(
            "SELECT identity FROM messages WHERE torn_since IS NOT NULL "
            "UNION ALL SELECT identity FROM intents"
        )

    def ripe(self, before: float) -> list[bytes]:
        """Those that settle now, if they still lie where they were last seen."""
        lies_in_junk = _HAS_PLACE.format(f"NOT flags & {Flags.DELETED:d}")
        lies_read = _HAS_PLACE.format(f"flags & {Flags.SEEN | Flags.DELETED:d} = {Flags.SEEN:d}")
        recent = (before - WATCHED_DAYS * DAY, before)
        return self._db.column(
            f"{_UNSETTLED} AND home = 'junk' AND since BETWEEN ?1 AND ?2 AND {lies_in_junk} UNION ALL "
            f"{_UNSETTLED} AND home IN ('inbox', 'other', 'all') AND since BETWEEN ?1 AND ?2 AND {lies_read}",
            *recent,
        )

    def unsettled(self, before: float) -> list[bytes]:
        return self._db.column(
            f"{_UNSETTLED} AND home IN ('inbox', 'other', 'all') AND since > ? AND {_HAS_PLACE.format('1')} "
            "ORDER BY since DESC LIMIT ?",
            before - WATCHED_DAYS * DAY,
            WATCHED_MESSAGES,
        )

    def count_punctual(self, slack: float, limit: int) -> int:
        """Messages whose top Received header agrees with the server's date of arrival."""
        return len(
            self._db.rows("SELECT 1 FROM messages WHERE abs(received - delivered) <= ? LIMIT ?", slack, limit)
        )

    def count_late(self, slack: float, seen_since: float) -> int:
        sql = "SELECT count(*) FROM messages WHERE first_seen > ? AND received - delivered > ?"
        return int(self._db.value(sql, seen_since, slack))

    def intents(self, identity: bytes) -> tuple[Intent, ...]:
        return tuple(
            Intent(folder, uid, target, target_mark, planned_at, bool(is_undo), Step(step))
            for _, folder, uid, target, target_mark, planned_at, is_undo, step in self._db.rows(
                "SELECT * FROM intents WHERE identity = ? ORDER BY folder, uid", identity
            )
        )

    def intended(self) -> list[bytes]:
        return self._db.column("SELECT DISTINCT identity FROM intents")

    def save_intents(self, identity: bytes, intents: Sequence[Intent]) -> None:
        self._db.run("DELETE FROM intents WHERE identity = ?", identity)
        self._db.run_many(
            "INSERT INTO intents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((identity, *astuple(intent)) for intent in intents),
        )

    def drop_intents(self, folder: str, uids: Iterable[int]) -> None:
        self._db.run_many("DELETE FROM intents WHERE folder = ? AND uid = ?", ((folder, uid) for uid in uids))

    def mark_copied(self, folder: str, uids: Sequence[int]) -> None:
        self._db.run_many(
            "UPDATE intents SET step = ? WHERE folder = ? AND uid = ?",
            ((Step.COPIED, folder, uid) for uid in uids),
        )
