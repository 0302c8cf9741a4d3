"""What was decided about each message, and what came of it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from mailfilter.domain.decision import BY_NAME, Category, Clue, Decision, Rule
from mailfilter.domain.lesson import Label
from mailfilter.domain.places import Flags, Role
from mailfilter.store.database import Queries

ID_BYTES = 5
_compact = json.JSONEncoder(separators=(",", ":")).encode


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


class Correction(NamedTuple):
    entry: Entry
    taught: str  # a label, or "place"
    time: float
    folder: str | None  # where it was placed
    is_in_force: bool


class Newsletter(NamedTuple):
    address: str
    name: str
    issues: int
    opened: int
    latest: float


class Tally(NamedTuple):
    caught: int  # and neither rescued nor undone since
    missed: int  # we left it in the inbox as good, and the owner junked it
    rescued: int  # by the owner
    returned: int  # by us, from the host's Junk
    blocked: int
    later: int  # moved there by us


_JOINED = "FROM messages LEFT JOIN decisions USING (identity)"
ENTRIES = f"SELECT {', '.join(Entry._fields)} {_JOINED}"
_OWNER_JUNKED = "(is_correction AND label IS 'spam')"
# We called it good, and left it in the inbox or returned it there. What has lain in Later or a filing folder
# was taken for a mailing or a receipt, and to tire of those is no fault of the filter's.
_MISSED = (
    f"({_OWNER_JUNKED} AND verdict IS 'ham' AND in_junk = (moved_at IS NOT NULL) AND NOT EXISTS "
    "(SELECT 1 FROM stays s WHERE s.identity = messages.identity AND s.role IN ('later', 'filing')))"
)
_PLAIN_FIELDS = ("verdict", "score", "threshold", "rule", "bias", "rest_count")  # of a Decision


class Journal(Queries):
    def record(self, identity: bytes, decision: Decision, now: float, *, in_junk: bool = False) -> None:
        row = {name: getattr(decision, name) for name in _PLAIN_FIELDS}
        row["clues"] = _compact([(key, round(weight, 4), *counts) for key, weight, *counts in decision.clues])
        row["group_weights"] = _compact([round(weight, 4) for weight in decision.group_weights])
        self._db.insert("decisions", identity=identity, decided_at=now, in_junk=in_junk, **row)
        self._db.update("messages", identity, category=str(decision.category))

    def decision(self, identity: bytes) -> Decision | None:
        sql = f"SELECT clues, group_weights, category, {', '.join(_PLAIN_FIELDS)} {_JOINED}"
        for clues, groups, name, *row in self._db.rows(f"{sql} WHERE identity = ? AND decided_at", identity):
            fields = dict(zip(_PLAIN_FIELDS, row, strict=True))
            listed, category = tuple(map(Clue._make, json.loads(clues))), BY_NAME.get(name, Category.LETTER)
            return Decision(
                **fields, clues=listed, group_weights=tuple(json.loads(groups)), category=category
            )
        return None

    def record_move(self, identity: bytes, source: str, target: str, now: float) -> None:
        self._db.update("decisions", identity, moved_from=source, moved_to=target, moved_at=now)

    def record_undo(self, identity: bytes, now: float) -> None:
        self._db.update("decisions", identity, undone_at=now)

    def find(self, prefix: bytes) -> list[Entry]:
        return self._entries("identity BETWEEN ? AND ?", prefix, prefix.ljust(64, b"\xff"))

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

    def newsletters(self, fewest: int, since: float) -> list[Newsletter]:
        """Those that still come and are not in Block. The one with the most unopened issues is first."""
        was_opened = " OR ".join(
            f"EXISTS (SELECT 1 FROM {table} t WHERE t.identity = messages.identity "
            f"AND flags & {Flags.SEEN | Flags.VALUED:d})"
            for table in ("stays", "places")
        )
        # Beside a single max(), SQLite takes a plain column from the row that has the maximum.
        rows = self._db.rows(
            f"SELECT sender, coalesce(sender_name, ''), count(*) AS issues, sum({was_opened}) AS opened, "
            "max(received) AS latest FROM messages "
            "WHERE coalesce(category = 'mailing', is_bulk) AND home NOT IN ('junk', 'block', 'train_spam') "
            "AND sender NOT IN (SELECT sender FROM messages WHERE is_blocking) "
            "GROUP BY sender HAVING issues >= ? AND latest >= ? ORDER BY issues - opened DESC, sender",
            fewest,
            since,
        )
        return [Newsletter(*row) for row in rows]

    def corrected(self, since: float) -> list[Entry]:
        said = "is_correction AND label IN ('spam', 'ham') AND learned_at >= ?"  # so the index is searched
        return self._entries(f"{said} ORDER BY learned_at DESC", since)

    def add_correction(self, identity: bytes, taught: str, at: float, folder: str | None = None) -> None:
        """Once for each act of the owner's."""
        known = "SELECT 1 FROM corrections WHERE identity = ?1 AND taught_at = ?3"
        sql = f"INSERT INTO corrections SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS ({known})"
        self._db.run(sql, identity, taught, at, folder)

    def all_corrections(self, since: float) -> list[Correction]:
        """Some are no longer in force. Slips are left out."""
        is_slip = "SELECT 1 FROM stays s WHERE s.identity = c.identity AND s.since = taught_at AND is_mass"
        said_at = "iif(folder IS NULL, learned_at * is_correction, placed_at * (placed_in IS NOT NULL))"
        rows = self._db.rows(
            f"SELECT identity, taught, taught_at, folder, taught_at IS {said_at} FROM corrections c "
            f"JOIN messages USING (identity) WHERE taught_at >= ? AND NOT EXISTS ({is_slip})",
            since,
        )
        return [Correction(self.find(one)[0], what, at, to, bool(holds)) for one, what, at, to, holds in rows]

    def mark_sweep(self, identities: Iterable[bytes], sweep: str) -> None:
        self._db.run_many(
            "UPDATE decisions SET sweep = ? WHERE identity = ?", ((sweep, it) for it in identities)
        )

    def moved(self, since: float) -> list[Entry]:
        return self._entries("moved_at >= ? ORDER BY moved_at DESC", since)

    def last_junked(self, limit: int) -> list[Entry]:
        return self._entries("moved_at NOT NULL AND verdict = 'spam' ORDER BY moved_at DESC LIMIT ?", limit)

    def count_junked(self, since: float = 0) -> int:
        sql = "SELECT count(*) FROM decisions WHERE moved_at >= ? AND verdict = 'spam' AND undone_at IS NULL"
        return int(self._db.value(sql, since))

    def count_unsure(self, since: float) -> int:
        sql = "SELECT count(*) FROM decisions WHERE decided_at >= ? AND verdict = 'unsure' AND NOT in_junk"
        return int(self._db.value(sql, since))

    def tally(self, since: float, until: float) -> Tally:
        [(caught, returned, blocked, later)] = self._db.rows(
            "SELECT total(verdict = 'spam' AND rule IS NOT 'blocked' AND evidence IS NOT 'rescued'), "
            "total(in_junk), total(rule = 'blocked'), "
            "total(moved_to IN (SELECT name FROM folders WHERE role = 'later')) "
            "FROM decisions JOIN messages USING (identity) "
            "WHERE moved_at >= ? AND moved_at < ? AND undone_at IS NULL",
            since,
            until,
        )
        [(missed, rescued)] = self._db.rows(
            f"SELECT total({_MISSED}), total(label = 'ham') {_JOINED} "
            "WHERE is_correction AND learned_at >= ? AND learned_at < ?",
            since,
            until,
        )
        return Tally(*map(int, (caught, missed, rescued, returned, blocked, later)))

    def outcomes(self) -> dict[str, int]:
        """How many we junked and kept, and how many of each the owner corrected.

        Blocks do not count, nor does mail that the owner junked although it was no miss.
        """
        [row] = self._db.rows(
            "SELECT total(verdict = 'spam'), total(verdict = 'spam' AND is_correction AND label = 'ham'), "
            f"total(verdict != 'spam' AND (NOT {_OWNER_JUNKED} OR {_MISSED})), total({_MISSED}) "
            "FROM decisions JOIN messages USING (identity) WHERE NOT in_junk AND rule IS NOT 'blocked' "
            "AND (verdict != 'spam' OR moved_at IS NOT NULL)"
        )
        return dict(zip(("junked", "rescued", "kept", "missed"), map(int, row), strict=True))

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        return [Entry(*row) for row in self._db.rows(f"{ENTRIES} WHERE {condition}", *parameters)]
