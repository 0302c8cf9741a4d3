"""How well the filter has done, in counts."""

from typing import NamedTuple

from mailfilter.store.database import Queries
from mailfilter.store.journal import FROM_ENTRIES

_OWNER_JUNKED = "(is_correction AND label IS 'spam')"
# We called it good, and left it in the inbox or returned it there. What has lain in Later or a filing folder
# was taken for a mailing or a receipt, and to tire of those is no fault of the filter's.
_MISSED = (
    f"({_OWNER_JUNKED} AND verdict IS 'ham' AND in_junk = (moved_at IS NOT NULL) AND NOT EXISTS "
    "(SELECT 1 FROM stays s WHERE s.identity = messages.identity AND s.role IN ('later', 'filing')))"
)


class Tally(NamedTuple):
    """The figures of a digest.

    Each field is also a key of `week` in `status --json`, which docs/dev/scripting.md lists. Any that is
    above 0 counts as news, and so brings about a daily digest.
    """

    caught: int  # and neither rescued nor undone since
    missed: int  # we left it in the inbox as good, and the owner junked it
    rescued: int  # by the owner
    returned: int  # by us, from the host's Junk
    blocked: int
    later: int  # moved there by us


class Tallies(Queries):
    def count_junked(self, since: float = 0) -> int:
        sql = "SELECT count(*) FROM decisions WHERE moved_at >= ? AND verdict = 'spam' AND undone_at IS NULL"
        return int(self._db.value(sql, since))

    def count_unsure(self, since: float) -> int:
        sql = "SELECT count(*) FROM decisions WHERE decided_at >= ? AND verdict = 'unsure' AND NOT in_junk"
        return int(self._db.value(sql, since))

    def tally(self, since: float, until: float) -> Tally:
        """What we moved and what the owner corrected in that period."""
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
            f"SELECT total({_MISSED}), total(label = 'ham') {FROM_ENTRIES} "
            "WHERE is_correction AND learned_at >= ? AND learned_at < ?",
            since,
            until,
        )
        return Tally(
            caught=int(caught),
            missed=int(missed),
            rescued=int(rescued),
            returned=int(returned),
            blocked=int(blocked),
            later=int(later),
        )

    def outcomes(self) -> dict[str, int]:
        """How many we junked and kept, and how many of each the owner corrected.

        Blocks do not count, nor does mail that the owner junked although it was no miss.
        """
        [(junked, rescued, kept, missed)] = self._db.rows(
            "SELECT total(verdict = 'spam'), total(verdict = 'spam' AND is_correction AND label = 'ham'), "
            f"total(verdict != 'spam' AND (NOT {_OWNER_JUNKED} OR {_MISSED})), total({_MISSED}) "
            "FROM decisions JOIN messages USING (identity) WHERE NOT in_junk AND rule IS NOT 'blocked' "
            "AND (verdict != 'spam' OR moved_at IS NOT NULL)"
        )
        return {"junked": int(junked), "rescued": int(rescued), "kept": int(kept), "missed": int(missed)}
