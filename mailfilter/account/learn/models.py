"""An account's model: fitted from its lessons, saved and loaded."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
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

_FIT_LOCK_NAME = "fit.lock"


class Changes(NamedTuple):
    """To the lessons, since the model was fitted."""

    lesson_count: int
    is_urgent: bool  # the owner corrected us, or the recipe is another


@cache
def _release() -> str:
    return version("imap-mailfilter")


def recipe(settings: Settings, shared: Sequence[Junked] = ()) -> list[object]:
    """All that a model depends on, besides the account's own lessons. A new release may fit otherwise."""
    starter = settings.starter
    starter_changed_at = None
    if isinstance(starter, Path) and starter.exists():
        starter_changed_at = starter.stat().st_mtime
    shared_versions = sorted((spam.identity, spam.lesson.features.version) for spam in shared)
    shared_checksum = crc32(repr(shared_versions).encode())
    return [_release(), CLUE_VERSION, str(starter), starter_changed_at, settings.budget, shared_checksum]


def changes_since_fit(store: Store, wanted_recipe: list[object]) -> Changes:
    latest, latest_correction = store.lessons.revision()
    last_fit = store.memos.get(LastFit)
    if last_fit.recipe != wanted_recipe:
        return Changes(max(1, latest), is_urgent=True)
    return Changes(latest - last_fit.revision, is_urgent=latest_correction > last_fit.revision)


def load_starter(settings: Settings) -> Model:
    if isinstance(settings.starter, Path):
        return starter_from(settings.starter)
    if settings.starter == "none":
        return starter_from(None)
    return starter_from(SHIPPED_STARTER)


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
    policy = policy_of(settings, account, store)
    shared = shared_spam(settings, account, store)
    return Judge(model or model_in_force(settings, store), policy, store, shared)


class Modeller:
    """Fits in this process, whenever a lesson has changed. The daemon's own fits in a child process."""

    def __init__(self, settings: Settings, account: Account, store: Store) -> None:
        """A store in memory gets a model in memory."""
        self.settings = settings
        self.account = account
        self.store = store
        self._path = store.db.path.with_name(MODEL_NAME)
        self._unsaved: Model | None = None

    @property
    def recipe(self) -> list[object]:
        return recipe(self.settings, shared_spam(self.settings, self.account, self.store))

    def refresh(self) -> None:
        """Fit again if anything has changed."""
        if changes_since_fit(self.store, self.recipe).lesson_count:
            self.refit()

    def model(self) -> Model:
        """The model to judge by, rebuilt first if its file is damaged."""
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
            self._fit_and_keep()
            return
        with locked(self._path.with_name(_FIT_LOCK_NAME)):  # or an older fit could finish last
            for draft in self._path.parent.glob(f".{MODEL_NAME}.*"):  # left by a fit that was killed
                draft.unlink()
            self._fit_and_keep()

    def _fit_and_keep(self) -> None:
        store = self.store
        revision, _ = store.lessons.revision()  # first, so that a lesson that comes meanwhile counts as new
        lessons = list(store.lessons.all().values())
        has_own_lessons = bool(lessons)
        shared = shared_spam(self.settings, self.account, store)
        fitted_by = recipe(self.settings, shared)
        # A model of shared spam alone is not saved, and fitting it would load SciPy into the daemon.
        if has_own_lessons or store.db.is_scratch:
            lessons += [lesson_from(spam) for spam in shared]
        model = fit(lessons, load_starter(self.settings), self.settings.budget)

        if store.db.is_scratch:
            self._unsaved = model
        elif has_own_lessons:
            save_model(self._path, model)
        else:
            self._path.unlink(missing_ok=True)
        with store.transaction():
            store.memos.put(ModelInForce(asdict(model.calibration) if has_own_lessons else None))
            store.memos.put(LastFit(revision, fitted_by, time.time()))
