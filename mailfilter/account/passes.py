"""One pass over a mailbox: observe, learn, judge, act."""

from functools import partial

from mailfilter.account.act.actor import Actor
from mailfilter.account.judge.waiting import JUDGED_TASKS, judge_waiting
from mailfilter.account.learn.models import Modeller, judge_of
from mailfilter.account.learn.recording import record
from mailfilter.account.learn.tutor import Tutor
from mailfilter.account.log import account_log
from mailfilter.account.observe.observer import Observer
from mailfilter.account.observe.survey import Reach
from mailfilter.account.reading import Reader
from mailfilter.config import Account, Settings
from mailfilter.imap.server import Server
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.state import Store


class Sorter:
    """An account on one connection. It hands each part of a pass what that part uses."""

    def __init__(
        self,
        settings: Settings,
        account: Account,
        server: Server,
        store: Store,
        modeller: Modeller | None = None,
    ) -> None:
        self.settings, self.account, self.server, self.store = settings, account, server, store
        self.modeller = modeller or Modeller(settings, account, store)
        self.judge_with = partial(judge_of, settings, account, store)
        self._log = log = account_log(account.name)
        self.reader = Reader(server, store, account.user, log)
        self.observer = Observer(server, store, account, settings.settle_hours, log)
        self.tutor = Tutor(store, self.reader, self.modeller, self.judge_with, log)
        self.actor = Actor(
            server, store, account, lambda: record(store, self.observer.look(Reach()), log), log
        )

    def make_pass(self, seconds: float | None = None, *, is_thorough: bool = True) -> bool:
        """Return whether work is left. `seconds` limits the time for old headers, and that for old bodies.

        A thorough pass also looks at every folder, and tries again what failed before.
        """
        tries = tries_in_pass(is_thorough)
        observations = self.observer.observe(seconds, is_thorough=is_thorough)
        self.tutor.learn(observations, seconds, is_thorough=is_thorough)
        judged = judge_waiting(self.store, self.reader, lambda: self.judge_with(self.modeller.model()), tries)
        self.actor.act(judged, self.observer.layout, is_thorough=is_thorough)
        return self._has_more() or bool(self.store.messages.waiting(JUDGED_TASKS, 1))

    def make_whole_pass(self) -> None:
        is_thorough = True
        while self.make_pass(is_thorough=is_thorough):
            is_thorough = False

    def catch_up(self, seconds: float | None = None, *, is_rationed: bool = True) -> None:
        """Observe and take the lessons, but judge nothing. With no limit, until nothing is left."""
        is_thorough = True
        while is_thorough or (seconds is None and self._has_more()):
            observations = self.observer.observe(seconds, is_thorough=is_thorough, is_rationed=is_rationed)
            self.tutor.take_lessons(observations, seconds, is_thorough=is_thorough)
            is_thorough = False

    def _has_more(self) -> bool:
        return self.observer.has_more or self.tutor.has_more
