"""Messages: who wrote each, and its standing."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from mailfilter.domain.author import Author, Way
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import Flags, Role
from mailfilter.domain.standing import Hold, Standing, Task
from mailfilter.store.database import Database
from mailfilter.text import stored_text

if TYPE_CHECKING:
    from mailfilter.mail.envelope import Envelope

DAY = 86400
REFERENCES_KEPT = 5
WATCHED_DAYS = 30  # for mail to settle

_STANDING = ", ".join(Standing.__slots__)
_AUTHOR = (
    "sender, sender_name, behind, answers, is_bulk, is_post, stamp, stamp_is_certain, authenticity, relay"
)
_UNSETTLED = (
    "SELECT identity FROM messages INDEXED BY messages_unsettled "
    "WHERE label IS NULL AND NOT is_forgotten AND evidence IS NULL"
)
_HAS_PLACE = "EXISTS (SELECT 1 FROM places WHERE places.identity = messages.identity AND {})"


class Messages:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, identity: bytes, envelope: "Envelope", received: float, now: float) -> bool:
        """Return whether it is new."""
        facts = (
            identity,
            envelope.likeness,
            stored_text(envelope.subject),
            received,
            envelope.delivered,
            now,
        )
        row = (*facts, *_author_row(envelope.author))
        columns = f"identity, likeness, subject, received, delivered, first_seen, {_AUTHOR}"
        return self._db.run(f"INSERT OR IGNORE INTO messages ({columns}) VALUES ({_marks(row)})", *row) > 0

    def save_author(self, identity: bytes, author: Author) -> None:
        row = _author_row(author)
        self._db.run(f"UPDATE messages SET ({_AUTHOR}) = ({_marks(row)}) WHERE identity = ?", *row, identity)

    def author(self, identity: bytes) -> Author:
        [row] = self._db.rows(f"SELECT {_AUTHOR} FROM messages WHERE identity = ?", identity)
        address, name, behind, answers, is_bulk, is_post, *way = row
        return Author(address, name or "", behind, Way(*way), tuple(answers.split()), is_bulk, is_post)

    def alike(self, likeness: bytes) -> list[bytes]:
        return self._db.column("SELECT identity FROM messages WHERE likeness = ? LIMIT 2", likeness)

    def latest_arrival(self) -> float:
        """By the server's clock, which does not leap when ours does."""
        recent = "SELECT received FROM messages ORDER BY rowid DESC LIMIT 200"
        return float(self._db.value(f"SELECT max(received) FROM ({recent})") or 0)

    def standing(self, identity: bytes) -> Standing | None:
        return self._standings("identity = ?", identity).get(identity)

    def save_standing(self, identity: bytes, standing: Standing) -> None:
        row = [getattr(standing, name) for name in (*Standing.__slots__, "label", "is_correction")]
        self._db.run(
            f"UPDATE messages SET ({_STANDING}, label, is_correction) = ({_marks(row)}) WHERE identity = ?",
            *row,
            identity,
        )

    def corrected_since(self, since: float, evidence: Evidence) -> dict[bytes, Standing]:
        """Those that are held too."""
        said = "evidence IN ('junked', 'rescued') AND evidence = ? AND learned_at >= ?"
        return self._standings(said, evidence, since)

    def held(self, hold: Hold) -> dict[bytes, Standing]:
        return self._standings("hold = ?", hold)

    def count_held_back(self, since: float) -> int:
        """Messages of a mass gesture that still lie where it put them."""
        lies_there = _HAS_PLACE.format("1")
        sql = f"SELECT count(*) FROM messages WHERE hold = 'mass' AND learned_at >= ? AND {lies_there}"
        return int(self._db.value(sql, since))

    def waiting(self, tasks: Collection[Task], tries: int) -> dict[bytes, Task]:
        is_readable = _HAS_PLACE.format(f"failures < ? AND NOT flags & {Flags.DELETED:d}")
        rows = self._db.rows(f"SELECT identity, task FROM messages WHERE task AND {is_readable}", tries)
        return {identity: Task(task) for identity, task in rows if task in tasks}

    def has_new_mail(self) -> bool:
        return bool(self.waiting([Task.SORT], 1))

    def finish_task(self, identity: bytes) -> None:
        self._db.run("UPDATE messages SET task = 0 WHERE identity = ?", identity)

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

    def count_punctual(self, slack: float, limit: int) -> int:
        """Messages whose top Received header agrees with the server's date of arrival."""
        return len(
            self._db.rows("SELECT 1 FROM messages WHERE abs(received - delivered) <= ? LIMIT ?", slack, limit)
        )

    def count_late(self, slack: float, seen_since: float) -> int:
        sql = "SELECT count(*) FROM messages WHERE first_seen > ? AND received - delivered > ?"
        return int(self._db.value(sql, seen_since, slack))

    def _standings(self, condition: str, *parameters: object) -> dict[bytes, Standing]:
        rows = self._db.rows(f"SELECT identity, {_STANDING} FROM messages WHERE {condition}", *parameters)
        return {identity: _standing(*row) for identity, *row in rows}


def _standing(home: Any, since: float, evidence: Any, former: Any, hold: Any, *rest: Any) -> Standing:
    learned_at, is_forgotten, task, torn_since, left_junk, is_blocking = rest
    return Standing(
        home and Role(home),
        since,
        evidence and Evidence(evidence),
        former and Evidence(former),
        hold and Hold(hold),
        learned_at,
        bool(is_forgotten),
        Task(task),
        torn_since,
        bool(left_junk),
        bool(is_blocking),
    )


def _author_row(author: Author) -> tuple[object, ...]:
    name, answers = stored_text(author.name), " ".join(author.references[:REFERENCES_KEPT])
    return author.address, name, author.behind, answers, author.is_bulk, author.is_post, *author.way


def _marks(row: Collection[object]) -> str:
    return ", ".join("?" * len(row))
