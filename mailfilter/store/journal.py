"""What was decided about each message, and what came of it."""

import json
from typing import NamedTuple

from mailfilter.domain.decision import Clue, Decision
from mailfilter.domain.records import Label
from mailfilter.store.database import Database

ID_BYTES = 5
_compact = json.JSONEncoder(separators=(",", ":")).encode


def short_id(identity: bytes) -> str:
    """The id that commands show and take."""
    return identity[:ID_BYTES].hex()


class Entry(NamedTuple):
    """A message with its decision and its lesson, either of which may be missing."""

    identity: bytes
    sender: str
    subject: str
    received: float
    label: Label | None
    is_correction: bool
    learned_at: float | None
    decided_at: float | None
    verdict: str | None
    score: float | None
    rule: str | None
    moved_from: str | None
    moved_to: str | None
    moved_at: float | None
    undone_at: float | None


_ENTRIES = f"SELECT {', '.join(Entry._fields)} FROM messages LEFT JOIN decisions USING (identity)"


class Journal:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(self, identity: bytes, decision: Decision, now: float) -> None:
        self._db.run(
            "INSERT OR REPLACE INTO decisions (identity, decided_at, verdict, score, threshold, rule, bias, "
            "clues, rest_count) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            identity,
            now,
            decision.verdict,
            decision.score,
            decision.threshold,
            decision.rule,
            decision.bias,
            _compact([(key, round(weight, 4), *counts) for key, weight, *counts in decision.clues]),
            decision.rest_count,
        )

    def decision(self, identity: bytes) -> Decision | None:
        for verdict, score, threshold, rule, bias, clues, rest_count in self._db.rows(
            "SELECT verdict, score, threshold, rule, bias, clues, rest_count "
            "FROM decisions WHERE identity = ?",
            identity,
        ):
            strongest = tuple(Clue(*clue) for clue in json.loads(clues))
            return Decision(verdict, score, threshold, rule, bias, strongest, rest_count)
        return None

    def record_move(self, identity: bytes, source: str, target: str, now: float) -> None:
        self._db.run(
            "UPDATE decisions SET moved_from = ?, moved_to = ?, moved_at = ? WHERE identity = ?",
            source,
            target,
            now,
            identity,
        )

    def record_undo(self, identity: bytes, now: float) -> None:
        self._db.run("UPDATE decisions SET undone_at = ? WHERE identity = ?", now, identity)

    def find(self, prefix: bytes) -> list[Entry]:
        return self._entries("identity BETWEEN ? AND ?", prefix, prefix.ljust(64, b"\xff"))

    def decided(self, since: float, limit: int, verdict: str | None = None) -> list[Entry]:
        return self._entries(
            "decided_at >= ?1 AND (?2 IS NULL OR verdict = ?2) "
            "ORDER BY decided_at DESC, received DESC LIMIT ?3",
            since,
            verdict,
            limit,
        )

    def corrected(self, since: float, limit: int) -> list[Entry]:
        return self._entries(
            "is_correction AND learned_at >= ? ORDER BY learned_at DESC LIMIT ?", since, limit
        )

    def all_corrections(self, since: float, limit: int) -> list[tuple[Entry, Label, float]]:
        """The latest first, each with what it taught and when. Some are no longer in force."""
        rows = self._db.rows(
            "SELECT * FROM corrections WHERE taught_at >= ? ORDER BY taught_at DESC LIMIT ?", since, limit
        )
        return [(self.find(identity)[0], label, taught_at) for identity, label, taught_at in rows]

    def moved(self, since: float) -> list[Entry]:
        return self._entries("moved_at >= ? ORDER BY moved_at DESC", since)

    def last_junked(self, limit: int) -> list[Entry]:
        return self._entries(
            "moved_at IS NOT NULL AND verdict = 'spam' ORDER BY moved_at DESC LIMIT ?", limit
        )

    def count_junked(self, since: float = 0) -> int:
        sql = "SELECT count(*) FROM decisions WHERE moved_at >= ? AND verdict = 'spam'"
        return int(self._db.value(sql, since))

    def count_unsure(self, since: float) -> int:
        sql = "SELECT count(*) FROM decisions WHERE decided_at >= ? AND verdict = 'unsure'"
        return int(self._db.value(sql, since))

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        return [Entry(*row) for row in self._db.rows(f"{_ENTRIES} WHERE {condition}", *parameters)]
