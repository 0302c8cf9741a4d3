"""What passes between an account that is looked after (the ward) and its carer's.

Each account writes only its own database. The ward's reads in the carer's what the carer has junked.
"""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mailfilter.domain.places import Flags, Place, Role
from mailfilter.store.database import Queries, rows_of_another

# A word of the carer's is the identity of a note or a message that they junked.
_WORDS = (
    "SELECT identity, junked_at FROM scam_notes WHERE junked_at >= ?1 UNION ALL "
    "SELECT identity, learned_at FROM messages JOIN features USING (identity) "
    "WHERE is_correction AND label = 'spam' AND learned_at >= ?1"
)
_IS_TAKEN_BACK = (
    "SELECT 1 FROM scam_notes WHERE identity = ?1 AND junked_at IS NULL UNION ALL "
    "SELECT 1 FROM messages WHERE identity = ?1 AND NOT (is_correction AND label IS 'spam')"
)


class Doubt(StrEnum):
    """Why a message is a likely scam. The values are a stored format."""

    IMPOSTOR = "impostor"
    FORGERY = "forgery"
    KNOWN_SCAMMER = "known scammer"  # the carer junked the note about an earlier message of theirs
    CONTENT = "content"


class Scam(NamedTuple):
    """A likely scam in the ward's mailbox."""

    identity: bytes
    doubt: Doubt
    found_at: float
    is_gathered: bool  # it came past the day's limit, and gets no note of its own


class ScamNote(NamedTuple):
    """A note in the carer's mailbox."""

    place: Place | None  # where it lies in the inbox
    junked_at: float | None


def words_in(database: Path, since: float) -> dict[bytes, float]:
    """What the carer with that database has junked, and when."""
    return dict(rows_of_another(database, _WORDS, since))


def is_taken_back(database: Path, word: bytes) -> bool:
    """False also where that cannot be told, so that a lost database undoes nothing."""
    return bool(rows_of_another(database, _IS_TAKEN_BACK, word))


class Scams(Queries):
    """The ward's side: its likely scams, and the words of the carer that it has acted on."""

    def add(self, identity: bytes, doubt: Doubt, now: float) -> None:
        self._db.insert("scams", "IGNORE", identity=identity, doubt=doubt, found_at=now)

    def untold(self) -> list[Scam]:
        """Those that wait for a note, and have neither left the inbox since nor been cleared by the owner."""
        rows = self._db.rows(
            "SELECT identity, doubt, found_at, is_gathered FROM scams JOIN messages USING (identity) "
            "WHERE note IS NULL AND home IN ('inbox', 'unsure') AND NOT is_correction "
            "ORDER BY found_at, messages.rowid"
        )
        return [
            Scam(identity, Doubt(doubt), found_at, bool(is_gathered))
            for identity, doubt, found_at, is_gathered in rows
        ]

    def with_suspect_sender(self, since: float) -> set[bytes]:
        """The scams that were doubted for who sent them, and not for their content."""
        sql = "SELECT identity FROM scams WHERE found_at >= ? AND doubt != ?"
        return set(self._db.column(sql, since, Doubt.CONTENT))

    def has_carer_junked(self, sender: str) -> bool:
        """Whether the carer has junked the note about a scam from this sender."""
        sql = "SELECT 1 FROM messages JOIN scams USING (identity) JOIN heeded ON word = note WHERE sender = ?"
        return bool(sender) and bool(self._db.value(sql, sender))

    def count_notes(self, since: float, *, are_gathered: bool) -> int:
        sql = "SELECT count(DISTINCT note) FROM scams WHERE noted_at >= ? AND is_gathered = ?"
        return int(self._db.value(sql, since, are_gathered))

    def mark_gathered(self, identities: Iterable[bytes]) -> None:
        rows = ((identity,) for identity in identities)
        self._db.run_many("UPDATE scams SET is_gathered = 1 WHERE identity = ?", rows)

    def record_note(self, identities: Iterable[bytes], note: bytes, now: float) -> None:
        rows = ((note, now, identity) for identity in identities)
        self._db.run_many("UPDATE scams SET note = ?, noted_at = ? WHERE identity = ?", rows)

    def told_in(self, note: bytes) -> list[bytes]:
        """The scams that a note is about."""
        return self._db.column("SELECT identity FROM scams WHERE note = ?", note)

    def heeded(self, since: float) -> set[bytes]:
        """The carer's words that this account has acted on."""
        return set(self._db.column("SELECT word FROM heeded WHERE said_at >= ?", since))

    def record_heeded(self, word: bytes, said_at: float) -> None:
        self._db.insert("heeded", word=word, said_at=said_at)

    def drop_heeded(self, word: bytes) -> None:
        self._db.run("DELETE FROM heeded WHERE word = ?", word)

    def record_cause(self, identity: bytes, word: bytes) -> None:
        """Tie our move of a message to the carer's word, so that taking the word back can undo it."""
        self._db.update("decisions", identity, word=word)

    def junked_for(self, word: bytes) -> list[bytes]:
        return self._db.column("SELECT identity FROM decisions WHERE word = ? AND undone_at IS NULL", word)

    def inbox_sketches(self) -> dict[bytes, bytes | None]:
        """The newest first. None where the message's clues are not stored."""
        rows = self._db.rows(
            "SELECT identity, sketch FROM messages LEFT JOIN features USING (identity) "
            "WHERE home = 'inbox' ORDER BY received DESC"
        )
        return dict(rows)


class ScamNotes(Queries):
    """The carer's side: what became of each note about a likely scam."""

    def get(self, identity: bytes) -> ScamNote:
        rows = self._db.rows(
            "SELECT folder, uid, flags, junked_at FROM scam_notes WHERE identity = ?", identity
        )
        if not rows:
            return ScamNote(place=None, junked_at=None)
        folder, uid, flags, junked_at = rows[0]
        place = Place(folder, uid, Role.INBOX, Flags(flags)) if folder else None
        return ScamNote(place, junked_at)

    def in_inbox(self, since: float) -> dict[bytes, tuple[str, int]]:
        """Each with its folder and UID, unless the folder has been renumbered."""
        rows = self._db.rows(
            "SELECT identity, folder, uid FROM scam_notes n JOIN folders f ON folder = name "
            "WHERE n.uidvalidity = f.uidvalidity AND seen_at >= ?",
            since,
        )
        return {identity: (folder, uid) for identity, folder, uid in rows}

    def save(self, identity: bytes, note: ScamNote, now: float) -> None:
        row: dict[str, object] = {"junked_at": note.junked_at, "seen_at": now}
        if place := note.place:
            uidvalidity = self._db.value("SELECT uidvalidity FROM folders WHERE name = ?", place.folder)
            row |= {
                "folder": place.folder,
                "uidvalidity": uidvalidity,
                "uid": place.uid,
                "flags": place.flags,
            }
        self._db.insert("scam_notes", identity=identity, **row)

    def junked(self) -> set[bytes]:
        return set(self._db.column("SELECT identity FROM scam_notes WHERE junked_at IS NOT NULL"))
