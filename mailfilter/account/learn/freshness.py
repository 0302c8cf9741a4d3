"""Know whether an account's model reflects its lessons, without loading it."""

from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from mailfilter.clues.keys import CLUE_VERSION
from mailfilter.config import Settings
from mailfilter.store.household import SharedSpam
from mailfilter.store.memos import LastFit
from mailfilter.store.state import Store


def recipe(settings: Settings) -> list[object]:
    """All but the lessons that a model depends on. A new release may fit otherwise."""
    starter = settings.starter
    changed_at = starter.stat().st_mtime if isinstance(starter, Path) and starter.exists() else None
    return [version("imap-mailfilter"), CLUE_VERSION, str(starter), changed_at, settings.budget]


def with_shared(own: list[object], shared: Sequence[SharedSpam]) -> list[object]:
    """A recipe that also changes whenever the household's spam does."""
    names = sorted((one.identity, one.lesson.features.version) for one in shared)
    return [*own, sha256(repr(names).encode()).hexdigest()] if shared else own


def changes_since_fit(store: Store, wanted: list[object]) -> tuple[int, bool]:
    """How many lessons have changed, and whether a new model is urgent."""
    latest, latest_correction = store.lessons.revision()
    fit = store.memos.get(LastFit)
    if fit.recipe != wanted:
        return max(1, latest), True
    return latest - fit.revision, latest_correction > fit.revision
