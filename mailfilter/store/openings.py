"""How much of a sender's mailings the owner opens."""

from typing import NamedTuple

from mailfilter.domain.places import Flags
from mailfilter.store.database import Queries

_OPENED = f"{Flags.SEEN | Flags.VALUED:d}"


class Newsletter(NamedTuple):
    address: str
    name: str
    issues: int
    opened: int
    latest: float  # when the last issue came


class Openings(Queries):
    def of_mailings(self, address: str) -> dict[bytes, bool]:
        """Whether each was opened. Not those in Junk or Trash, which clients mark read on their way there."""
        rows = self._db.rows(
            f"SELECT identity, max(flags & {_OPENED}) FROM messages JOIN places USING (identity) "
            "WHERE sender = ? AND coalesce(category = 'mailing', is_bulk) "
            "AND home NOT IN ('junk', 'train_spam', 'block', 'trash') GROUP BY identity",
            address,
        )
        return {identity: bool(flags) for identity, flags in rows}

    def newsletters(self, fewest: int, since: float) -> list[Newsletter]:
        """Those that still come and are not in Block. The one with the most unopened issues is first."""
        was_opened = " OR ".join(
            f"EXISTS (SELECT 1 FROM {table} t WHERE t.identity = messages.identity AND flags & {_OPENED})"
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
