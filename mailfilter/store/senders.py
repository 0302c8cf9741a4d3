"""What their past mail tells of senders."""

from collections.abc import Sequence
from typing import Any

from mailfilter.domain.author import Fate, PastMail, Way
from mailfilter.domain.decision import BY_NAME
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import Flags
from mailfilter.store.database import Queries
from mailfilter.store.messages import WAY, lies_in

PAST_LIMIT = 200  # of an address's corrections, and as many of its other lessons
_WAS_ONLY_OPENED = (
    "(evidence IS 'read' AND EXISTS "
    "(SELECT 1 FROM decisions WHERE decisions.identity = messages.identity AND score > 0))"
)
_IN_JUNK = lies_in("role = 'junk'")
_IN_TRASH = lies_in("role = 'trash'")
_IN_TRASH_UNREAD = lies_in(f"role = 'trash' AND NOT flags & {Flags.SEEN:d}")
# The fields of a Fate, in their order.
_FATE = f"""
    identity,
    max(received, coalesce(undone_at, 0)) AS time,
    answers = '' AND iif(score IS NULL, {_IN_JUNK}, score > 0 AND (rule IS NULL OR verdict = 'spam'))
        AS was_suspect,
    coalesce(label = 'ham', NOT in_junk AND verdict = 'ham' AND home IS NOT 'later')
        AND coalesce(score, 0) <= 0
        AS was_kept,
    (evidence = 'left by host' OR {_IN_JUNK}) AND moved_at IS NULL AND coalesce(decided_at, 0) < ?2
        AS was_ignored_in_junk,
    in_junk AND (undone_at OR iif(moved_at, {_IN_TRASH_UNREAD}, {_IN_TRASH}))
        AS was_turned_down,
    in_junk AND moved_at AND evidence IS NOT 'valued'
        AS was_returned
"""


class Senders(Queries):
    def past_mail(self, address: str) -> list[PastMail]:
        """The newest first."""
        latest = (
            "SELECT rowid FROM messages INDEXED BY messages_taught WHERE sender = ?1 "
            "AND label IS NOT NULL AND is_correction = {} ORDER BY received DESC LIMIT ?2"
        )
        rows = self._db.rows(
            f"SELECT identity, evidence, is_blocking, sender_name, behind, is_bulk, received, "
            f"coalesce(learned_at, 0), {_WAS_ONLY_OPENED}, category, {WAY} "
            f"FROM messages WHERE rowid IN ({latest.format(0)}) OR rowid IN ({latest.format(1)}) "
            "OR rowid IN (SELECT rowid FROM messages WHERE is_blocking AND sender = ?1) "
            "ORDER BY received DESC, rowid DESC",
            address,
            PAST_LIMIT,
        )
        return [_as_past_mail(row) for row in rows]

    def fates(self, identity: bytes, judged_before: float) -> list[Fate]:
        """Of the other mail from this message's author, without any that was authenticated otherwise.

        What we judged in Junk after `judged_before` does not count as left there yet.
        """
        author = "sender, behind, authenticity"
        rows = self._db.rows(
            f"SELECT {_FATE} FROM messages LEFT JOIN decisions USING (identity) WHERE identity != ?1 "
            f"AND ({author}) = (SELECT {author} FROM messages WHERE identity = ?1) "
            "ORDER BY received DESC LIMIT ?3",
            identity,
            judged_before,
            PAST_LIMIT,
        )
        return [Fate(other, time, *map(bool, findings)) for other, time, *findings in rows]

    def ways_of_good_mail(self, address: str, firm: str) -> list[Way]:
        """How the good mail of this address came, and that of its firm's domain if it has one."""
        is_of_firm = "?2 > '' AND substr(sender, -length(?2) - 1) IN ('@' || ?2, '.' || ?2)"
        sql = f"SELECT DISTINCT {WAY} FROM messages WHERE label = 'ham' AND (sender = ?1 OR {is_of_firm})"
        return [Way(*row) for row in self._db.rows(sql, address, firm)]

    def is_forwarder(self, relay: str) -> bool:
        """Whether good mail has come through it that failed its check."""
        sql = "SELECT 1 FROM messages WHERE label = 'ham' AND authenticity = 'fail' AND relay = ? LIMIT 1"
        return bool(self._db.value(sql, relay))

    def welcome(self) -> list[str]:
        """Every address whose mail the owner keeps, reads or allowed, or that they wrote to.

        Opening one doubtful message is no welcome, since some owners open every scam.
        """
        was_read = f"SELECT 1 FROM stays WHERE stays.identity = messages.identity AND flags & {Flags.SEEN:d}"
        return self._db.column(
            "SELECT sender FROM messages LEFT JOIN decisions USING (identity) WHERE label = 'ham' "
            f"OR is_allowing OR (label IS NULL AND home IS NOT 'junk' AND EXISTS ({was_read})) "
            "GROUP BY sender HAVING count(*) > 1 "
            "OR max(is_allowing OR coalesce(score, 0) <= 0 OR coalesce(evidence, 'read') != 'read') "
            "UNION SELECT value FROM sent WHERE kind = 'recipient'"
        )

    def good_names(self, readings: int) -> list[tuple[str, str]]:
        """Each display name with an address at its domain, if the owner approved it or read it so often."""
        return self._db.rows(
            "SELECT sender_name, sender FROM messages WHERE label = 'ham' AND sender_name > '' "
            f"AND behind = '' AND evidence NOT IN ('archived unread', 'cleared') AND NOT {_WAS_ONLY_OPENED} "
            "GROUP BY sender_name, substr(sender, instr(sender, '@')) "
            f"HAVING count(*) >= ? OR total(evidence != 'read') "
            "OR total(sender IN (SELECT value FROM sent WHERE kind = 'recipient'))",
            readings,
        )

    def recent_ways(self, limit: int) -> list[Way]:
        """How the latest good mail came."""
        sql = f"SELECT {WAY} FROM messages WHERE label = 'ham' AND clue_version > 0"
        return [Way(*row) for row in self._db.rows(f"{sql} ORDER BY received DESC LIMIT ?", limit)]

    def unconfirmed_spam(self) -> list[tuple[bytes, str, bool]]:
        """Spam lessons that are no corrections, each with its address and whether that may be trusted."""
        return self._db.rows(
            "SELECT identity, sender, answers > '' "
            "OR EXISTS (SELECT 1 FROM sent WHERE kind = 'recipient' AND value = junk.sender) "
            "OR EXISTS (SELECT 1 FROM messages INDEXED BY messages_taught "
            "WHERE sender = junk.sender AND label = 'ham') "
            "FROM messages AS junk WHERE label = 'spam' AND NOT is_correction"
        )

    def samples(self) -> list[bytes]:
        """The latest message of each author of whom the owner has said or shown anything."""
        return self._db.column(
            "SELECT identity, max(received) FROM messages WHERE sender > '' AND home IS NOT 'sent' "
            "AND (label = 'ham' OR is_correction OR is_blocking OR placed_at IS NOT NULL) "
            "GROUP BY sender, behind, authenticity"
        )


def _as_past_mail(row: Sequence[Any]) -> PastMail:
    identity, evidence, is_blocking, name, behind, is_bulk, received, learned_at, opened, category, *way = row
    return PastMail(
        identity=identity,
        evidence=Evidence(evidence) if evidence else None,
        is_blocking=is_blocking,
        name=name,
        behind=behind,
        is_bulk=is_bulk,
        received=received,
        learned_at=learned_at,
        way=Way(*way),
        was_only_opened=opened,
        category=BY_NAME.get(category),
    )
