"""When the owner allows an author, their other mail comes back from Junk."""

import time
from collections.abc import Callable
from dataclasses import replace

from mailfilter.account.judge.judge import CLUES
from mailfilter.account.meaning.standings import Standings
from mailfilter.account.reading import Reader
from mailfilter.domain.places import Role
from mailfilter.domain.record import Cause, Record, Task
from mailfilter.model.scoring import Model
from mailfilter.store.folders import TRIES
from mailfilter.store.state import Store


def review_allowed(
    store: Store, reader: Reader, standings: Standings, get_model: Callable[[], Model]
) -> dict[bytes, Record]:
    """The records of the mail that is to return, which is none that the host calls dangerous."""
    due = _junked_before_allowed(store, standings)
    returning = {}
    for batch in reader.read(due, TRIES):
        for read in batch:
            if read.is_called_dangerous:
                continue
            returning[read.identity] = replace(due[read.identity], task=Task.RETURN)
            if not store.journal.decision(read.identity):  # the history lists a move with its decision
                decision = get_model().decide(read.features, CLUES)
                with store.transaction():
                    store.journal.record(read.identity, decision, time.time(), in_junk=True)
    return returning


def _junked_before_allowed(store: Store, standings: Standings) -> dict[bytes, Record]:
    """Not what the owner junked, or what may be forged."""
    due = {}
    for identity, record in store.messages.records(store.placings.junked_before_allowed()).items():
        who = standings.of(store.messages.author(identity))
        was_junked_by_owner = any(
            stay.role is Role.JUNK and stay.cause is Cause.OWNER for stay in record.stays
        )
        if who.is_allowed and who.allowed_at > record.stay.since and not was_junked_by_owner:
            due[identity] = record
    return due
