"""Record each decision with the move that it calls for, and send it. Only the next look shows the result."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from logging import Logger
from typing import NamedTuple

from mailfilter.account.judge.waiting import Judged
from mailfilter.config import Account
from mailfilter.domain.decision import Verdict
from mailfilter.domain.intent import Intent, Purpose, Step
from mailfilter.domain.places import TOUCHED, Flags, Role, Spot
from mailfilter.domain.record import Task
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import Server, fetch
from mailfilter.store.folders import TRIES
from mailfilter.store.journal import short_id
from mailfilter.store.state import Store

BATCH = 100
SINGLE_TRIES = 3  # after a refused batch; if as many single moves fail in a row, the folder is at fault

Refusals = dict[Spot, str]  # the server's reasons


class _Order(NamedTuple):
    """What the intents that can be sent in one command have in common."""

    folder: str
    target: str
    step: Step
    purpose: Purpose


class Actor:
    """Moves mail. Each move is planned and committed first, then sent, and `finish` tidies up afterwards."""

    def __init__(self, server: Server, store: Store, account: Account, log: Logger) -> None:
        self._server = server
        self._store = store
        self._account = account
        self._log = log
        self.forecast: dict[bytes, str] = {}  # a dry run's targets, which may have yet to be made

    def plan(self, batches: Iterable[Sequence[Judged]], folder_map: FolderMap, purpose: Purpose) -> None:
        """Commit each batch's decisions with their intents, and then the returns that the owner asked for."""
        store = self._store
        for batch in batches:
            with store.transaction():
                for judged in batch:
                    self._record(judged, folder_map, purpose)
        with store.transaction():
            for identity in store.messages.waiting([Task.RETURN], TRIES):
                self.intend(identity, Role.JUNK, "INBOX", Purpose.OBEY)

    def _record(self, judged: Judged, folder_map: FolderMap, purpose: Purpose) -> None:
        store = self._store
        identity = judged.identity
        decision = judged.decision
        store.messages.finish_task(identity)
        if judged.features:
            store.lessons.save_features(identity, judged.features)
        if decision is None:
            return
        store.journal.record(identity, decision, time.time(), in_junk=judged.in_junk)
        why = decision.rule or f"{decision.score:.1f}"
        self._log.debug("%s is %s (%s)", short_id(identity), decision.verdict, why)
        target = judged.folder or _folder_for_verdict(decision.verdict, folder_map)
        if judged.returns and self._account.rescue:
            self.intend(identity, Role.JUNK, "INBOX", Purpose.RETURN)
        elif not judged.in_junk and target and folder_map.roles.get(target) is not Role.INBOX:
            self.intend(identity, Role.INBOX, target, purpose)

    def intend(self, identity: bytes, source: Role, target: str, purpose: Purpose) -> None:
        """Plan to move each copy that lies in a folder with the role `source`."""
        store = self._store
        now = time.time()
        store.messages.finish_task(identity)
        if not self._is_allowed(purpose):
            return
        if self._server.is_read_only:
            self.forecast[identity] = target
        target_mark = store.folders.last_uid(target)
        if target_mark is None:
            return  # the target has never been opened, so our copy could not be told from older ones
        intents = []
        for place in store.folders.places(identity):
            if place.role is source and place.is_live:
                intents.append(Intent(place.folder, place.uid, target, target_mark, now, purpose))
        store.intents.save(identity, intents)

    def _is_allowed(self, purpose: Purpose) -> bool:
        return purpose is Purpose.UNDO or not self._account.watch_only

    def send(self, refused: Refusals) -> bool:
        """Return whether anything was sent. What is in `refused` is skipped, and new refusals are added."""
        orders = self._due_orders(refused)
        for order, uids in orders.items():
            try:
                self._open_for_writing(order.folder)
                for start in range(0, len(uids), BATCH):
                    self._send_batch(order, uids[start : start + BATCH], refused)
            except RefusedError as error:
                for uid in uids:
                    refused[order.folder, uid] = str(error)
        if orders:
            self._store.renew_seal()
        return bool(orders)

    def _due_orders(self, refused: Refusals) -> dict[_Order, list[int]]:
        """The UIDs of the intents that have a step to take, grouped by what is to be done with them."""
        orders = defaultdict(list)
        for intent in self._store.intents.next_steps():
            if self._is_allowed(intent.purpose) and (intent.folder, intent.uid) not in refused:
                order = _Order(intent.folder, intent.target, intent.step, intent.purpose)
                orders[order].append(intent.uid)
        return orders

    def _open_for_writing(self, name: str) -> None:
        self._server.open(name, self._store.folders.uidvalidity(name), write=True)

    def _send_batch(self, order: _Order, uids: list[int], refused: Refusals) -> None:
        server = self._server
        is_undo_from_junk = (
            order.purpose is Purpose.UNDO and self._store.folders.all()[order.folder].role is Role.JUNK
        )
        if self._account.mark_read and is_undo_from_junk:  # or it would pass for mail that the owner read
            server.mark_read(uids, is_read=False)
        current = fetch(server, uids, "flags").found  # the owner may have touched some since we decided
        if not server.is_open_for_writing:  # the fetch had to reconnect
            self._open_for_writing(order.folder)
        stopping_flags = Flags.NONE if order.step is Step.REMOVING else order.purpose.stopped_by
        still_due = [uid for uid in uids if uid in current and not current[uid].flags & stopping_flags]
        if not still_due:
            return
        if order.step is Step.REMOVING:
            server.remove(still_due)
        else:
            _all_or_singly(partial(self._transfer, order), still_due, order.folder, refused)

    def _transfer(self, order: _Order, uids: Sequence[int]) -> None:
        """Move them, or copy them where the server has no MOVE, and record what it has confirmed."""
        can_move = self._server.can("MOVE")
        left_out = self._server.transfer("MOVE" if can_move else "COPY", uids, order.target)
        copied = () if can_move else uids
        with self._store.transaction():
            self._store.intents.drop(order.folder, left_out)
            self._store.intents.mark_copied(order.folder, copied)

    def finish(self, refused: Refusals) -> None:
        """Mail is marked read only once it is in Junk, so that it stays unread if its move fails."""
        store = self._store
        self._record_refusals(refused)
        due = store.messages.waiting([Task.MARK_READ], TRIES)
        if self._account.mark_read:
            self._mark_read_in_junk(due)
        with store.transaction():
            for identity in due:
                store.messages.finish_task(identity)

    def _record_refusals(self, refused: Refusals) -> None:
        """Each reason is logged only when it is new."""
        intents = self._store.intents
        earlier = intents.refusals()
        if refused == earlier:
            return
        intents.save_refusals(refused)
        new_reasons = set(intents.refusals().values()) - set(earlier.values())
        for reason in new_reasons:
            self._log.warning("%s The mail stays where it is, and is tried again later.", reason)

    def _mark_read_in_junk(self, identities: Iterable[bytes]) -> None:
        unread_in = defaultdict(list)
        for identity in identities:
            for place in self._store.folders.places(identity):
                if place.role is Role.JUNK and not place.flags & TOUCHED:
                    unread_in[place.folder].append(place.uid)
        for name, uids in unread_in.items():
            with suppress(RefusedError):
                self._open_for_writing(name)
                for start in range(0, len(uids), BATCH):
                    self._server.mark_read(uids[start : start + BATCH], is_read=True)


def _folder_for_verdict(verdict: Verdict, folder_map: FolderMap) -> str | None:
    if verdict == "spam":
        return folder_map.target(Role.JUNK)
    if verdict == "unsure":
        return folder_map.target(Role.UNSURE)
    return None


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
                failures += 1
                if failures >= SINGLE_TRIES:
                    raise
