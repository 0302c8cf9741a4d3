"""Record intents, and carry them out. Only the next round of learning says whether a move happened."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from mailfilter.domain.records import Flags, Intent, Place, Step
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.sorting.mailbox import Mailbox

BATCH = 100
SINGLE_TRIES = 3  # after a refused batch; if as many single moves fail in a row, the folder is at fault


def intend(
    mailbox: Mailbox, identity: bytes, places: Iterable[Place], target: str, *, is_undo: bool = False
) -> None:
    mark, now = mailbox.store.folders.last_uid(target), time.time()
    intents = [Intent(place.folder, place.uid, target, mark, now, is_undo) for place in places]
    mailbox.store.messages.save_intents(identity, intents)


def carry_out(mailbox: Mailbox, refused: dict[tuple[str, int], str]) -> bool:
    """Return whether anything was sent. `refused` collects the server's reasons, and those are skipped."""
    store = mailbox.store
    groups: dict[tuple[str, str, Step], list[Intent]] = defaultdict(list)
    for identity in store.messages.intended():
        present = {(place.folder, place.uid) for place in store.folders.places(identity)} - refused.keys()
        for intent in store.messages.intents(identity):
            is_allowed = mailbox.moves_mail or intent.is_undo
            if is_allowed and intent.step is not Step.COPIED and (intent.folder, intent.uid) in present:
                groups[intent.folder, intent.target, intent.step].append(intent)
    for (name, _, _), intents in groups.items():
        intents.sort(key=lambda intent: intent.uid)
        try:
            mailbox.open(name, write=True)
            for at in range(0, len(intents), BATCH):
                _send(mailbox, intents[at : at + BATCH], refused)
        except RefusedError as error:
            refused.update({(name, intent.uid): str(error) for intent in intents})
    return bool(groups)


def _send(mailbox: Mailbox, intents: Sequence[Intent], refused: dict[tuple[str, int], str]) -> None:
    session, first = mailbox.session, intents[0]
    found = fetch(session, [intent.uid for intent in intents], "flags").found
    if not session.is_open_for_writing:  # the fetch had to reconnect
        mailbox.open(first.folder, write=True)
    uids = [
        intent.uid for intent in intents if intent.uid in found and _may_go(intent, found[intent.uid].flags)
    ]

    def transfer(some: Sequence[int]) -> None:
        messages, can_move = mailbox.store.messages, session.can("MOVE")
        messages.drop_intents(
            first.folder, session.transfer("MOVE" if can_move else "COPY", some, first.target)
        )
        if not can_move:
            messages.mark_copied(first.folder, some)
        mailbox.store.db.commit()

    if uids and first.step is Step.REMOVING:
        session.remove(uids)
    elif uids:
        _all_or_singly(transfer, uids, first.folder, refused)


def _may_go(intent: Intent, flags: Flags) -> bool:
    """The owner may have touched it since we decided."""
    if intent.step is Step.REMOVING:
        return True
    return Flags.DELETED not in flags if intent.is_undo else not flags


def _all_or_singly(
    send: Callable[[Sequence[int]], None], uids: Sequence[int], name: str, refused: dict[tuple[str, int], str]
) -> None:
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


def mark_read(mailbox: Mailbox, identities: Iterable[bytes], *, is_read: bool = True) -> None:
    """Only in Junk, so that mail whose move fails stays unread."""
    places = [place for identity in identities for place in mailbox.store.folders.places(identity)]
    junk = mailbox.layout.junk
    uids = [place.uid for place in places if place.folder == junk and not (is_read and place.flags)]
    if junk and uids:
        mailbox.open(junk, write=True)
        for at in range(0, len(uids), BATCH):
            mailbox.session.mark_read(uids[at : at + BATCH], is_read=is_read)
