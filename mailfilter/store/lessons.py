"""Lessons: evidence, and the hashed clues of its message. The model is rebuilt from these alone."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mailfilter.domain.author import Way
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Features, Label, Lesson
from mailfilter.store.database import Queries, rows_of_another
from mailfilter.store.messages import IS_READABLE, WAY

LABELS: tuple[Label, Label] = ("spam", "ham")
_FEATURES = "tokens, sketch, clue_version"
_AUTHOR = "rtrim(sender || ' ' || behind)"
_JUNKED = (
    f"SELECT identity, {_AUTHOR}, received, {_FEATURES}, {WAY} FROM messages JOIN features USING (identity) "
    "WHERE is_correction AND label = 'spam'"
)
_LATEST_JUNKED = f"{_JUNKED} ORDER BY learned_at DESC LIMIT ?"


class Junked(NamedTuple):
    """A message that an owner junked."""

    identity: bytes
    lesson: Lesson
    way: Way


def junked_in(database: Path, limit: int) -> list[Junked]:
    """What the owner of another account has junked, the latest first."""
    return [_as_junked(row) for row in rows_of_another(database, _LATEST_JUNKED, limit)]


def one_junked_in(database: Path, identity: bytes) -> Junked | None:
    rows = rows_of_another(database, f"{_JUNKED} AND identity = ?", identity)
    return _as_junked(rows[0]) if rows else None


def _as_junked(row: Sequence[Any]) -> Junked:
    identity, author, received, tokens, sketch, clue_version, *way = row
    features = Features(tokens, sketch, clue_version)
    lesson = Lesson(features, Evidence.JUNKED, author, received)
    return Junked(identity, lesson, Way(*way))


class Lessons(Queries):
    def save_features(self, identity: bytes, features: Features, category: Category | None = None) -> None:
        self._db.insert("features", identity=identity, sketch=features.sketch, tokens=features.tokens)
        changes: dict[str, object] = {"clue_version": features.version}
        if category is not None:
            changes["category"] = str(category)
        self._db.update("messages", identity, **changes)

    def features(self, identity: bytes) -> Features | None:
        sql = f"SELECT {_FEATURES} FROM features JOIN messages USING (identity) WHERE identity = ?"
        rows = self._db.rows(sql, identity)
        return Features(*rows[0]) if rows else None

    def unread(self, version: int, tries: int, limit: int, is_urgent: bool) -> set[bytes]:
        """The messages that lack clues of that version. If urgent, only corrections that have no clues."""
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
        below_version = 1 if is_urgent else version  # a message without clues has version 0
        unread = set()
        for label in LABELS:
            unread.update(self._db.column(lessons, label, below_version, is_urgent, tries, limit))
        return unread.union(
            self._db.column(blockers, tries),
            self._db.column(placings, below_version, is_urgent, tries, limit),
        )

    def all(self) -> dict[bytes, Lesson]:
        rows = self._db.rows(
            f"SELECT identity, evidence, {_AUTHOR}, received, iif(in_junk, NULL, score), {_FEATURES} "
            "FROM features CROSS JOIN messages USING (identity) LEFT JOIN decisions USING (identity) "
            "WHERE label IS NOT NULL"
        )
        lessons = {}
        for identity, evidence, author, received, first_score, tokens, sketch, version in rows:
            features = Features(tokens, sketch, version)
            lessons[identity] = Lesson(features, Evidence(evidence), author, received, first_score)
        return lessons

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

    def junked(self, limit: int) -> list[Junked]:
        return [_as_junked(row) for row in self._db.rows(_LATEST_JUNKED, limit)]

    def good_sketches(self, limit: int, but: Collection[bytes] = ()) -> list[bytes]:
        """Those of good lessons, corrections and new mail by preference, except the identities in `but`."""
        rows = self._db.rows(
            "SELECT identity, sketch FROM features WHERE identity IN (SELECT identity FROM messages "
            "WHERE label = 'ham' AND clue_version > 0 ORDER BY is_correction DESC, received DESC LIMIT ?)",
            limit,
        )
        return [sketch for identity, sketch in rows if identity not in but]

    def select(
        self, sender: str | None = None, since: float | None = None, *, with_placings: bool = False
    ) -> list[bytes]:
        """The lessons. A placing is a message whose like follows it to a folder."""
        is_lesson = "label IS NOT NULL AND (?2 IS NULL OR learned_at >= ?2)"
        is_placing = "placed_in IS NOT NULL AND (?2 IS NULL OR placed_at >= ?2)"
        return self._db.column(
            "SELECT identity FROM messages "
            f"WHERE (?1 IS NULL OR sender = ?1) AND (({is_lesson}) OR (?3 AND {is_placing}))",
            sender,
            since,
            with_placings,
        )

    def drop_features(self, identity: bytes) -> None:
        self._db.run("DELETE FROM features WHERE identity = ?", identity)
        self._db.update("messages", identity, clue_version=0)

    def oldest_settled(self, label: Label, limit: int) -> list[bytes]:
        """The lessons that are the first to give way: neither corrections, nor placed by the owner."""
        return self._db.column(
            "SELECT identity FROM messages WHERE label = ? AND clue_version > 0 AND NOT is_correction "
            "AND (placed_in IS NULL OR placed_at <= received) ORDER BY received LIMIT ?",
            label,
            limit,
        )
