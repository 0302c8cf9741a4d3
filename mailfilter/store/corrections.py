"""Every correction that the owner has made, also those that a later one replaced."""

from typing import NamedTuple

from mailfilter.store.database import Queries
from mailfilter.store.journal import Entry, Journal


class Correction(NamedTuple):
    entry: Entry
    taught: str  # a label, or "place"
    time: float
    folder: str | None  # where it was placed
    is_in_force: bool


class Corrections(Queries):
    def add(self, identity: bytes, taught: str, at: float, folder: str | None = None) -> None:
        """Once for each act of the owner's."""
        known = "SELECT 1 FROM corrections WHERE identity = ?1 AND taught_at = ?3"
        sql = f"INSERT INTO corrections SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS ({known})"
        self._db.run(sql, identity, taught, at, folder)

    def since(self, since: float) -> list[Correction]:
        """Some are no longer in force. Slips are left out."""
        is_slip = "SELECT 1 FROM stays s WHERE s.identity = c.identity AND s.since = taught_at AND is_mass"
        said_at = "iif(folder IS NULL, learned_at * is_correction, placed_at * (placed_in IS NOT NULL))"
        rows = self._db.rows(
            f"SELECT identity, taught, taught_at, folder, taught_at IS {said_at} FROM corrections c "
            f"JOIN messages USING (identity) WHERE taught_at >= ? AND NOT EXISTS ({is_slip})",
            since,
        )
        journal = Journal(self._db)
        corrections = []
        for identity, taught, taught_at, folder, is_in_force in rows:
            entry = journal.find(identity)[0]
            corrections.append(Correction(entry, taught, taught_at, folder, bool(is_in_force)))
        return corrections
