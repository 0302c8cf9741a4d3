"""Fetch from the open folder so that one bad message holds up no other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mailfilter.imap.errors import RefusedError, UnreachableError
from mailfilter.imap.server import PAGE, Extent, Fetched, Server

BATCH = {"flags": PAGE, "header": 250, "body": 250}
# In one call. Past these, the rest waits for another pass.
REFUSAL_LIMIT = 60
RECONNECT_LIMIT = 16


@dataclass(slots=True)
class Haul:
    """A UID that is in neither is gone from the folder."""

    found: dict[int, Fetched] = field(default_factory=dict)
    failed: set[int] = field(default_factory=set)


def fetch(server: Server, uids: Sequence[int], extent: Extent) -> Haul:
    haul = Haul()
    batches = [uids[at : at + BATCH[extent]] for at in range(0, len(uids), BATCH[extent])][::-1]
    refusals = reconnects = 0
    while batches:
        batch = batches.pop()
        try:
            server.fetch(batch, extent, haul.found)
        except (RefusedError, UnreachableError) as error:
            if isinstance(error, UnreachableError):  # Dovecot hangs up on a message that it cannot read
                server.reconnect()
                reconnects += 1
            refusals += 1
            missing = [uid for uid in batch if not _is_whole(haul.found.get(uid), extent)]
            if (
                len(batch) == len(missing) == reconnects == refusals == 1
            ):  # one lost connection proves nothing
                batches.append(missing)
            elif len(batch) == 1 or refusals > REFUSAL_LIMIT or reconnects > RECONNECT_LIMIT:
                haul.failed.update(missing)
            else:
                # A server that answered in part stopped at the culprit.
                cut = 1 if len(missing) < len(batch) else len(missing) // 2
                batches += [half for half in (missing[cut:], missing[:cut]) if half]
    if extent != "flags":
        _tell_withheld_from_gone(server, uids, haul)
    return haul


def _is_whole(fetched: Fetched | None, extent: Extent) -> bool:
    return fetched is not None and (extent == "flags" or fetched.data is not None)


def _tell_withheld_from_gone(server: Server, uids: Sequence[int], haul: Haul) -> None:
    haul.found = {uid: fetched for uid, fetched in haul.found.items() if fetched.data is not None}
    if missing := [uid for uid in uids if uid not in haul.found]:
        server.reopen()
        present = fetch(server, missing, "flags")
        haul.failed = present.found.keys() | present.failed
