"""Messages: who wrote each, and what happened to it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, NamedTuple

from mailfilter.domain.author import Author, Way
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import Flags, Role
from mailfilter.domain.record import Cause, Meaning, Record, Stay, Task
from mailfilter.store.database import Queries
from mailfilter.text import stored_text

if TYPE_CHECKING:
    from mailfilter.mail.envelope import Envelope

REFERENCES_KEPT = 5

IS_READABLE = (
    "EXISTS (SELECT 1 FROM places p WHERE p.identity = messages.identity "
    f"AND failures < ? AND NOT flags & {Flags.DELETED:d})"
)
# The fields of a Record that change, but for its stays. These and a Meaning's are columns of the same names.
_RECORD = tuple(
    field.name for field in fields(Record) if field.name not in ("received", "was_delivered", "stays")
)
_MEANING = "evidence learned_at is_blocking is_allowing placed_in placed_at label is_correction".split()
_STAY = ", ".join(Stay._fields)
WAY = "stamp, stamp_is_certain, authenticity, relay"  # the columns of a Way
_AUTHOR = f"sender, sender_name, behind, answers, is_bulk, is_post, {WAY}"
_GESTURE = "(cause IN ('owner', 'junk keyword', 'good keyword') OR role = 'block')"  # as in stays_gestures
_LATEST_GESTURE = f"SELECT max(since) FROM stays WHERE {_GESTURE}"
_IS_LATEST = "number = (SELECT max(number) FROM stays AS other WHERE other.identity = stays.identity)"
_LIES_THERE = "EXISTS (SELECT 1 FROM places p WHERE (p.identity, p.folder) = (stays.identity, stays.folder))"


def lies_in(condition: str) -> str:
    """SQL that asks whether a row of `messages` has a copy whose place and folder meet the condition."""
    return (
        "EXISTS (SELECT 1 FROM places JOIN folders ON name = folder "
        f"WHERE places.identity = messages.identity AND {condition})"
    )


class Slip(NamedTuple):
    """The messages that a mass gesture put in one folder."""

    folder: str
    messages: int
    began: float
    ended: float
    is_by_keyword: bool


class Messages(Queries):
    def add(self, identity: bytes, envelope: "Envelope", received: float, now: float) -> bool:
        """Return whether it is new."""
        return self._db.insert(
            "messages",
            "IGNORE",
            identity=identity,
            likeness=envelope.fingerprint,
            subject=stored_text(envelope.subject),
            first_seen=now,
            received=received,
            delivered=envelope.delivered,
            **_author_row(envelope.author),
        )

    def save_author(self, identity: bytes, author: Author) -> None:
        self._db.update("messages", identity, **_author_row(author))

    def author(self, identity: bytes) -> Author:
        [row] = self._db.rows(f"SELECT {_AUTHOR} FROM messages WHERE identity = ?", identity)
        address, name, behind, answers, is_bulk, is_post, *way = row
        return Author(address, name, behind, Way(*way), tuple(answers.split()), is_bulk, is_post)

    def deliveries(self, fingerprint: bytes) -> list[bytes]:
        """Up to two deliveries of one message. The column has kept its name from format 1."""
        return self._db.column("SELECT identity FROM messages WHERE likeness = ? LIMIT 2", fingerprint)

    def latest_arrival(self) -> float:
        """The date of the newest mail, by the server's clock, which does not leap when ours does."""
        recent = "SELECT received FROM messages ORDER BY rowid DESC LIMIT 200"
        return float(self._db.value(f"SELECT max(received) FROM ({recent})") or 0)

    def record(self, identity: bytes) -> Record:
        """Of a message that is known."""
        return self.records([identity])[identity]

    def records(self, identities: Iterable[bytes]) -> dict[bytes, Record]:
        """The records of those that are known."""
        sql = f"SELECT received, delivered IS NOT NULL, {', '.join(_RECORD)} FROM messages WHERE identity = ?"
        records = {}
        for identity in identities:
            rows = self._db.rows(sql, identity)
            if rows:
                records[identity] = _as_record(rows[0], self._stays(identity))
        return records

    def _stays(self, identity: bytes) -> tuple[Stay, ...]:
        rows = self._db.rows(f"SELECT {_STAY} FROM stays WHERE identity = ? ORDER BY number", identity)
        return tuple(_as_stay(row) for row in rows)

    def save(self, identity: bytes, record: Record, meaning: Meaning) -> None:
        """No stay is ever removed, except with its whole message."""
        row = {name: getattr(record, name) for name in _RECORD}
        row |= {name: getattr(meaning, name) for name in _MEANING}
        self._db.update("messages", identity, home=record.stay.role, since=record.stay.since, **row)
        for number, stay in enumerate(record.stays, 1):
            self._db.insert("stays", identity=identity, number=number, **stay._asdict())

    def all(self) -> list[bytes]:
        return self._db.column("SELECT identity FROM messages")

    def latest_gesture(self) -> float:
        return float(self._db.value(_LATEST_GESTURE) or 0)

    def lately_moved(self, seconds: float) -> dict[bytes, Record]:
        """Those whose latest stay began with a gesture, at most so long before the latest gesture of all."""
        condition = f"{_GESTURE} AND since >= ({_LATEST_GESTURE}) - ?"
        return self.records(self._by_latest_stay(condition, seconds))

    def is_picked_out(self, moved: Mapping[bytes, Record]) -> bool:
        """Whether mail that came between these was left in the inbox, which a select-all does not do."""
        times = [record.received for record in moved.values()]
        sql = "SELECT identity FROM messages WHERE home = 'inbox' AND received >= ? AND received < ?"
        in_between = self._db.column(sql, min(times), max(times))
        return any(identity not in moved for identity in in_between)

    def are_letters(self, identities: Iterable[bytes]) -> bool:
        sql = "SELECT category = 'letter' AND NOT is_post FROM messages WHERE identity = ?"
        return all(self._db.value(sql, identity) for identity in identities)

    def doubted_in(self, folder: str) -> dict[bytes, Record]:
        return self.records(self._by_latest_stay(f"is_doubted AND folder = ? AND {_LIES_THERE}", folder))

    def doubted(self, role: Role) -> list[bytes]:
        sql = "SELECT DISTINCT identity FROM stays INDEXED BY stays_doubted WHERE is_doubted AND role = ?"
        return self._db.column(sql, role)

    def to_review(self) -> dict[str, dict[bytes, Record]]:
        """The records that wait for a review, by folder. A lesson's message must have been read first."""
        sql = "SELECT identity FROM messages WHERE task AND task = ? AND (label IS NULL OR clue_version)"
        records = self.records(self._db.column(sql, Task.REVIEW))
        by_folder: dict[str, dict[bytes, Record]] = {}
        for identity, record in records.items():
            by_folder.setdefault(record.stay.folder, {})[identity] = record
        return by_folder

    def count_held_back(self, after: float) -> int:
        return sum(slip.messages for slip in self.held_back(after))

    def held_back(self, after: float) -> list[Slip]:
        """The messages of a mass gesture that still lie where it put them, by folder. The earliest first."""
        rows = self._db.rows(
            "SELECT folder, count(*), min(since), max(since), min(cause LIKE '% keyword') FROM stays "
            f"WHERE {_GESTURE} AND is_mass AND since > ? AND {_IS_LATEST} AND {_LIES_THERE} "
            "GROUP BY folder ORDER BY 3",
            after,
        )
        return [Slip(*row) for row in rows]

    def _by_latest_stay(self, condition: str, *parameters: object) -> list[bytes]:
        return self._db.column(f"SELECT identity FROM stays WHERE {condition} AND {_IS_LATEST}", *parameters)

    def waiting(self, tasks: Collection[Task], tries: int) -> dict[bytes, Task]:
        """The messages that have one of these tasks, unless the server has withheld them `tries` times."""
        numbers = ",".join(str(task) for task in tasks)
        sql = f"SELECT identity, task FROM messages WHERE task AND task IN ({numbers}) AND {IS_READABLE}"
        return {identity: Task(task) for identity, task in self._db.rows(sql, tries)}

    def has_new_mail(self) -> bool:
        return bool(self.waiting([Task.SORT], tries=1))

    def finish_task(self, identity: bytes) -> None:
        self._db.update("messages", identity, task=Task.NONE)

    def never_moved(self, received_since: float, *, with_lessons: bool) -> list[bytes]:
        """Mail in the sorted folders that neither we nor the owner have placed."""
        return self._db.column(
            "SELECT identity FROM messages WHERE placed_in IS NULL "
            "AND iif(?, NOT is_correction, label IS NULL AND NOT forgotten_stays) "
            "AND home = 'inbox' AND received >= ? AND torn_since IS NULL "
            "AND identity NOT IN (SELECT identity FROM decisions WHERE moved_at IS NOT NULL) "
            "AND identity NOT IN (SELECT identity FROM intents)",
            with_lessons,
            received_since,
        )

    def unfinished(self) -> list[bytes]:
        """Those in the middle of a move, the owner's or ours."""
        torn = "SELECT identity FROM messages WHERE torn_since IS NOT NULL"
        return self._db.column(f"{torn} UNION ALL SELECT identity FROM intents")

    def labelled_in_inbox(self, newest: int) -> list[bytes]:
        """Of the newest in each sorted folder, those that also lie in Later or a filing folder."""
        sql = (
            "SELECT recent.identity FROM "
            "(SELECT identity FROM places WHERE folder = ? ORDER BY uid DESC LIMIT ?) AS recent "
            "CROSS JOIN places USING (identity) CROSS JOIN folders ON name = folder "
            "WHERE role IN ('later', 'filing')"
        )
        labelled = []
        for name in self._db.column("SELECT name FROM folders WHERE role = 'inbox'"):
            labelled += self._db.column(sql, name, newest)
        return labelled

    def due_to_settle(self, before: float) -> list[bytes]:
        """Those that settle now, if they still lie where they were last seen."""
        sql = "SELECT identity FROM messages INDEXED BY messages_settling WHERE settling_since <= ?"
        return self._db.column(f"{sql} AND label IS NULL", before)

    def count_punctual(self, slack: float, limit: int) -> int:
        """Messages whose top Received header agrees with the server's date of arrival."""
        sql = "SELECT 1 FROM messages WHERE abs(received - delivered) <= ? LIMIT ?"
        return len(self._db.rows(sql, slack, limit))

    def count_late(self, slack: float, seen_since: float) -> int:
        """Messages whose date of arrival is more than `slack` seconds after their top Received header."""
        sql = "SELECT count(*) FROM messages WHERE first_seen > ? AND received - delivered > ?"
        return int(self._db.value(sql, seen_since, slack))


def _as_record(row: Sequence[Any], stays: tuple[Stay, ...]) -> Record:
    received, was_delivered, *values = row
    changing = dict(zip(_RECORD, values, strict=True))
    changing["task"] = Task(changing["task"])
    if changing["inherited"]:
        changing["inherited"] = Evidence(changing["inherited"])
    return Record(received, was_delivered, stays, **changing)


def _as_stay(row: Sequence[Any]) -> Stay:
    folder, stored_role, since, cause, flags, *marks = row
    role = Role(stored_role) if stored_role else None
    return Stay(folder, role, since, Cause(cause), Flags(flags), *marks)


def _author_row(author: Author) -> dict[str, object]:
    return {
        "sender": author.address,
        "sender_name": stored_text(author.name),
        "behind": author.behind,
        "answers": " ".join(author.references[:REFERENCES_KEPT]),
        "is_bulk": author.is_bulk,
        "is_post": author.is_post,
        "stamp": author.way.stamped_by,
        "stamp_is_certain": author.way.stamp_is_certain,
        "authenticity": author.way.authenticity,
        "relay": author.way.relay,
    }
