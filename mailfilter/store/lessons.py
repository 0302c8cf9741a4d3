"""Lessons: a label and the hashed features of its message. The model is rebuilt from these alone."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.domain.records import Flags, Label
from mailfilter.store.database import Database

if TYPE_CHECKING:
    from mailfilter.mail.origin import Authenticity

LABELS: tuple[Label, Label] = ("spam", "ham")
_EVIDENCE = {"spam": (Evidence.LEFT_BY_HOST, Evidence.JUNKED), "ham": (Evidence.READ, Evidence.RESCUED)}
_DROP = "UPDATE messages SET label = NULL, is_correction = 0, learned_at = NULL, is_forgotten = 1"


class Lessons:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save_features(self, identity: bytes, features: Features) -> None:
        self._db.run(
            "INSERT OR IGNORE INTO features VALUES (?, ?, ?)", identity, features.sketch, features.tokens
        )
        self._db.run("UPDATE messages SET has_features = 1 WHERE identity = ?", identity)

    def has_features(self, identity: bytes) -> bool:
        return bool(self._db.value("SELECT has_features FROM messages WHERE identity = ?", identity))

    def lacking_features(
        self, label: Label, tries: int, limit: int, *, corrections_only: bool
    ) -> list[bytes]:
        return self._db.column(
            "SELECT identity FROM messages WHERE has_features = 0 AND label = ? AND is_correction >= ? "
            "AND EXISTS (SELECT 1 FROM places WHERE places.identity = messages.identity "
            "AND failures < ? AND NOT flags & ?) ORDER BY is_correction DESC, received DESC LIMIT ?",
            label,
            corrections_only,
            tries,
            Flags.DELETED,
            limit,
        )

    def all(self) -> dict[bytes, Lesson]:
        return {
            identity: Lesson(Features(tokens, sketch, 2), _EVIDENCE[label][is_correction], sender, received)
            for identity, tokens, sketch, label, is_correction, sender, received in self._db.rows(
                "SELECT identity, tokens, sketch, label, is_correction, sender, received "
                "FROM features CROSS JOIN messages USING (identity) WHERE label IS NOT NULL"
            )
        }

    def revision(self) -> tuple[int, int]:
        """A number that grows with every change to the lessons, and its value at the last correction."""
        latest, latest_correction = self._db.rows("SELECT * FROM revision")[0]
        return latest, latest_correction

    def counts(self) -> dict[Label, int]:
        sql = "SELECT count(*) FROM messages WHERE has_features = 1 AND label = ?"
        return {label: self._db.value(sql, label) for label in LABELS}

    def corrections(self, since: float = 0) -> dict[Label, int]:
        sql = "SELECT count(*) FROM messages WHERE is_correction AND label = ? AND learned_at >= ?"
        return {label: self._db.value(sql, label, since) for label in LABELS}

    def junked_sketches(self, limit: int) -> list[tuple[bytes, str, bool, "Authenticity"]]:
        """Each with its stamp, whether that is certain, and what it says."""
        return self._db.rows(
            "SELECT sketch, stamp, stamp_is_certain, authenticity "
            "FROM messages JOIN features USING (identity) "
            "WHERE is_correction AND label = 'spam' ORDER BY learned_at DESC LIMIT ?",
            limit,
        )

    def good_sketches(self, limit: int) -> list[bytes]:
        return self._db.column(
            "SELECT sketch FROM features WHERE identity IN (SELECT identity FROM messages "
            "WHERE has_features = 1 AND label = 'ham' ORDER BY is_correction DESC, received DESC LIMIT ?)",
            limit,
        )

    def select(self, *, sender: str | None = None, since: float | None = None) -> list[bytes]:
        return self._db.column(
            "SELECT identity FROM messages WHERE label IS NOT NULL "
            "AND (?1 IS NULL OR sender = ?1) AND (?2 IS NULL OR learned_at >= ?2)",
            sender,
            since,
        )

    def forget(self, identities: Iterable[bytes]) -> int:
        """Return how many of them were lessons."""
        rows = [(identity,) for identity in set(identities)]
        count = sum(
            bool(self._db.value("SELECT label FROM messages WHERE identity = ?", *row)) for row in rows
        )
        self._db.run_many(f"{_DROP}, has_features = 0 WHERE identity = ?", rows)
        self._db.run_many("DELETE FROM features WHERE identity = ?", rows)
        return count

    def oldest_settled(self, label: Label, limit: int) -> list[bytes]:
        return self._db.column(
            "SELECT identity FROM messages WHERE has_features = 1 AND label = ? AND NOT is_correction "
            "ORDER BY received LIMIT ?",
            label,
            limit,
        )
