"""Record each decision with the move that it calls for, and send it. Only the next look shows the result."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from logging import Logger

from mailfilter.account.judge.waiting import Judged
from mailfilter.config import Account
from mailfilter.domain.intent import Intent, Purpose, Step
from mailfilter.domain.places import TOUCHED, Flags, Role
from mailfilter.domain.record import Task
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import Server, fetch
from mailfilter.store.folders import TRIES
from mailfilter.store.journal import short_id
from mailfilter.store.state import Store

BATCH = 100
SINGLE_TRIES = 3  # after a refused batch; if as many single moves fail in a row, the folder is at fault

Refusals = dict[tuple[str, int], str]  # the server's reasons, by folder and UID


class Actor:
    def __init__(self, server: Server, store: Store, account: Account, log: Logger) -> None:
        self._server, self._store, self._account, self._log = server, store, account, log
        self.forecast: dict[bytes, str] = {}  # a dry run's targets, which may have yet to be made

    def plan(self, batches: Iterable[Sequence[Judged]], folder_map: FolderMap, purpose: Purpose) -> None:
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
        why = decision.rule or f"{decision.score:.1f}"
        self._log.debug("%s is %s (%s)", short_id(identity), decision.verdict, why)
        targets = {"spam": folder_map.target(Role.JUNK), "unsure": folder_map.target(Role.UNSURE)}
        target = judged.folder or targets.get(decision.verdict)
        if judged.returns and self._account.rescue:
            self.intend(identity, Role.JUNK, "INBOX", Purpose.RETURN)
        elif not judged.in_junk and target and folder_map.roles.get(target) is not Role.INBOX:
            self.intend(identity, Role.INBOX, target, purpose)

    def intend(self, identity: bytes, source: Role, target: str, purpose: Purpose) -> None:
        """Nothing is planned if the target has never been opened, since its next UID is unknown."""
        store, now = self._store, time.time()
        store.messages.finish_task(identity)
        if self._is_allowed(purpose) and self._server.is_read_only:
            self.forecast[identity] = target
        if self._is_allowed(purpose) and (mark := store.folders.last_uid(target)) is not None:
            places = [one for one in store.folders.places(identity) if one.role is source and one.is_live]
            intents = [Intent(one.folder, one.uid, target, mark, now, purpose) for one in places]
            store.intents.save(identity, intents)

    def _is_allowed(self, purpose: Purpose) -> bool:
        return purpose is Purpose.UNDO or not self._account.watch_only

    def send(self, refused: Refusals) -> bool:
        """Return whether anything was sent. What is in `refused` is skipped, and new refusals are added."""
        server, store, groups = self._server, self._store, defaultdict(list)
        for intent in store.intents.next_steps():
            if self._is_allowed(intent.purpose) and (intent.folder, intent.uid) not in refused:
                groups[intent.folder, intent.target, intent.step, intent.purpose].append(intent)
        for (name, *_), intents in groups.items():
            try:
                server.open(name, store.folders.uidvalidity(name), write=True)
                for at in range(0, len(intents), BATCH):
                    self._send_batch(intents[at], [one.uid for one in intents[at : at + BATCH]], refused)
            except RefusedError as error:
                refused.update({(name, intent.uid): str(error) for intent in intents})
        if groups:
            store.renew_seal()
        return bool(groups)

    def _send_batch(self, intent: Intent, uids: list[int], refused: Refusals) -> None:
        """All of `uids` have an intent like this one."""
        server, store, name = self._server, self._store, intent.folder
        is_undo_from_junk = intent.purpose is Purpose.UNDO and store.folders.all()[name].role is Role.JUNK
        if self._account.mark_read and is_undo_from_junk:  # or it would pass for mail that the owner read
            server.mark_read(uids, is_read=False)
        found = fetch(server, uids, "flags").found  # the owner may have touched some since we decided
        if not server.is_open_for_writing:  # the fetch had to reconnect
            server.open(name, store.folders.uidvalidity(name), write=True)
        stops = Flags.NONE if intent.step is Step.REMOVING else intent.purpose.stopped_by
        uids = [uid for uid in uids if uid in found and not found[uid].flags & stops]

        def transfer(some: Sequence[int]) -> None:
            can_move = server.can("MOVE")
            left_out = server.transfer("MOVE" if can_move else "COPY", some, intent.target)
            with store.transaction():
                store.intents.drop(name, left_out)
                store.intents.mark_copied(name, () if can_move else some)

        if uids and intent.step is Step.REMOVING:
            server.remove(uids)
        elif uids:
            _all_or_singly(transfer, uids, name, refused)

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


def _all_or_singly(send: Callable[[list[int]], None], uids: list[int], name: str, refused: Refusals) -> None:
    """A refused COPY copies nothing, and a refused MOVE leaves each message in one folder (RFC 6851)."""
    try:
        send(uids)
    except RefusedError:
        if len(uids) == 1:
            raise
        failures = 0
        for uid in uids:
            try:
                send([uid])
                failures = 0
            except RefusedError as error:
                refused[name, uid] = str(error)
                if (failures := failures + 1) >= SINGLE_TRIES:
                    raise
