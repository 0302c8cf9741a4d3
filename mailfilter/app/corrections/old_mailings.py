"""The inbox's old mailings by sender, for a sweep to Later, and the senders whom the owner keeps."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mailfilter.account.history.records import save
from mailfilter.account.learn.models import standings_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.account.passes import glance, visit
from mailfilter.app.corrections.sweep import index_backlog, read_movable
from mailfilter.config import Account, Settings
from mailfilter.domain.author import Author
from mailfilter.domain.decision import Decision
from mailfilter.domain.intent import Purpose
from mailfilter.domain.places import Flags, Role
from mailfilter.domain.record import Cause, Stay
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store

# The owner reads a sender of whose mailings they opened this share, and this many. One may be curiosity.
READ_SHARE = 0.5
READ_MAILINGS = 2


class Sender(NamedTuple):
    address: str
    mailings: dict[Entry, Decision]  # those that a sweep would move, the newest first
    opened: int
    known: int  # all of its mailings that the owner still has, also outside the inbox

    @property
    def name(self) -> str:
        newest = next(iter(self.mailings))
        return newest.sender_name or ""

    @property
    def share_opened(self) -> float:
        return self.opened / self.known

    @property
    def is_read(self) -> bool:
        return self.opened >= READ_MAILINGS and self.share_opened >= READ_SHARE


def preview_senders(settings: Settings, account: Account, since: float) -> list[Sender]:
    """Changes nothing. Whoever has the most mailings comes first."""
    if not account.folders.later:
        raise MailfilterError(f"{account.name} has no Later folder. Set folders.later in {settings.path}.")
    mailings_by_address: dict[str, list[tuple[Entry, Decision]]] = defaultdict(list)
    was_opened: dict[bytes, bool] = {}
    senders = []
    with glance(settings, account, "copy") as sorter:
        for read, decision in read_movable(sorter, since, Purpose.TIDY):
            entry = sorter.store.journal.find(read.identity)[0]
            mailings_by_address[entry.sender].append((entry, decision))
            was_opened[read.identity] = Flags.SEEN in read.flags
        for address, mailings in mailings_by_address.items():
            openings = sorter.store.openings.of_mailings(address)
            openings |= {entry.identity: was_opened[entry.identity] for entry, _ in mailings}
            mailings.sort(key=lambda mailing: -mailing[0].received)
            senders.append(
                Sender(address, dict(mailings), opened=sum(openings.values()), known=len(openings))
            )
    return sorted(senders, key=lambda sender: (-len(sender.mailings), sender.address))


def keep_in_inbox(settings: Settings, account: Account, senders: Iterable[Sender]) -> None:
    """It counts as putting each author's latest mailing in the inbox, so the next ones follow."""
    with visit(settings, account) as sorter:
        index_backlog(sorter, Purpose.TIDY)
        standings = standings_of(settings, account, sorter.store)
        with sorter.store.transaction():
            for sender in senders:
                _record_as_put_in_inbox(sorter.store, standings, sender)
        sorter.catch_up()  # a placing leads only once its message has been read


def _record_as_put_in_inbox(store: Store, standings: Standings, sender: Sender) -> None:
    kept: list[Author] = []  # several authors can share an address
    records = store.messages.records(entry.identity for entry in sender.mailings)
    for identity, record in records.items():
        author = store.messages.author(identity)
        standing = standings.of(author)
        is_covered = any(standing.may_have_written(other.name, other.behind) for other in kept)
        if is_covered or record.stay.role is not Role.INBOX:
            continue
        stay = Stay(record.stay.folder, Role.INBOX, time.time(), Cause.OWNER, record.stay.flags)
        save(store, identity, record.then(stay))
        kept.append(author)
