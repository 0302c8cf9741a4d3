"""Keep our list of folders in step with the server's: created, renamed, deleted or given another role."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from logging import Logger

from mailfilter.account.observe.folder_making import lacking, make_folder, record_refusals, standing_refusals
from mailfilter.config import Folders
from mailfilter.domain.places import Folder, Role, Summary
from mailfilter.errors import MailfilterError
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap, map_folders
from mailfilter.imap.listing import Layout, Listed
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
    if creates:
        folder_map = _make_lacking(server, store, configured, listing, folder_map, log)
    with store.transaction():
        for name, folder in store.folders.all().items():
            if folder_map.roles.get(name) is not folder.role:  # it is indexed afresh, which teaches nothing
                store.folders.drop(name)
    return folder_map


def _make_lacking(
    server: Server,
    store: Store,
    configured: Folders,
    listing: Sequence[Listed],
    folder_map: FolderMap,
    log: Logger,
) -> FolderMap:
    """Return the map afterwards, with a problem for each folder that is still lacking."""
    needed = lacking(folder_map)
    if not needed:
        record_refusals(store, configured, {})
        return folder_map
    refusals = standing_refusals(store, configured, needed)
    if refusals is None:
        layout = Layout(listing)
        answers = {name: make_folder(server, layout, name, log) for name in needed}
        folder_map = map_folders(server.list_folders(), configured, store.folders.renames())
        refusals = {
            name: answers.get(name) or f"{server.host} does not list the new folder {name}."
            for name in lacking(folder_map)
        }
        record_refusals(store, configured, refusals)
    if junk := folder_map.missing.get(Role.JUNK):
        raise RefusedError(f"{refusals[junk]} Set folders.junk to a folder that exists.")
    if not (refused := lacking(folder_map)):
        return folder_map
    keys = ", ".join(f"folders.{role}" for role in dict.fromkeys(refused.values()))
    problem = (
        f"{refusals[next(iter(refused))]} Spam is still sorted. Make {', '.join(refused)} in your mail app, "
        f"or change or remove {keys} in the config."
    )
    return replace(folder_map, problems=(*folder_map.problems, problem))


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
