"""Lessons: evidence, and the hashed clues of its message. The model is rebuilt from these alone."""

from collections.abc import Iterable

from mailfilter.domain.author import Way
from mailfilter.domain.category import Category
from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.domain.places import Flags
from mailfilter.domain.standing import Label
from mailfilter.store.database import Database

LABELS: tuple[Label, Label] = ("spam", "ham")
IN_FORCE = "iif(hold IS NULL, evidence, former)"
_DROP = (
    "UPDATE messages SET (evidence, former, hold, label, learned_at) = (NULL, NULL, NULL, NULL, NULL), "
    "is_correction = 0, is_forgotten = 1, clue_version = 0"
)


class Lessons:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save_features(self, identity: bytes, features: Features, category: Category | None = None) -> None:
        self._db.run(
            "INSERT OR REPLACE INTO features VALUES (?, ?, ?)", identity, features.sketch, features.tokens
        )
        self._db.run(
            "UPDATE messages SET clue_version = ?, category = coalesce(?, category) WHERE identity = ?",
            features.version,
            None if category is None else str(category),
            identity,
        )

    def features(self, identity: bytes) -> Features | None:
        sql = "SELECT tokens, sketch, clue_version FROM features JOIN messages USING (identity)"
        return next((Features(*row) for row in self._db.rows(f"{sql} WHERE identity = ?", identity)), None)

    def unread(self, label: Label, version: int, tries: int, limit: int, *, is_urgent: bool) -> list[bytes]:
        """Those without clues of that version that can be fetched. Urgent are corrections with none."""
        return self._db.column(
            "SELECT identity FROM messages INDEXED BY messages_lessons "
            "WHERE label = ? AND clue_version < ? AND is_correction >= ? "
            "AND EXISTS (SELECT 1 FROM places WHERE places.identity = messages.identity "
            "AND failures < ? AND NOT flags & ?) "
            "ORDER BY clue_version, is_correction DESC, received DESC LIMIT ?",
            label,
            1 if is_urgent else version,
            is_urgent,
            tries,
            Flags.DELETED,
            limit,
        )

    def unread_blockers(self) -> list[bytes]:
        """What a block covers depends on its message's category."""
        return self._db.column("SELECT identity FROM messages WHERE is_blocking AND category IS NULL")

    def all(self) -> dict[bytes, Lesson]:
        return {
            identity: Lesson(
                Features(tokens, sketch, version),
                Evidence(evidence),
                author,
                received,
                first_score,
            )
            for identity, tokens, sketch, version, evidence, author, received, first_score in self._db.rows(
                f"SELECT identity, tokens, sketch, clue_version, {IN_FORCE}, "
                "rtrim(sender || ' ' || behind), received, iif(in_junk, NULL, score) "
                "FROM features CROSS JOIN messages USING (identity) LEFT JOIN decisions USING (identity) "
                "WHERE label IS NOT NULL"
            )
        }

    def revision(self) -> tuple[int, int]:
        """A number that grows with every change to the lessons, and its value at the last correction."""
        latest, latest_correction = self._db.rows("SELECT * FROM revision")[0]
        return latest, latest_correction

    def counts(self) -> dict[Label, int]:
        sql = "SELECT count(*) FROM messages WHERE label = ? AND clue_version > 0"
        return {label: self._db.value(sql, label) for label in LABELS}

    def count_labelled(self, label: Label) -> int:
        """Also those whose clues are yet to be read."""
        return int(self._db.value("SELECT count(*) FROM messages WHERE label = ?", label))

    def corrections(self, since: float = 0) -> dict[Label, int]:
        sql = "SELECT count(*) FROM messages WHERE is_correction AND label = ? AND learned_at >= ?"
        return {label: self._db.value(sql, label, since) for label in LABELS}

    def junked_sketches(self, limit: int) -> list[tuple[bytes, Way]]:
        rows = self._db.rows(
            "SELECT sketch, stamp, stamp_is_certain, authenticity, relay "
            "FROM messages JOIN features USING (identity) "
            "WHERE is_correction AND label = 'spam' ORDER BY learned_at DESC LIMIT ?",
            limit,
        )
        return [(sketch, Way(*way)) for sketch, *way in rows]

    def good_sketches(self, limit: int) -> list[bytes]:
        return self._db.column(
            "SELECT sketch FROM features WHERE identity IN (SELECT identity FROM messages "
            "WHERE label = 'ham' AND clue_version > 0 ORDER BY is_correction DESC, received DESC LIMIT ?)",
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
        self._db.run_many(f"{_DROP} WHERE identity = ?", rows)
        self._db.run_many("DELETE FROM features WHERE identity = ?", rows)
        return count

    def oldest_settled(self, label: Label, limit: int) -> list[bytes]:
        return self._db.column(
            "SELECT identity FROM messages WHERE label = ? AND clue_version > 0 AND NOT is_correction "
            "ORDER BY received LIMIT ?",
            label,
            limit,
        )
