"""Keep our list of folders in step with the server's: created, renamed, deleted or given another role."""

from collections.abc import Mapping, Sequence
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
    """Return what each folder is for. With `creates`, first make those that are lacking."""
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
        refusals = {}
        for name in lacking(folder_map):
            refusals[name] = answers.get(name) or f"{server.host} does not list the new folder {name}."
        record_refusals(store, configured, refusals)
    return _with_refusals(folder_map, refusals)


def _with_refusals(folder_map: FolderMap, refusals: Mapping[str, str]) -> FolderMap:
    """Add a problem that names the folders still lacking. Raise if Junk is one, since sorting needs it."""
    junk = folder_map.missing.get(Role.JUNK)
    if junk:
        raise RefusedError(f"{refusals[junk]} Set folders.junk to a folder that exists.")
    refused = lacking(folder_map)
    if not refused:
        return folder_map
    names = list(refused)
    roles = dict.fromkeys(refused.values())
    keys = ", ".join(f"folders.{role}" for role in roles)
    problem = (
        f"{refusals[names[0]]} Spam is still sorted. Make {', '.join(names)} in your mail app, "
        f"or change or remove {keys} in the config."
    )
    return replace(folder_map, problems=(*folder_map.problems, problem))


def _follow_renames(server: Server, store: Store, listing: Sequence[Listed], log: Logger) -> None:
    """A renamed folder keeps its UIDs. If Junk were taken for a new folder, its mail would seem rescued."""
    known = store.folders.all()
    listed_names = {folder.name for folder in listing}
    vanished = [folder for name, folder in known.items() if name not in listed_names]
    if not vanished:
        return
    newcomers = _new_folders(server, listing, known)
    validities = [folder.summary.uidvalidity for folder in known.values()]
    for folder in vanished:
        shares_validity = validities.count(folder.summary.uidvalidity) > 1
        matches = []
        for name, summary in newcomers.items():
            if _is_renamed(server, store, folder, name, summary, shares_validity=shares_validity):
                matches.append(name)
        if len(matches) == 1:
            new_name = matches[0]
            del newcomers[new_name]
            with store.transaction():
                store.folders.rename(folder, new_name)
            log.info("%s is now called %s", folder.name, new_name)
    for old_name, rename in store.folders.renames().items():
        if rename.name not in listed_names:
            store.folders.drop_rename(old_name)


def _new_folders(
    server: Server, listing: Sequence[Listed], known: Mapping[str, Folder]
) -> dict[str, Summary]:
    """The listed folders that we do not know, as far as the server will tell of them."""
    names = map_folders(listing, Folders(), {}).roles.keys()
    summaries = {}
    for name in sorted(names - known.keys()):
        with suppress(RefusedError):
            summaries[name] = server.summary(name)
    return summaries


def _is_renamed(
    server: Server, store: Store, old: Folder, name: str, new: Summary, *, shares_validity: bool
) -> bool:
    """Some servers give many folders one UIDVALIDITY, so the same mail must lie under the same UIDs."""
    if new.uidvalidity != old.summary.uidvalidity or new.uidnext < old.summary.uidnext:
        return False
    remembered = store.folders.newest(old.name, PROOF_MESSAGES)
    headers = {}
    if remembered:
        with suppress(RefusedError):
            server.open(name)
            headers = fetch(server, sorted(remembered), "header").found
    if not headers:
        return not shares_validity
    for uid, fetched in headers.items():
        identity, _ = remembered[uid]
        if read_envelope(fetched.data or b"").identity == identity:
            return True
    return False
