"""When the owner allows an author, their other mail comes back from Junk."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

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
    """Not what the owner junked, what the host calls dangerous, or what may be forged."""
    due = {}
    for identity, record in store.messages.records(store.placings.junked_before_allowed()).items():
        who = standings.of(store.messages.author(identity))
        was_said = any(stay.role is Role.JUNK and stay.cause is Cause.OWNER for stay in record.stays)
        if who.is_allowed and who.allowed_at > record.stay.since and not was_said:
            due[identity] = replace(record, task=Task.RETURN)
    mail = chain.from_iterable(reader.read(due, TRIES))
    returning = {}
    for one in mail:
        if one.is_called_dangerous:
            continue
        returning[one.identity] = due[one.identity]
        if not store.journal.decision(one.identity):  # the history lists a move with its decision
            decision = get_model().decide(one.features, CLUES)
            with store.transaction():
                store.journal.record(one.identity, decision, time.time(), in_junk=True)
    return returning
