"""Read what another account's owner junked, without changing that account's state or waiting long for it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from mailfilter.domain.author import Way
from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.store.schema import STEPS
from mailfilter.store.state import DATABASE_NAME

BUSY_SECONDS = 0.5  # enough for its own pass to finish a write
MOST_SHARED = 1000  # of one account's latest corrections
_JUNKED = (
    "SELECT identity, tokens, sketch, clue_version, rtrim(sender || ' ' || behind), received, "
    "stamp, stamp_is_certain, authenticity, relay FROM messages JOIN features USING (identity) "
    "WHERE is_correction AND label = 'spam' ORDER BY learned_at DESC LIMIT ?"
)


class SharedSpam(NamedTuple):
    identity: bytes
    lesson: Lesson
    way: Way


def junked_in(account_dir: Path) -> list[SharedSpam]:
    """Nothing, if the state is missing, locked, damaged or of another format. Its account reports that."""
    address = f"{(account_dir / DATABASE_NAME).absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True)) as db:
            is_current = db.execute("PRAGMA user_version").fetchone()[0] == len(STEPS)
            rows = db.execute(_JUNKED, [MOST_SHARED]).fetchall() if is_current else []
    except sqlite3.Error:
        return []
    return [
        SharedSpam(
            identity,
            Lesson(Features(tokens, sketch, version), Evidence.JUNKED, author, received, is_shared=True),
            Way(*way),
        )
        for identity, tokens, sketch, version, author, received, *way in rows
    ]
