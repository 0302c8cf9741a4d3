"""How much of a sender's mailings the owner opens."""

from mailfilter.domain.places import Flags
from mailfilter.store.database import Queries

_OPENED = f"{Flags.SEEN | Flags.VALUED:d}"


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
