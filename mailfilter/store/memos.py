"""An account's single values. The keys in the table `facts`, and the fields here, are a stored format."""

import json
from typing import Any, NamedTuple, TypeVar

from mailfilter.store.database import Queries


class LastFit(NamedTuple):
    revision: int = 0  # of the lessons
    recipe: list[object] | None = None  # None: there has been no fit, or its file is lost
    at: float = 0
    problem: str | None = None  # why a later fit failed


class ModelInForce(NamedTuple):
    levels: dict[str, Any] | None = None  # the fields of its Calibration; None if the account has no model


class Caution(NamedTuple):
    since: float = 0
    revision: int = -1


class Health(NamedTuple):
    at: float | None = None  # when the last whole pass ended
    by_daemon: bool = False
    problem: str | None = None  # why the latest attempt failed


class Traffic(NamedTuple):
    since: float = 0
    size: int = 0


class Upkeep(NamedTuple):
    has_baseline: bool = False  # every folder has been seen once
    pruned_at: float = 0
    folder_problem: str | None = None
    seal: int | None = None  # see Store.renew_seal
    has_stale_meanings: bool = False  # an earlier release worked them out
    next_turn: int = 0  # which of the owner's own folders is the next to get a thorough look
    slip_noted_at: float = 0  # when the latest move that a note called a slip was seen
    refused_folders: dict[str, str] | None = None  # that the server would not create, with its reasons
    refused_config: list[str] | None = None  # the folders that the config named then
    refused_at: float = 0
    refused_wait: float = 0  # seconds until the next try


class DigestClock(NamedTuple):
    sent_at: float | None = None
    turned_on_at: float | None = None


_KEYS: dict[type, str] = {LastFit: "fit", ModelInForce: "model", Caution: "caution", Health: "last_pass"}
_KEYS |= {Traffic: "traffic", Upkeep: "upkeep", DigestClock: "digest"}
Memo = TypeVar("Memo", LastFit, ModelInForce, Caution, Health, Traffic, Upkeep, DigestClock)


class Memos(Queries):
    def get(self, kind: type[Memo]) -> Memo:
        stored = self._db.value("SELECT value FROM facts WHERE key = ?", _KEYS[kind])
        return kind(**json.loads(stored or "{}"))

    def put(self, memo: Memo) -> None:
        self._db.insert("facts", key=_KEYS[type(memo)], value=json.dumps(memo._asdict()))

    def update(self, kind: type[Memo], **changes: Any) -> None:
        """Writes only if something differs."""
        if (changed := (old := self.get(kind))._replace(**changes)) != old:
            self.put(changed)
