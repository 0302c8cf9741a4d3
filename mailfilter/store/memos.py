"""An account's single values. The keys in the table `facts`, and the fields here, are a stored format."""

import json
from typing import Any, NamedTuple, TypeVar

from mailfilter.store.database import Queries


class LastFit(NamedTuple):
    """How the latest fit of the account's model went."""

    revision: int = 0  # of the lessons
    recipe: list[object] | None = None  # None: there has been no fit, or its file is lost
    at: float = 0
    problem: str | None = None  # why a later fit failed


class ModelInForce(NamedTuple):
    levels: dict[str, Any] | None = None  # the fields of its Calibration; None if the account has no model


class Caution(NamedTuple):
    """When rescues last made sorting cautious. That lasts until a fit has learned from a later lesson."""

    since: float = 0
    revision: int = -1  # of the lessons at that time


class Health(NamedTuple):
    at: float | None = None  # when the last whole pass ended
    by_daemon: bool = False
    problem: str | None = None  # why the latest attempt failed


class Traffic(NamedTuple):
    """What has been downloaded within a day."""

    since: float = 0  # when that day began
    size: int = 0  # bytes


class Upkeep(NamedTuple):
    """What the chores of one pass leave for the next. Fields are stored by name, so none may be renamed."""

    # Surveying the folders: whether each has been seen once, so that any other is new.
    has_baseline: bool = False

    # Pruning: when old rows were last dropped.
    pruned_at: float = 0

    # Health: what is wrong with the folders, as the owner was last told.
    folder_problem: str | None = None

    # After a restore or an upgrade.
    seal: int | None = None  # tells a restored backup from the live database; see Store.renew_seal
    has_stale_meanings: bool = False  # an earlier release worked them out, so they are to be rebuilt

    # How far two recurring chores have got.
    next_turn: int = 0  # which of the owner's own folders is the next to get a thorough look
    slip_noted_at: float = 0  # when the latest move that a note called a slip was seen

    # Folders that the server would not create. We ask again after a wait, or once the config changes.
    refused_folders: dict[str, str] | None = None  # each with the server's reason
    refused_config: list[str] | None = None  # the folders that the config named then
    refused_at: float = 0
    refused_wait: float = 0  # seconds until the next try


class DigestClock(NamedTuple):
    """What tells when the next daily or weekly note is due."""

    sent_at: float | None = None
    turned_on_at: float | None = None


_KEYS: dict[type, str] = {
    LastFit: "fit",
    ModelInForce: "model",
    Caution: "caution",
    Health: "last_pass",
    Traffic: "traffic",
    Upkeep: "upkeep",
    DigestClock: "digest",
}
Memo = TypeVar("Memo", LastFit, ModelInForce, Caution, Health, Traffic, Upkeep, DigestClock)


class Memos(Queries):
    def get(self, kind: type[Memo]) -> Memo:
        stored = self._db.value("SELECT value FROM facts WHERE key = ?", _KEYS[kind])
        return kind(**json.loads(stored or "{}"))

    def put(self, memo: Memo) -> None:
        self._db.insert("facts", key=_KEYS[type(memo)], value=json.dumps(memo._asdict()))

    def update(self, kind: type[Memo], **changes: Any) -> None:
        """Writes only if something differs."""
        old = self.get(kind)
        new = old._replace(**changes)
        if new != old:
            self.put(new)
