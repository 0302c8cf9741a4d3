"""Lessons: evidence, and the hashed clues of its message. The model is rebuilt from these alone."""

from collections.abc import Iterable

from mailfilter.domain.author import Way
from mailfilter.domain.category import Category
from mailfilter.domain.lesson import Evidence, Features, Label, Lesson
from mailfilter.store.database import Database
from mailfilter.store.messages import IS_READABLE, STAY_COUNT

LABELS: tuple[Label, Label] = ("spam", "ham")
_DROP = (
    "UPDATE messages SET (evidence, label, learned_at) = (NULL, NULL, NULL), inherited = NULL, "
    "inherited_at = NULL, placed_in = NULL, "
    f"is_correction = 0, forgotten_stays = {STAY_COUNT}, clue_version = 0"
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

    def unread(self, version: int, tries: int, limit: int, *, is_urgent: bool) -> set[bytes]:
        """What to fetch for clues of that version. Urgent is what the owner moved, if it has none."""
        blockers = f"SELECT identity FROM messages WHERE is_blocking AND category IS NULL AND {IS_READABLE}"
        placings = (
            "SELECT identity FROM messages INDEXED BY messages_placed_unread WHERE placed_in IS NOT NULL "
            f"AND (clue_version < ? OR category IS NULL) AND (placed_at > received) >= ? AND {IS_READABLE} "
            "ORDER BY placed_at DESC LIMIT ?"
        )
        lessons = (
            "SELECT identity FROM messages INDEXED BY messages_lessons "
            f"WHERE label = ? AND clue_version < ? AND is_correction >= ? AND {IS_READABLE} "
            "ORDER BY clue_version, is_correction DESC, received DESC LIMIT ?"
        )
        wanted = 1 if is_urgent else version, is_urgent, tries, limit
        found = {one for label in LABELS for one in self._db.column(lessons, label, *wanted)}
        return found.union(self._db.column(blockers, tries), self._db.column(placings, *wanted))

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
                "SELECT identity, tokens, sketch, clue_version, evidence, "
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

    def select(self, sender: str | None = None, since: float | None = None) -> list[bytes]:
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
            "AND (placed_in IS NULL OR placed_at <= received) ORDER BY received LIMIT ?",
            label,
            limit,
        )
