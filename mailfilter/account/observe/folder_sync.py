"""Keep our list of folders in step with the server's: created, renamed, deleted or given another role."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from logging import Logger

from mailfilter.config import Folders
from mailfilter.domain.places import Folder, Role, Summary
from mailfilter.errors import MailfilterError
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap, Listed, map_folders
from mailfilter.imap.server import Server, fetch
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.state import Store

PROOF_MESSAGES = 20  # of a vanished folder are looked for in a new one, to prove a rename


def sync_folders(
    server: Server, store: Store, configured: Folders, log: Logger, *, creates: bool
) -> FolderMap:
    listing = server.list_folders()
    _follow_renames(server, store, listing, log)
    folder_map = map_folders(listing, configured, store.folders.renames())
    # A mistake in a new config stops the run. A folder that goes later must not leave the inbox unsorted.
    if folder_map.problems and not store.folders.all():
        raise MailfilterError("\n".join(folder_map.problems))
    for parent in folder_map.missing_parents if creates else ():
        with suppress(RefusedError):  # no mail ever goes there, so sorting does not need it
            server.create(parent)
            log.info("created the folder %s", parent)
    if folder_map.missing and creates:
        refusals = {role: _create(server, name, listing, log) for role, name in folder_map.missing.items()}
        folder_map = map_folders(server.list_folders(), configured, store.folders.renames())
        for role, name in folder_map.missing.items():
            cause = refusals.get(role) or f"{server.host} does not list the new folder {name}."
            folder_map = replace(folder_map, problems=(*folder_map.problems, f"{cause} Set folders.{role}."))
            if role is Role.JUNK:
                raise RefusedError(folder_map.problems[-1])
    with store.transaction():
        for name, folder in store.folders.all().items():
            if folder_map.roles.get(name) is not folder.role:  # it is indexed afresh, which teaches nothing
                store.folders.drop(name)
    return folder_map


def _create(server: Server, name: str, listing: Sequence[Listed], log: Logger) -> str | None:
    """Return the server's first refusal, if it takes the folder neither at the top nor under the inbox."""
    refusal, is_listed = None, any(folder.name == name for folder in listing)
    for path in [name] if is_listed else [name, f"INBOX{listing[0].delimiter}{name}"]:
        try:
            server.create(path)
            log.info("created the folder %s", path)
            return None
        except RefusedError as error:
            refusal = refusal or str(error)
    return refusal


def _follow_renames(server: Server, store: Store, listing: Sequence[Listed], log: Logger) -> None:
    """A renamed folder keeps its UIDs. If Junk were taken for a new folder, its mail would seem rescued."""
    known, names = store.folders.all(), {folder.name for folder in listing}
    if not (vanished := [folder for name, folder in known.items() if name not in names]):
        return
    newcomers = {}
    for name in sorted(map_folders(listing, Folders(), {}).roles.keys() - known.keys()):
        with suppress(RefusedError):
            newcomers[name] = server.summary(name)
    validities = [folder.summary.uidvalidity for folder in known.values()]
    for folder in vanished:
        is_shared = validities.count(folder.summary.uidvalidity) > 1
        matches = [n for n, new in newcomers.items() if _is_renamed(server, store, folder, n, new, is_shared)]
        if len(matches) == 1:
            del newcomers[name := matches[0]]
            with store.transaction():
                store.folders.rename(folder, name)
            log.info("%s is now called %s", folder.name, name)
    for old, new in store.folders.renames().items():
        if new.name not in names:
            store.folders.drop_rename(old)


def _is_renamed(server: Server, store: Store, old: Folder, name: str, new: Summary, is_shared: bool) -> bool:
    """Some servers give many folders one UIDVALIDITY, so the same mail must lie under the same UIDs."""
    if new.uidvalidity != old.summary.uidvalidity or new.uidnext < old.summary.uidnext:
        return False
    found = {}
    if remembered := store.folders.newest(old.name, PROOF_MESSAGES):
        with suppress(RefusedError):
            server.open(name)
            found = fetch(server, sorted(remembered), "header").found
    same = (read_envelope(one.data or b"").identity == remembered[uid][0] for uid, one in found.items())
    return any(same) if found else not is_shared
