"""What the Sent folder tells: whom the owner wrote to, from which addresses, and in which messages.

Each row of the table `sent` has a kind, which says what its value is:

    recipient     an address that the owner wrote to
    own_address   an address that the owner wrote from
    own_message   the Message-ID of a message of the owner's
    brief, full   a recipient who got only one short reply, or more than that
    list          the address of a discussion list
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mailfilter.domain.author import Answered
from mailfilter.store.database import Queries

if TYPE_CHECKING:
    from mailfilter.mail.envelope import Envelope

RECIPIENTS_KEPT = 10  # with each message


class Sent(Queries):
    def record(self, envelope: "Envelope", sent_at: float) -> None:
        first_recipients = " ".join(envelope.recipients[:RECIPIENTS_KEPT])
        facts = [("recipient", address, "") for address in envelope.recipients]
        facts.append(("own_address", envelope.sender, ""))
        facts.append(("own_message", envelope.message_id, first_recipients))
        self._db.run_many(
            "INSERT INTO sent VALUES (?1, ?2, ?4, ?3) "
            "ON CONFLICT (kind, value) DO UPDATE SET sent_at = max(sent_at, ?4), recipients = ?3",
            ((kind, value, recipients, sent_at) for kind, value, recipients in facts if value),
        )
        drop_weighing = "DELETE FROM sent WHERE kind IN ('brief', 'full') AND value = ?"
        self._db.run_many(drop_weighing, ((address,) for address in envelope.recipients))

    def retract(self, envelope: "Envelope", sent_at: float) -> None:
        """Take back what was recorded from a message that the owner did not write."""
        self._db.run_many(
            "DELETE FROM sent WHERE kind IN ('recipient', 'own_message') AND value = ? AND sent_at = ?",
            ((value, sent_at) for value in (envelope.message_id, *envelope.recipients)),
        )

    def record_list(self, address: str, seen_at: float) -> None:
        """Note that the address is a discussion list's."""
        self._db.run("INSERT OR REPLACE INTO sent VALUES ('list', ?, ?, '')", address, seen_at)

    def recipients(self) -> list[str]:
        return self._db.column("SELECT value FROM sent WHERE kind = 'recipient'")

    def written_at(self, address: str) -> float:
        """When the owner last wrote to it, or 0."""
        sql = "SELECT sent_at FROM sent WHERE kind = 'recipient' AND value = ?"
        return float(self._db.value(sql, address) or 0)

    def forget_recipient(self, address: str) -> None:
        self._db.run("DELETE FROM sent WHERE kind = 'recipient' AND value = ?", address)

    def own_addresses(self) -> list[str]:
        return self._db.column("SELECT value FROM sent WHERE kind = 'own_address'")

    def answered(self, message_ids: Iterable[str]) -> Answered | None:
        """The first of these messages that the owner wrote."""
        sql = "SELECT sent_at, recipients FROM sent WHERE kind = ? AND value = ?"
        for message_id in message_ids:
            rows = self._db.rows(sql, "own_message", message_id)
            if rows:
                sent_at, recipients = rows[0]
                addresses = tuple(recipients.split())
                is_public = any(self._db.rows(sql, "list", address) for address in addresses)
                return Answered(sent_at, is_public, addresses)
        return None

    def unweighed_recipients(self) -> list[str]:
        """Those who have mail waiting, and of whom we do not know yet how much the owner wrote to them."""
        return self._db.column(
            "SELECT address FROM (SELECT sender AS address FROM messages WHERE task "
            "UNION SELECT behind FROM messages WHERE task) "
            "WHERE EXISTS (SELECT 1 FROM sent WHERE kind = 'recipient' AND value = address) "
            "AND NOT EXISTS (SELECT 1 FROM sent WHERE kind IN ('brief', 'full') AND value = address)"
        )

    def only_message_to(self, address: str) -> list[bytes]:
        """If the owner wrote to it just once, all that they sent at that moment."""
        is_to_it = "instr(' ' || recipients || ' ', ?)"
        sql = f"SELECT sent_at FROM sent WHERE kind = 'own_message' AND {is_to_it} LIMIT 2"
        times = self._db.column(sql, f" {address} ")
        if len(times) != 1:
            return []
        return self._db.column(
            "SELECT identity FROM messages WHERE received = ? "
            "AND sender IN (SELECT value FROM sent WHERE kind = 'own_address')",
            times[0],
        )

    def record_weighing(self, address: str, *, is_brief: bool) -> None:
        """Note how much the owner wrote to that address. The next message to it cancels this."""
        kind = "brief" if is_brief else "full"
        self._db.insert("sent", kind=kind, value=address, sent_at=self.written_at(address))

    def was_answered_briefly(self, address: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM sent WHERE kind = 'brief' AND value = ?", address))
