"""Make the folders that we need where the server allows it, and wait ever longer after it has refused."""

import time
from collections.abc import Mapping
from logging import Logger

from mailfilter.config import Folders
from mailfilter.domain.places import Role
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.listing import Layout
from mailfilter.imap.server import Server
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import Store

FIRST_WAIT_SECONDS = 15 * 60
LONGEST_WAIT_SECONDS = 24 * 3600


def lacking(folder_map: FolderMap) -> dict[str, Role]:
    """The folders to make, parents first, each with the role that needs it."""
    needed = dict.fromkeys(folder_map.missing_parents, Role.FILING)
    for role, name in folder_map.missing.items():
        needed[name] = role
    return needed


def standing_refusals(store: Store, configured: Folders, needed: Mapping[str, Role]) -> dict[str, str] | None:
    """The server's last words on these folders, or None if it is time to ask again."""
    upkeep = store.memos.get(Upkeep)
    refusals = upkeep.refused_folders or {}
    if upkeep.refused_config != _as_stored(configured) or not needed.keys() <= refusals.keys():
        return None
    # Nothing is sorted without Junk, so the wait for it does not grow.
    wait = FIRST_WAIT_SECONDS if Role.JUNK in needed.values() else upkeep.refused_wait
    waited = time.time() - upkeep.refused_at
    return refusals if 0 <= waited < wait else None


def record_refusals(store: Store, configured: Folders, refusals: dict[str, str]) -> None:
    """Keep the server's reasons, and double the wait before the next try unless the config has changed."""
    if not refusals:
        store.memos.update(Upkeep, refused_folders=None, refused_config=None, refused_at=0, refused_wait=0)
        return
    upkeep = store.memos.get(Upkeep)
    config = _as_stored(configured)
    wait = 2 * upkeep.refused_wait if upkeep.refused_config == config else FIRST_WAIT_SECONDS
    store.memos.update(
        Upkeep,
        refused_folders=refusals,
        refused_config=config,
        refused_at=time.time(),
        refused_wait=min(wait, LONGEST_WAIT_SECONDS),
    )


def make_folder(server: Server, layout: Layout, name: str, log: Logger) -> str | None:
    """Return the server's first refusal, if it takes the folder in none of its places."""
    refusal = None
    for path in layout.paths(name):
        try:
            server.create(path)
        except RefusedError as error:
            refusal = refusal or str(error)
        else:
            log.info("created the folder %s", path)
            return None
        if any(folder.name == path for folder in layout.listing):
            break  # it is there, though it can hold no mail; a second one would confuse
    return refusal


def _as_stored(configured: Folders) -> list[str]:
    return [f"{key}: {name}" for key, name in configured.named()]
