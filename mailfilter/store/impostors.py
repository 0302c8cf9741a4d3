"""Whom a stranger might pass for, and which messages have been checked for that."""

from collections.abc import Iterable
from typing import NamedTuple

from mailfilter.store.database import Queries
from mailfilter.store.journal import ENTRIES, Entry


class Contact(NamedTuple):
    address: str
    name: str  # "" if no mail of theirs is known
    is_owner: bool


class Impostors(Queries):
    def contacts(self, user: str) -> list[Contact]:
        """One for each name that an address writes under, the most frequent first."""
        rows = self._db.rows(
            "SELECT value, coalesce(sender_name, ''), max(kind = 'own_address') FROM ("
            "SELECT kind, value FROM sent WHERE kind IN ('recipient', 'own_address') "
            "UNION SELECT 'own_address', ?1 WHERE instr(?1, '@')"
            ") LEFT JOIN messages ON sender = value AND label IS NOT 'spam' AND home IS NOT 'junk' "
            "AND substr(behind, instr(behind, '@')) IN ('', substr(value, instr(value, '@'))) "
            "AND NOT is_bulk WHERE value NOT IN (SELECT value FROM sent WHERE kind = 'list') "
            "GROUP BY 1, 2 ORDER BY count(identity) DESC, 1, 2",
            user,
        )
        return [Contact(*row) for row in rows]

    def unchecked(self, since: float, last_pass: float) -> list[Entry]:
        """New mail in the inbox or in Unsure. What the owner opened before we could judge it counts too."""
        rows = self._db.rows(
            f"{ENTRIES} WHERE first_seen >= ?1 AND received >= ?1 AND is_impostor IS NULL AND NOT task "
            "AND home IN ('inbox', 'unsure') AND rule IS NOT 'allowed' "
            "AND (decided_at OR received > ?2) ORDER BY first_seen, received",
            since,
            last_pass,
        )
        return [Entry(*row) for row in rows]

    def was_noted(self, address: str) -> bool:
        """Whether mail from this address has been taken for an impostor's before."""
        sql = "SELECT 1 FROM messages WHERE sender = ? AND is_impostor LIMIT 1"
        return bool(self._db.value(sql, address))

    def count(self, since: float) -> int:
        return int(self._db.value("SELECT total(is_impostor) FROM messages WHERE first_seen >= ?", since))

    def record(self, identities: Iterable[bytes], *, is_impostor: bool) -> None:
        sql = "UPDATE messages SET is_impostor = ? WHERE identity = ?"
        self._db.run_many(sql, ((is_impostor, identity) for identity in identities))
