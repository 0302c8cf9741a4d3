"""The moves that we intend."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from mailfilter.domain.intent import Intent, Purpose, Step
from mailfilter.store.database import Queries


class Intents(Queries):
    def of(self, identity: bytes) -> tuple[Intent, ...]:
        return tuple(self._select("identity = ?", identity))

    def next_steps(self) -> list[Intent]:
        """Those whose original is still known, and that wait for no copy to show."""
        known = "(folder, uid) IN (SELECT folder, uid FROM places WHERE identity = i.identity)"
        return self._select(f"step != ? AND {known}", Step.COPIED)

    def _select(self, condition: str, *parameters: object) -> list[Intent]:
        rows = self._db.rows(f"SELECT * FROM intents i WHERE {condition} ORDER BY folder, uid", *parameters)
        return [
            Intent(folder, uid, target, mark, planned_at, Purpose(purpose), Step(step), refusal)
            for _, folder, uid, target, mark, planned_at, purpose, step, refusal in rows
        ]

    def identities(self) -> list[bytes]:
        return self._db.column("SELECT DISTINCT identity FROM intents")

    def refusals(self) -> dict[tuple[str, int], str]:
        """The server's reasons, by folder and UID."""
        rows = self._db.rows("SELECT folder, uid, refusal FROM intents WHERE refusal IS NOT NULL")
        return {(folder, uid): reason for folder, uid, reason in rows}

    def save_refusals(self, reasons: Mapping[tuple[str, int], str]) -> None:
        with self._db.transaction():
            self._db.run("UPDATE intents SET refusal = NULL")
            sql = "UPDATE intents SET refusal = ? WHERE folder = ? AND uid = ?"
            for (folder, uid), reason in reasons.items():
                self._db.run(sql, reason, folder, uid)

    def save(self, identity: bytes, intents: Sequence[Intent]) -> None:
        """Replace all the intents of a message."""
        self._db.run("DELETE FROM intents WHERE identity = ?", identity)
        for intent in intents:
            self._db.insert("intents", "ABORT", identity=identity, **asdict(intent))

    def drop(self, folder: str, uids: Iterable[int]) -> None:
        self._db.run_at("DELETE FROM intents WHERE", folder, uids)

    def mark_copied(self, folder: str, uids: Iterable[int]) -> None:
        self._db.run_at(f"UPDATE intents SET step = '{Step.COPIED}' WHERE", folder, uids)
