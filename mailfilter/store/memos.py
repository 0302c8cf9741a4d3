"""An account's single values, each a typed record in the table `facts`. Keys and fields are stored."""

import json
from dataclasses import Field, asdict, dataclass, replace
from typing import Any, ClassVar, Protocol, TypeVar

from mailfilter.domain.calibration import Calibration
from mailfilter.store.database import Database


class Memo(Protocol):
    """A frozen dataclass of plain values, each with a default."""

    KEY: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]


Kind = TypeVar("Kind", bound=Memo)


@dataclass(frozen=True)
class LastFit:
    KEY: ClassVar[str] = "fit"
    revision: int = 0  # of the lessons
    recipe: list[object] | None = None  # None: there has been no fit, or its file is lost
    at: float = 0
    problem: str | None = None  # why a later fit failed


@dataclass(frozen=True)
class ModelInForce:
    KEY: ClassVar[str] = "model"
    levels: dict[str, Any] | None = None

    @property
    def calibration(self) -> Calibration | None:
        """None if the account has no model of its own."""
        return Calibration(**self.levels) if self.levels else None


@dataclass(frozen=True)
class Caution:
    KEY: ClassVar[str] = "caution"
    since: float = 0
    revision: int = -1


@dataclass(frozen=True)
class Health:
    KEY: ClassVar[str] = "last_pass"
    at: float | None = None  # when the last whole pass ended
    by_daemon: bool = False
    problem: str | None = None  # why the latest attempt failed


@dataclass(frozen=True)
class Traffic:
    KEY: ClassVar[str] = "traffic"
    since: float = 0
    size: int = 0


@dataclass(frozen=True)
class Upkeep:
    KEY: ClassVar[str] = "upkeep"
    has_baseline: bool = False  # every folder has been seen once
    pruned_at: float = 0
    folder_problem: str | None = None
    seal: int | None = None


class Memos:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, kind: type[Kind]) -> Kind:
        return kind(**json.loads(self._db.value("SELECT value FROM facts WHERE key = ?", kind.KEY) or "{}"))

    def put(self, memo: Memo) -> None:
        self._db.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", memo.KEY, json.dumps(asdict(memo)))

    def update(self, kind: type[Kind], **changes: object) -> None:
        """Writes only if something differs."""
        if (changed := replace(old := self.get(kind), **changes)) != old:
            self.put(changed)
