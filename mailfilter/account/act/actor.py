"""Record each decision with the intent that it calls for, and send the moves."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from logging import Logger

from mailfilter.account.act.moves import BATCH, Refusals, carry_out
from mailfilter.account.judge.waiting import Judged
from mailfilter.config import Account
from mailfilter.domain.intent import Intent, Purpose
from mailfilter.domain.places import TOUCHED, Role
from mailfilter.domain.record import Task
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import Server
from mailfilter.store.folders import TRIES
from mailfilter.store.journal import short_id
from mailfilter.store.state import Store


class Actor:
    def __init__(self, server: Server, store: Store, account: Account, log: Logger) -> None:
        self._server, self._store, self._account, self._log = server, store, account, log
        self.forecast: dict[bytes, str] = {}  # a dry run's targets, which may have yet to be made

    def plan(
        self, batches: Iterable[Sequence[Judged]], folder_map: FolderMap, purpose: Purpose = Purpose.SORT
    ) -> None:
        store = self._store
        for batch in batches:
            with store.transaction():
                for judged in batch:
                    self._record(judged, folder_map, purpose)
        with store.transaction():
            for identity in store.messages.waiting([Task.RETURN], TRIES):
                self.intend(identity, Role.JUNK, "INBOX", Purpose.OBEY)

    def _record(self, judged: Judged, folder_map: FolderMap, purpose: Purpose) -> None:
        store, identity, decision = self._store, judged.identity, judged.decision
        store.messages.finish_task(identity)
        if judged.features:
            store.lessons.save_features(identity, judged.features)
        if decision is None:
            return
        store.journal.record(identity, decision, time.time(), in_junk=judged.in_junk)
        self._log.debug(
            "%s is %s (%s)", short_id(identity), decision.verdict, decision.rule or f"{decision.score:.1f}"
        )
        targets = {"spam": folder_map.target(Role.JUNK), "unsure": folder_map.target(Role.UNSURE)}
        target = judged.folder or targets.get(decision.verdict)
        if judged.returns and self._account.rescue:
            self.intend(identity, Role.JUNK, "INBOX", Purpose.RETURN)
        elif not judged.in_junk and target and folder_map.roles.get(target) is not Role.INBOX:
            self.intend(identity, Role.INBOX, target, purpose)

    def intend(self, identity: bytes, source: Role, target: str, purpose: Purpose) -> None:
        """A folder that has never opened is no target."""
        store, now = self._store, time.time()
        store.messages.finish_task(identity)
        if self._is_allowed(purpose) and self._server.is_read_only:
            self.forecast[identity] = target
        if self._is_allowed(purpose) and (mark := store.folders.last_uid(target)) is not None:
            places = [one for one in store.folders.places(identity) if one.role is source and one.is_live]
            store.intents.save(
                identity, [Intent(one.folder, one.uid, target, mark, now, purpose) for one in places]
            )

    def _is_allowed(self, purpose: Purpose) -> bool:
        return purpose is Purpose.UNDO or not self._account.watch_only

    def send(self, refused: Refusals) -> bool:
        """Return whether anything was sent. What is in `refused` is skipped, and new refusals are added."""
        due = [one for one in self._store.intents.next_steps() if self._is_allowed(one.purpose)]
        if was_sent := carry_out(self._server, self._store, due, refused, marks_read=self._account.mark_read):
            self._store.renew_seal()
        return was_sent

    def finish(self, refused: Refusals) -> None:
        """Mail is marked read only once it is in Junk, so that it stays unread if its move fails."""
        if refused != (earlier := self._store.intents.refusals()):
            self._store.intents.save_refusals(refused)
            for reason in set(self._store.intents.refusals().values()) - set(earlier.values()):
                self._log.warning("%s The mail stays where it is, and is tried again later.", reason)
        store, due = self._store, self._store.messages.waiting([Task.MARK_READ], TRIES)
        places = [one for identity in due for one in store.folders.places(identity)]
        unread = [one for one in places if one.role is Role.JUNK and not one.flags & TOUCHED]
        for name in {one.folder for one in unread} if self._account.mark_read else ():
            uids = [one.uid for one in unread if one.folder == name]
            with suppress(RefusedError):
                self._server.open(name, store.folders.uidvalidity(name), write=True)
                for at in range(0, len(uids), BATCH):
                    self._server.mark_read(uids[at : at + BATCH], is_read=True)
        with store.transaction():
            for identity in due:
                store.messages.finish_task(identity)
