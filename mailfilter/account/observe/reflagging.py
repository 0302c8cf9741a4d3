"""Find the known messages of a folder whose flags have changed."""

from contextlib import suppress

from mailfilter.domain.places import LISTING, Folder, Role, Summary
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.server import Server, fetch
from mailfilter.store.state import Store

WATCHED_MESSAGES = 2000  # of a folder have their flags read again, where the server cannot tell what changed


def find_reflagged(server: Server, store: Store, folder: Folder, summary: Summary) -> list[bytes]:
    """The known messages of the open folder whose flags are not as we remember them."""
    if folder.role in (Role.SENT, Role.TRASH):
        return []
    lowest_uid = store.folders.lowest_uid(folder.name)
    if not lowest_uid:
        return []
    # A block or an allowance ends when its message leaves, which no flag tells.
    if 0 < folder.summary.modseq <= summary.modseq and folder.role not in LISTING:
        with suppress(RefusedError):
            return _reflagged_by_modseq(server, store, folder, lowest_uid)
    return _reflagged_by_rereading(server, store, folder)


def _reflagged_by_modseq(server: Server, store: Store, folder: Folder, lowest_uid: int) -> list[bytes]:
    changed = server.changed_flags(lowest_uid, folder.mark, folder.summary.modseq)
    reflagged = []
    for uid, flags in changed.items():
        known = store.folders.known_at(folder.name, uid)
        if known is None:
            continue
        identity, remembered_flags = known
        if flags != remembered_flags:
            reflagged.append(identity)
    return reflagged


def _reflagged_by_rereading(server: Server, store: Store, folder: Folder) -> list[bytes]:
    """A watched message that is gone counts too."""
    watched = store.folders.watched(folder, WATCHED_MESSAGES)
    current = fetch(server, sorted(watched), "flags").found
    reflagged = []
    for uid, (identity, remembered_flags) in watched.items():
        if uid not in current or current[uid].flags != remembered_flags:
            reflagged.append(identity)
    return reflagged
