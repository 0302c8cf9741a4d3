"""What is known of senders: their past mail, whom the owner wrote to, and whom the owner listed."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from mailfilter.domain.author import Answered, Fate, PastMail, Placing, Way, is_mailing
from mailfilter.domain.decision import BY_NAME, Category
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import Flags
from mailfilter.store.database import Queries
from mailfilter.store.messages import WAY

if TYPE_CHECKING:
    from mailfilter.mail.envelope import Envelope

ListName = Literal["allow", "block"]
PAST_LIMIT = 200  # of an address's corrections, and as many of its other lessons
_WAS_ONLY_OPENED = (
    "(evidence IS 'read' AND EXISTS "
    "(SELECT 1 FROM decisions WHERE decisions.identity = messages.identity AND score > 0))"
)
_LIES_IN = (
    "EXISTS (SELECT 1 FROM places JOIN folders ON name = folder "
    "WHERE places.identity = messages.identity AND {})"
)
_IN_JUNK, _IN_TRASH = _LIES_IN.format("role = 'junk'"), _LIES_IN.format("role = 'trash'")
_IN_BLOCK = _LIES_IN.format("role = 'block'")
_IN_TRASH_UNREAD = _LIES_IN.format(f"role = 'trash' AND NOT flags & {Flags.SEEN:d}")
_FATE = f"""
    identity,
    max(received, coalesce(undone_at, 0)),
    answers = '' AND iif(score IS NULL, {_IN_JUNK}, score > 0 AND (rule IS NULL OR verdict = 'spam')),
    coalesce(label = 'ham', NOT in_junk AND verdict = 'ham' AND home IS NOT 'later')
        AND coalesce(score, 0) <= 0,
    (evidence = 'left by host' OR {_IN_JUNK}) AND moved_at IS NULL AND coalesce(decided_at, 0) < ?2,
    in_junk AND (undone_at OR iif(moved_at, {_IN_TRASH_UNREAD}, {_IN_TRASH})),
    in_junk AND moved_at AND evidence IS NOT 'valued'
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
            f"coalesce(learned_at, 0), {WAY}, {_WAS_ONLY_OPENED}, category "
            f"FROM messages WHERE rowid IN ({latest.format(0)}) OR rowid IN ({latest.format(1)}) "
            "OR rowid IN (SELECT rowid FROM messages WHERE is_blocking AND sender = ?1) "
            "ORDER BY received DESC, rowid DESC",
            address,
            PAST_LIMIT,
        )
        return [
            PastMail._make([one, why and Evidence(why), *row[:-4], Way(*row[-4:]), opened, BY_NAME.get(kind)])
            for one, why, *row, opened, kind in rows
        ]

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
        return [Fate(one, time, *map(bool, details)) for one, time, *details in rows]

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

    # The Sent folder

    def record_sent(self, envelope: "Envelope", sent_at: float) -> None:
        recipients = " ".join(envelope.recipients[:10])
        details = [("recipient", address, "") for address in envelope.recipients]
        details += [("own_address", envelope.sender, ""), ("own_message", envelope.message_id, recipients)]
        self._db.run_many(
            "INSERT INTO sent VALUES (?1, ?2, ?4, ?3) "
            "ON CONFLICT (kind, value) DO UPDATE SET sent_at = max(sent_at, ?4), recipients = ?3",
            ((*detail, sent_at) for detail in details if detail[1]),
        )
        stale = "DELETE FROM sent WHERE kind IN ('brief', 'full') AND value = ?"
        self._db.run_many(stale, ((address,) for address in envelope.recipients))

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
        if len(times := self._db.column(sql, f" {address} ")) != 1:
            return []
        return self._db.column(
            "SELECT identity FROM messages WHERE received = ? "
            "AND sender IN (SELECT value FROM sent WHERE kind = 'own_address')",
            *times,
        )

    def record_weighing(self, address: str, *, is_brief: bool) -> None:
        kind = "brief" if is_brief else "full"
        self._db.insert("sent", kind=kind, value=address, sent_at=self.written_at(address))

    def was_answered_briefly(self, address: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM sent WHERE kind = 'brief' AND value = ?", address))

    def retract_sent(self, envelope: "Envelope", sent_at: float) -> None:
        """Take back what was recorded from a message that the owner did not write."""
        self._db.run_many(
            "DELETE FROM sent WHERE kind IN ('recipient', 'own_message') AND value = ? AND sent_at = ?",
            ((value, sent_at) for value in (envelope.message_id, *envelope.recipients)),
        )

    def record_list(self, address: str, seen_at: float) -> None:
        self._db.run("INSERT OR REPLACE INTO sent VALUES ('list', ?, ?, '')", address, seen_at)

    def written_at(self, address: str) -> float:
        """When the owner last wrote to it, or 0."""
        sql = "SELECT sent_at FROM sent WHERE kind = 'recipient' AND value = ?"
        return float(self._db.value(sql, address) or 0)

    def own_addresses(self) -> list[str]:
        return self._db.column("SELECT value FROM sent WHERE kind = 'own_address'")

    def answered(self, message_ids: Iterable[str]) -> Answered | None:
        sql = "SELECT sent_at, recipients FROM sent WHERE kind = ? AND value = ?"
        for sent_at, recipients in (
            row for one in message_ids for row in self._db.rows(sql, "own_message", one)
        ):
            addresses = tuple(recipients.split())
            return Answered(sent_at, any(self._db.rows(sql, "list", one) for one in addresses), addresses)
        return None

    def forget_recipient(self, address: str) -> None:
        self._db.run("DELETE FROM sent WHERE kind = 'recipient' AND value = ?", address)

    # What the owner allowed or blocked outside the config

    def listed(self) -> dict[str, str]:
        """Each entry with the name of its list, or "none" if it was removed."""
        return dict(self._db.rows("SELECT entry, list FROM listed"))

    def set_entry(self, entry: str, name: ListName | Literal["none"]) -> None:
        """An entry is on one list at a time, so this takes it off the other."""
        self._db.insert("listed", entry=entry, list=name)

    def in_folder(self, name: ListName) -> list[Placing]:
        """The messages by which the owner blocks or allows."""
        return self._placings(f"messages_{name}ing WHERE is_{name}ing")

    def placings(self, address: str, category: Category) -> list[Placing]:
        """The author's mail that the owner put in Later, a filing folder or the inbox. The latest first."""
        placed = "placed_in IS NOT NULL AND sender = ? AND sender > '' AND category = ?"
        latest = "ORDER BY placed_at DESC, received DESC LIMIT ?"
        return self._placings(f"messages_placed WHERE {placed} {latest}", address, str(category), PAST_LIMIT)

    def _placings(self, index_and_condition: str, *parameters: object) -> list[Placing]:
        rows = self._db.rows(
            "SELECT identity, sender, sender_name, behind, category, is_bulk, is_post, "
            f"coalesce(placed_at, 0), placed_in, {WAY} FROM messages INDEXED BY {index_and_condition}",
            *parameters,
        )
        return [
            Placing(one, sender, name, behind, Way(*way), is_mailing(BY_NAME.get(kind), bulk), post, at, to)
            for one, sender, name, behind, kind, bulk, post, at, to, *way in rows
        ]

    def deleted_blockers(self, identity: bytes) -> list[bytes]:
        """The messages that block this one's author, and no longer lie in the Block folder."""
        return self._db.column(
            "SELECT identity FROM messages WHERE is_blocking "
            "AND (sender, behind) = (SELECT sender, behind FROM messages WHERE identity = ?) "
            f"AND NOT {_IN_BLOCK}",
            identity,
        )

    def junked_before_allowed(self) -> list[bytes]:
        """What lies in Junk from an address whose mail was put in the Allow folder since."""
        return self._db.column(
            "SELECT DISTINCT messages.identity FROM messages AS allower INDEXED BY messages_allowing "
            "CROSS JOIN messages USING (sender) WHERE allower.is_allowing AND messages.home = 'junk' "
            f"AND messages.since < allower.placed_at AND {_IN_JUNK}"
        )

    def samples(self) -> list[bytes]:
        """The latest message of each author of whom the owner has said or shown anything."""
        return self._db.column(
            "SELECT identity, max(received) FROM messages WHERE sender > '' AND home IS NOT 'sent' "
            "AND (label = 'ham' OR is_correction OR is_blocking OR placed_at IS NOT NULL) "
            "GROUP BY sender, behind, authenticity"
        )

    def recipients(self) -> list[str]:
        return self._db.column("SELECT value FROM sent WHERE kind = 'recipient'")
