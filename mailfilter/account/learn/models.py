"""An account's model: fitted from its lessons, checked, saved and loaded."""

import time
from dataclasses import asdict
from pathlib import Path

from mailfilter.account.judge.caution import is_cautious
from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.policy import policy_of
from mailfilter.account.learn.freshness import changes_since_fit, recipe
from mailfilter.account.log import account_log
from mailfilter.config import Account, Settings
from mailfilter.errors import MailfilterError
from mailfilter.files import locked
from mailfilter.model.file import SHIPPED_STARTER, load_model, save_model
from mailfilter.model.fit import fit, junks_good_mail
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.store.facts import LastFit, ModelInForce
from mailfilter.store.state import MODEL_NAME, Store


def load_starter(settings: Settings) -> Model | None:
    if settings.starter == "none":
        return None
    return load_model(settings.starter if isinstance(settings.starter, Path) else SHIPPED_STARTER)


def model_in_force(settings: Settings, store: Store) -> Model:
    """The one that the daemon and every command judge by."""
    path = store.db.path.with_name(MODEL_NAME)
    if store.facts.get(ModelInForce).levels or path.exists():
        return load_model(path, remedy="No lesson is lost: mailfilter run rebuilds it.")
    # A first fit that was refused shows that the starter in it would junk good mail.
    return EMPTY if store.facts.get(LastFit).is_refused else load_starter(settings) or EMPTY


def judge_of(settings: Settings, account: Account, store: Store, model: Model | None = None) -> Judge:
    """With the account's rules, and by default the model in force."""
    policy = policy_of(settings, account, store)
    return Judge(model or model_in_force(settings, store), policy, store, is_cautious=is_cautious(store))


class Modeller:
    """Fits in this process, whenever a lesson has changed. The daemon has one that fits in a child."""

    def __init__(self, settings: Settings, account: Account, store: Store) -> None:
        """A store in memory gets a model in memory."""
        self.settings, self.account, self.store = settings, account, store
        self.recipe = recipe(settings)
        self._path = store.db.path.with_name(MODEL_NAME)
        self._unsaved: Model | None = None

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
            if self.store.facts.get(LastFit).recipe:
                account_log(self.account.name).warning("rebuilding the model from the lessons. %s", error)
                self.store.facts.update(LastFit, recipe=None)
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

    def _fit(self) -> Model | None:
        store, budget = self.store, self.settings.budget
        revision, lessons = store.lessons.revision()[0], list(store.lessons.all().values())
        starter = load_starter(self.settings)
        model = fit(lessons, starter, budget) if lessons else None
        is_refused = model is not None and junks_good_mail(model, lessons, budget)
        if is_refused:
            account_log(self.account.name).warning("a new model would junk your good mail, so it is not used")
        elif model and not store.db.is_scratch:
            save_model(self._path, model)
        elif not store.db.is_scratch:
            self._path.unlink(missing_ok=True)
        with store.transaction():
            if not is_refused:
                store.facts.put(ModelInForce(revision, asdict(model.calibration) if model else None))
            store.facts.put(LastFit(revision, self.recipe, time.time(), is_refused))
        return None if is_refused else model or starter or EMPTY
