"""What is known of senders: their past mail, and whom the owner wrote to."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from mailfilter.domain.records import Label
from mailfilter.store.database import Database

if TYPE_CHECKING:
    from mailfilter.mail.envelope import Envelope


class PastMail(NamedTuple):
    """A sender's lessons of one kind that came the same way."""

    label: Label
    is_correction: bool
    stamp: str
    stamp_is_certain: bool
    authenticity: str
    relay: str
    total: int
    learned_at: float  # the latest
    after_last_good: int  # how many of them came after this sender's last good message


class Senders:
    def __init__(self, database: Database) -> None:
        self._db = database

    def past_mail(self, sender: str) -> list[PastMail]:
        rows = self._db.rows(
            "SELECT label, is_correction, stamp, stamp_is_certain, authenticity, relay, count(*), "
            "max(learned_at), sum(received > (SELECT coalesce(max(received), 0) FROM messages "
            "INDEXED BY messages_taught WHERE sender = ?1 AND label = 'ham')) "
            "FROM messages WHERE sender = ?1 AND label IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6",
            sender,
        )
        return [PastMail(*row) for row in rows]

    def recent_stamps(self, limit: int) -> list[tuple[str, bool]]:
        return self._db.rows(
            "SELECT stamp, stamp_is_certain FROM messages WHERE has_features = 1 AND label = 'ham' "
            "ORDER BY received DESC LIMIT ?",
            limit,
        )

    def record_sent(self, envelope: "Envelope", sent_at: float) -> None:
        facts = [("recipient", address) for address in envelope.recipients]
        facts += [("own_address", envelope.sender), ("own_message", envelope.message_id)]
        self._db.run_many(
            "INSERT INTO sent VALUES (?1, ?2, ?3) "
            "ON CONFLICT (kind, value) DO UPDATE SET sent_at = max(sent_at, ?3)",
            ((kind, value, sent_at) for kind, value in facts if value),
        )

    def written_to_at(self, address: str) -> float | None:
        return self._sent_at("recipient", address)

    def is_own_address(self, address: str) -> bool:
        return self._sent_at("own_address", address) is not None

    def has_own_message(self, message_ids: Iterable[str]) -> bool:
        return any(self._sent_at("own_message", one) is not None for one in message_ids)

    def forget_recipient(self, address: str) -> bool:
        return self._db.run("DELETE FROM sent WHERE kind = 'recipient' AND value = ?", address) > 0

    def _sent_at(self, kind: str, value: str) -> float | None:
        sent_at: float | None = self._db.value(
            "SELECT sent_at FROM sent WHERE kind = ? AND value = ?", kind, value
        )
        return sent_at
