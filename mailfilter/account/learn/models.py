"""An account's model: fitted from its lessons, saved and loaded."""

import time
from dataclasses import asdict
from pathlib import Path

from mailfilter.account.judge.caution import is_cautious
from mailfilter.account.judge.household import lesson_from, shared_spam
from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.policy import policy_of
from mailfilter.account.learn.freshness import changes_since_fit, recipe, with_shared
from mailfilter.account.log import account_log
from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.files import locked
from mailfilter.model.file import SHIPPED_STARTER, load_model, save_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.starter import starter_from, with_categories
from mailfilter.store.memos import LastFit, ModelInForce
from mailfilter.store.state import MODEL_NAME, Store


def load_starter(settings: Settings) -> Model:
    if isinstance(settings.starter, Path):
        return starter_from(settings.starter)
    return starter_from(None if settings.starter == "none" else SHIPPED_STARTER)


def model_in_force(settings: Settings, store: Store) -> Model:
    """The one that the daemon and every command judge by."""
    path = store.db.path.with_name(MODEL_NAME)
    if store.memos.get(ModelInForce).levels or path.exists():
        return with_categories(load_model(path, remedy="No lesson is lost: mailfilter run rebuilds it."))
    return fit([], load_starter(settings), settings.budget)


def judge_of(settings: Settings, account: Account, store: Store, model: Model | None = None) -> Judge:
    """With the account's rules, and by default the model in force."""
    policy, shared = policy_of(settings, account, store), shared_spam(settings, account, store)
    return Judge(model or model_in_force(settings, store), policy, store, is_cautious(store), shared)


class Modeller:
    """Fits in this process, whenever a lesson has changed. The daemon has one that fits in a child."""

    def __init__(self, settings: Settings, account: Account, store: Store) -> None:
        """A store in memory gets a model in memory."""
        self.settings, self.account, self.store = settings, account, store
        self._own_recipe = recipe(settings)
        self._path = store.db.path.with_name(MODEL_NAME)
        self._unsaved: Model | None = None

    @property
    def recipe(self) -> list[object]:
        return with_shared(self._own_recipe, shared_spam(self.settings, self.account, self.store))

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
        """If not, the next refresh rebuilds it from the lessons."""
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
        model = fit([*lessons, *map(lesson_from, shared)], load_starter(self.settings), self.settings.budget)
        if lessons and not store.db.is_scratch:
            save_model(self._path, model)
        elif not store.db.is_scratch:
            self._path.unlink(missing_ok=True)
        with store.transaction():
            store.memos.put(ModelInForce(asdict(model.calibration) if lessons else None))
            store.memos.put(LastFit(revision, with_shared(self._own_recipe, shared), time.time()))
        return model
