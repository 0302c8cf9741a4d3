"""What the owner can ask for besides a pass: undoing our moves, and sweeping the backlog."""

from collections.abc import Iterable

from mailfilter.domain.decision import Decision
from mailfilter.domain.records import Role
from mailfilter.imap.fetching import fetch
from mailfilter.model.scoring import Model
from mailfilter.sorting import moves
from mailfilter.sorting.judge import Judge
from mailfilter.sorting.mailbox import Mailbox
from mailfilter.sorting.passes import act_on, catch_up, finish_moves
from mailfilter.sorting.reading import read_bodies
from mailfilter.store.journal import Entry

SWEEP_LIMIT = 20_000  # the newest messages of each sorted folder


def undo(mailbox: Mailbox, entries: Iterable[Entry]) -> list[bytes]:
    """Return what went back. It teaches nothing, and a message that is known is never sorted again."""
    store, roles = mailbox.store, mailbox.layout.roles
    going = []
    for entry in entries:
        is_ours = entry.moved_at and not entry.undone_at and not entry.is_correction
        places = [place for place in store.folders.places(entry.identity) if place.is_live]
        held = [place for place in places if place.role in (Role.JUNK, Role.UNSURE)]
        if is_ours and held and not any(place.role is Role.INBOX for place in places):
            source = entry.moved_from if entry.moved_from and entry.moved_from in roles else "INBOX"
            moves.intend(mailbox, entry.identity, held, source, is_undo=True)
            going.append(entry.identity)
    if mailbox.account.mark_read:  # or it would settle as mail that the owner read and kept
        moves.mark_read(mailbox, going, is_read=False)
    store.db.commit()
    return finish_moves(mailbox)


def index_unread(mailbox: Mailbox) -> None:
    """Learn of the unread mail that the first run left alone."""
    store, session = mailbox.store, mailbox.session
    catch_up(mailbox, is_rationed=False)
    for name, folder in store.folders.all().items():
        if folder.role is Role.INBOX:
            summary = session.open(name, folder.summary.uidvalidity)
            uids = [uid for uid in session.newest_uids(summary, 0, SWEEP_LIMIT) if uid <= folder.mark]
            unread = [uid for uid, found in fetch(session, uids, "flags").found.items() if not found.flags]
            store.folders.add_unknown(name, unread, is_backlog=True)
            store.db.commit()
    catch_up(mailbox, is_rationed=False)


def find_spam(mailbox: Mailbox, model: Model, since: float) -> dict[bytes, Decision]:
    """Among the unread mail. Records no decision."""
    judge = Judge(mailbox.settings, mailbox.account, mailbox.store, model)
    unread = [one for one in mailbox.store.messages.never_moved(since) if _is_untouched(mailbox, one)]
    decisions = {
        read.identity: judge.decide(read.envelope, read.features)
        for batch in read_bodies(mailbox, unread)
        for read in batch
        if not read.flags
    }
    return {identity: decision for identity, decision in decisions.items() if decision.verdict == "spam"}


def sweep(mailbox: Mailbox, spam: dict[bytes, Decision]) -> list[bytes]:
    """Move what the preview showed, less what the owner has touched since."""
    catch_up(mailbox)
    for identity in spam.keys() & mailbox.store.messages.never_moved(0):
        if _is_untouched(mailbox, identity):
            mailbox.store.messages.stop_waiting(identity)
            act_on(mailbox, identity, spam[identity])
    mailbox.store.db.commit()
    return [identity for identity in finish_moves(mailbox) if identity in spam]


def _is_untouched(mailbox: Mailbox, identity: bytes) -> bool:
    places = mailbox.store.folders.places(identity)
    return bool(places) and all(place.role in (Role.INBOX, Role.ALL) and not place.flags for place in places)
