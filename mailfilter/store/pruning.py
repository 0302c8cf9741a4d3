"""Keep the state bounded, and its times sane. A correction, an undo and a placing are never dropped."""

from collections.abc import Iterator

from mailfilter.domain.durations import DAY
from mailfilter.store.database import Database
from mailfilter.store.lessons import LABELS, Lessons

LESSON_LIMIT = 20_000
FEATURE_DAYS = 14  # of a message that taught nothing; they are fetched again if it does
DECISION_DAYS = 90
MESSAGE_DAYS = 180
SENT_LIMIT = 50_000
# By table, the columns that are dated by our own clock.
_TIME_COLUMNS = {
    "folders": ["looked_at"],
    "corrections": ["taught_at"],
    "messages": [
        "first_seen",
        "since",
        "learned_at",
        "inherited_at",
        "placed_at",
        "torn_since",
        "settling_since",
    ],
    "stays": ["since", "settled_at"],
    "decisions": ["decided_at", "moved_at", "undone_at"],
    "intents": ["planned_at"],
    "scams": ["found_at", "noted_at"],
    "scam_notes": ["junked_at", "seen_at"],
}


def rewind(db: Database, now: float) -> None:
    """Bring back to `now` what was dated by a clock that ran ahead."""
    with db.transaction():
        for table, columns in _TIME_COLUMNS.items():
            for column in columns:
                db.run(f"UPDATE {table} SET {column} = ?1 WHERE {column} > ?1", now)


def surplus_lessons(lessons: Lessons) -> Iterator[bytes]:
    """The lessons to forget, so that no more than LESSON_LIMIT are left."""
    counts = lessons.counts()
    total = sum(counts.values())
    for label in LABELS:
        # The commoner class gives way first, so that good mail cannot crowd out the spam.
        of_other_label = total - counts[label]
        room = max(LESSON_LIMIT // 2, LESSON_LIMIT - of_other_label)
        surplus = max(0, counts[label] - room)
        yield from lessons.oldest_settled(label, surplus)


def prune(db: Database, now: float) -> None:
    _drop_unused_features(db, before=now - FEATURE_DAYS * DAY)
    db.run("DELETE FROM decisions WHERE decided_at < ? AND undone_at IS NULL", now - DECISION_DAYS * DAY)
    _drop_old_messages(db, before=now - MESSAGE_DAYS * DAY)
    oldest_kept = "SELECT sent_at FROM sent ORDER BY sent_at DESC LIMIT 1 OFFSET ?"
    db.run(f"DELETE FROM sent WHERE sent_at < ({oldest_kept})", SENT_LIMIT)


def _drop_unused_features(db: Database, before: float) -> None:
    idle = (
        "SELECT identity FROM messages WHERE clue_version AND label IS NULL AND since < ? "
        "AND placed_in IS NULL AND identity NOT IN (SELECT identity FROM stays WHERE is_doubted)"
    )
    db.run(f"DELETE FROM features WHERE identity IN ({idle})", before)
    db.run(f"UPDATE messages SET clue_version = 0 WHERE identity IN ({idle})", before)


def _drop_old_messages(db: Database, before: float) -> None:
    db.run("DELETE FROM heeded WHERE said_at < ?", before)
    db.run("DELETE FROM scam_notes WHERE seen_at < ?", before)
    db.run(
        "DELETE FROM messages WHERE (NOT clue_version OR label IS NULL) AND NOT is_correction "
        "AND NOT is_blocking AND placed_at IS NULL AND max(first_seen, since) < ? "
        "AND identity NOT IN (SELECT identity FROM decisions WHERE undone_at)",
        before,
    )
