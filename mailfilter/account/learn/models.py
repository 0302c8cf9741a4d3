"""An account's model: fitted from its lessons, saved and loaded."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from zlib import crc32

from mailfilter.account.judge.household import lesson_from, shared_spam
from mailfilter.account.judge.judge import Judge
from mailfilter.account.meaning.policy import policy_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.clues.keys import CLUE_VERSION
from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.files import locked
from mailfilter.logs import account_log
from mailfilter.model.file import SHIPPED_STARTER, load_model, save_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.starter import starter_from, with_categories
from mailfilter.store.lessons import Junked
from mailfilter.store.memos import LastFit, ModelInForce
from mailfilter.store.state import MODEL_NAME, Store

_release = cache(partial(version, "imap-mailfilter"))


def recipe(settings: Settings, shared: Sequence[Junked] = ()) -> list[object]:
    """All that a model depends on, besides the account's own lessons. A new release may fit otherwise."""
    starter, names = settings.starter, sorted((one.identity, one.lesson.features.version) for one in shared)
    changed_at = starter.stat().st_mtime if isinstance(starter, Path) and starter.exists() else None
    return [_release(), CLUE_VERSION, str(starter), changed_at, settings.budget, crc32(repr(names).encode())]


def changes_since_fit(store: Store, wanted: list[object]) -> tuple[int, bool]:
    """How many lessons have changed, and whether a new model is urgent."""
    latest, latest_correction = store.lessons.revision()
    fit = store.memos.get(LastFit)
    if fit.recipe != wanted:
        return max(1, latest), True
    return latest - fit.revision, latest_correction > fit.revision


def load_starter(settings: Settings) -> Model:
    if isinstance(settings.starter, Path):
        return starter_from(settings.starter)
    return starter_from(None if settings.starter == "none" else SHIPPED_STARTER)


def model_in_force(settings: Settings, store: Store) -> Model:
    """The account's own model or else the starter. The daemon and every command judge by it."""
    path = store.db.path.with_name(MODEL_NAME)
    if store.memos.get(ModelInForce).levels or path.exists():
        return with_categories(load_model(path, remedy="No lesson is lost: mailfilter run rebuilds it."))
    return fit([], load_starter(settings), settings.budget)


def standings_of(settings: Settings, account: Account, store: Store) -> Standings:
    return Standings(policy_of(settings, account, store), store)


def judge_of(settings: Settings, account: Account, store: Store, model: Model | None = None) -> Judge:
    """A judge with the account's rules, and by default with the model in force."""
    policy, shared = policy_of(settings, account, store), shared_spam(settings, account, store)
    return Judge(model or model_in_force(settings, store), policy, store, shared)


class Modeller:
    """Fits in this process, whenever a lesson has changed. The daemon's own fits in a child process."""

    def __init__(self, settings: Settings, account: Account, store: Store) -> None:
        """A store in memory gets a model in memory."""
        self.settings, self.account, self.store = settings, account, store
        self._path = store.db.path.with_name(MODEL_NAME)
        self._unsaved: Model | None = None

    @property
    def recipe(self) -> list[object]:
        return recipe(self.settings, shared_spam(self.settings, self.account, self.store))

    def refresh(self) -> None:
        if changes_since_fit(self.store, self.recipe)[0]:
            self.refit()

    def model(self) -> Model:
        if not self._unsaved and not self.is_file_sound():
            self.refresh()
        return self.loaded()

    def loaded(self) -> Model:
        """Read anew each time, which costs milliseconds and keeps an idle daemon small."""
        try:
            return self._unsaved or model_in_force(self.settings, self.store)
        except MailfilterError:
            return EMPTY  # no new model could be made yet

    def is_file_sound(self) -> bool:
        """A damaged or missing file is marked, so that the next refresh rebuilds it."""
        try:
            model_in_force(self.settings, self.store)
        except MailfilterError as error:
            if self.store.memos.get(LastFit).recipe:
                account_log(self.account.name).warning("rebuilding the model from the lessons. %s", error)
                self.store.memos.update(LastFit, recipe=None)
            return False
        return True

    def refit(self) -> None:
        if self.store.db.is_scratch:
            self._unsaved = self._fit()
            return
        with locked(self._path.with_name("fit.lock")):  # or an older fit could finish last
            for draft in self._path.parent.glob(f".{MODEL_NAME}.*"):  # left by a fit that was killed
                draft.unlink()
            self._fit()

    def _fit(self) -> Model:
        store = self.store
        revision, lessons = store.lessons.revision()[0], list(store.lessons.all().values())
        shared = shared_spam(self.settings, self.account, store)
        made_by = recipe(self.settings, shared)
        model = fit([*lessons, *map(lesson_from, shared)], load_starter(self.settings), self.settings.budget)
        if lessons and not store.db.is_scratch:
            save_model(self._path, model)
        elif not store.db.is_scratch:
            self._path.unlink(missing_ok=True)
        with store.transaction():
            store.memos.put(ModelInForce(asdict(model.calibration) if lessons else None))
            store.memos.put(LastFit(revision, made_by, time.time()))
        return model
