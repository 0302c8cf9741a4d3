"""When the owner allows an author, their other mail comes back from Junk."""

from dataclasses import replace
from itertools import chain

from mailfilter.account.meaning.standings import Standings
from mailfilter.account.reading import Reader
from mailfilter.domain.places import Role
from mailfilter.domain.record import Cause, Record, Task
from mailfilter.store.folders import TRIES
from mailfilter.store.state import Store


def review_allowed(store: Store, reader: Reader, standings: Standings) -> dict[bytes, Record]:
    """Not what the owner junked, what the host calls dangerous, or what may be forged."""
    due = {}
    for identity, record in store.messages.records(store.senders.junked_before_allowed()).items():
        who = standings.of(store.messages.author(identity))
        was_said = any(stay.role is Role.JUNK and stay.cause is Cause.OWNER for stay in record.stays)
        if who.is_allowed and who.allowed_at > record.stay.since and not was_said:
            due[identity] = replace(record, task=Task.RETURN)
    mail = chain.from_iterable(reader.read(due, TRIES))
    return {one.identity: due[one.identity] for one in mail if not one.is_called_dangerous}
