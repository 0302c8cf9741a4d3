"""Send the moves that we intend. Only the next look says whether one happened."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from mailfilter.domain.intent import Intent, Purpose, Step
from mailfilter.domain.places import Flags, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.imap.server import Server
from mailfilter.store.state import Store

BATCH = 100
SINGLE_TRIES = 3  # after a refused batch; if as many single moves fail in a row, the folder is at fault

Refusals = dict[tuple[str, int], str]  # the server's reasons, by folder and UID


def carry_out(
    server: Server, store: Store, due: Sequence[Intent], refused: Refusals, *, marks_read: bool
) -> bool:
    groups: dict[tuple[str, str, Step, Purpose], list[Intent]] = defaultdict(list)
    for intent in due:
        if (intent.folder, intent.uid) not in refused:
            groups[intent.folder, intent.target, intent.step, intent.purpose].append(intent)
    for (name, _, _, purpose), intents in groups.items():
        # Left as we marked it, it would settle as mail that the owner read and kept.
        unmarks = marks_read and purpose is Purpose.UNDO and store.folders.all()[name].role is Role.JUNK
        try:
            server.open(name, store.folders.uidvalidity(name), write=True)
            for at in range(0, len(intents), BATCH):
                if unmarks:
                    server.mark_read([intent.uid for intent in intents[at : at + BATCH]], is_read=False)
                _send(server, store, intents[at : at + BATCH], refused)
        except RefusedError as error:
            refused.update({(name, intent.uid): str(error) for intent in intents})
    return bool(groups)


def _send(server: Server, store: Store, intents: Sequence[Intent], refused: Refusals) -> None:
    first = intents[0]
    found = fetch(server, [intent.uid for intent in intents], "flags").found
    if not server.is_open_for_writing:  # the fetch had to reconnect
        server.open(first.folder, store.folders.uidvalidity(first.folder), write=True)
    uids = [one.uid for one in intents if one.uid in found and _may_go(one, found[one.uid].flags)]

    def transfer(some: Sequence[int]) -> None:
        can_move = server.can("MOVE")
        left_out = server.transfer("MOVE" if can_move else "COPY", some, first.target)
        with store.transaction():
            store.intents.drop(first.folder, left_out)
            store.intents.mark_copied(first.folder, () if can_move else some)

    if uids and first.step is Step.REMOVING:
        server.remove(uids)
    elif uids:
        _all_or_singly(transfer, uids, first.folder, refused)


def _may_go(intent: Intent, flags: Flags) -> bool:
    """The owner may have touched it since we decided."""
    return intent.step is Step.REMOVING or not flags & intent.purpose.stopped_by


def _all_or_singly(
    send: Callable[[Sequence[int]], None], uids: Sequence[int], name: str, refused: Refusals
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
