"""What was decided about each message, and whether it was moved or the move undone."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from mailfilter.domain.decision import BY_NAME, Category, Clue, Decision, Rule
from mailfilter.domain.lesson import Label
from mailfilter.domain.places import Flags, Role
from mailfilter.store.database import Queries

ID_BYTES = 5
WEIGHT_DIGITS = 4  # stored after the decimal point
_compact_json = json.JSONEncoder(separators=(",", ":")).encode


def short_id(identity: bytes) -> str:
    """The id that commands show and take."""
    return identity[:ID_BYTES].hex()


class Entry(NamedTuple):
    """A message with its decision and its lesson, either of which may be missing."""

    identity: bytes
    sender: str
    sender_name: str
    subject: str
    received: float
    label: Label | None
    is_correction: bool
    learned_at: float | None
    decided_at: float | None
    verdict: str | None
    category: str | None
    score: float | None
    rule: str | None
    moved_from: str | None
    moved_to: str | None
    moved_at: float | None
    undone_at: float | None
    in_junk: bool | None  # it was judged where the host had put it, so any move of ours was a return
    sweep: str | None  # the id of the sweep that decided it

    @property
    def teacher(self) -> str:
        """What its lesson came from."""
        if self.rule == Rule.CARER and self.learned_at == self.moved_at:
            return "your carer's move"
        return "your move" if self.is_correction else "where it was left"


FROM_ENTRIES = "FROM messages LEFT JOIN decisions USING (identity)"
ENTRIES = f"SELECT {', '.join(Entry._fields)} {FROM_ENTRIES}"


class Journal(Queries):
    def record(self, identity: bytes, decision: Decision, now: float, *, in_junk: bool = False) -> None:
        """Store a decision. It replaces any earlier one on that message, along with its move."""
        clues = [clue._replace(weight=round(clue.weight, WEIGHT_DIGITS)) for clue in decision.clues]
        group_weights = [round(weight, WEIGHT_DIGITS) for weight in decision.group_weights]
        self._db.insert(
            "decisions",
            identity=identity,
            decided_at=now,
            in_junk=in_junk,
            verdict=decision.verdict,
            score=decision.score,
            threshold=decision.threshold,
            rule=decision.rule,
            bias=decision.bias,
            rest_count=decision.rest_count,
            clues=_compact_json(clues),
            group_weights=_compact_json(group_weights),
        )
        self._db.update("messages", identity, category=str(decision.category))

    def decision(self, identity: bytes) -> Decision | None:
        rows = self._db.rows(
            "SELECT clues, group_weights, category, verdict, score, threshold, rule, bias, rest_count "
            f"{FROM_ENTRIES} WHERE identity = ? AND decided_at",
            identity,
        )
        if not rows:
            return None
        clues, group_weights, category, verdict, score, threshold, rule, bias, rest_count = rows[0]
        return Decision(
            verdict=verdict,
            score=score,
            threshold=threshold,
            rule=rule,
            bias=bias,
            clues=tuple(Clue(*fields) for fields in json.loads(clues)),
            rest_count=rest_count,
            group_weights=tuple(json.loads(group_weights)),
            category=BY_NAME.get(category, Category.LETTER),
        )

    def record_move(self, identity: bytes, source: str, target: str, now: float) -> None:
        self._db.update("decisions", identity, moved_from=source, moved_to=target, moved_at=now)

    def record_undo(self, identity: bytes, now: float) -> None:
        self._db.update("decisions", identity, undone_at=now)

    def find(self, prefix: bytes) -> list[Entry]:
        """The messages whose identity begins with `prefix`, which may be a whole identity."""
        highest = prefix.ljust(64, b"\xff")
        return self._entries("identity BETWEEN ? AND ?", prefix, highest)

    def decided(self, since: float, verdict: str | None = None) -> list[Entry]:
        """The latest first. Of the mail that came straight to Junk, only what was returned."""
        condition = "decided_at >= ?1 AND (NOT in_junk OR moved_at) AND (?2 IS NULL OR verdict = ?2)"
        return self._entries(f"{condition} ORDER BY decided_at DESC, received DESC", since, verdict)

    def not_returned(self, since: float) -> list[Entry]:
        """What came straight to Junk and was not returned, the lowest score first."""
        return self._entries("decided_at >= ? AND in_junk AND moved_at IS NULL ORDER BY score", since)

    def lying_in(self, role: Role) -> list[Entry]:
        """Not those that only left a label behind there. The newest first, then by order of arrival."""
        return self._entries(
            "identity IN (SELECT identity FROM folders CROSS JOIN places ON folder = name "
            f"WHERE role = ?1 AND NOT flags & {Flags.DELETED:d}) AND (?1 = 'inbox' OR +home = ?1) "
            "ORDER BY received DESC, messages.rowid DESC",
            role,
        )

    def put_away(self, role: Role, since: float) -> dict[str, list[Entry]]:
        """What we moved to the folders of a role and still lies there, by folder. The newest first."""
        rows = self._db.rows(
            f"SELECT DISTINCT folder, {', '.join(Entry._fields)} FROM decisions "
            "CROSS JOIN messages USING (identity) CROSS JOIN places USING (identity) "
            "WHERE moved_at >= ? AND undone_at IS NULL "
            "AND +folder IN (SELECT name FROM folders WHERE role = ?) "
            f"AND NOT flags & {Flags.DELETED:d} AND EXISTS (SELECT 1 FROM stays s "
            "WHERE s.identity = places.identity AND s.folder = places.folder AND cause = 'us') "
            "AND places.folder = (SELECT s.folder FROM stays s WHERE s.identity = places.identity "
            "ORDER BY number DESC LIMIT 1) "
            "ORDER BY received DESC, messages.rowid DESC",
            since,
            role,
        )
        by_folder: dict[str, list[Entry]] = {}
        for folder, *row in rows:
            by_folder.setdefault(folder, []).append(Entry(*row))
        return by_folder

    def corrected(self, since: float) -> list[Entry]:
        """The messages whose present lesson is a correction, the latest first."""
        # Naming both labels lets SQLite search the index.
        condition = "is_correction AND label IN ('spam', 'ham') AND learned_at >= ?"
        return self._entries(f"{condition} ORDER BY learned_at DESC", since)

    def mark_sweep(self, identities: Iterable[bytes], sweep: str) -> None:
        rows = ((sweep, identity) for identity in identities)
        self._db.run_many("UPDATE decisions SET sweep = ? WHERE identity = ?", rows)

    def moved(self, since: float) -> list[Entry]:
        return self._entries("moved_at >= ? ORDER BY moved_at DESC", since)

    def last_junked(self, limit: int) -> list[Entry]:
        return self._entries("moved_at NOT NULL AND verdict = 'spam' ORDER BY moved_at DESC LIMIT ?", limit)

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        return [Entry(*row) for row in self._db.rows(f"{ENTRIES} WHERE {condition}", *parameters)]
