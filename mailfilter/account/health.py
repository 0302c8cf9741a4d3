"""What the passes leave behind about themselves, and whether that amounts to a healthy account."""

import os
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from logging import Logger
from pathlib import Path

from mailfilter.config import Settings
from mailfilter.domain.places import FOLLOWED, Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.folders import FolderMap
from mailfilter.store.memos import Caution, Health, LastFit, Upkeep
from mailfilter.store.state import Store, open_store
from mailfilter.text import counted

DAEMON_SILENCE_SECONDS = 900
TIMER_SILENCE_SECONDS = 2 * 3600  # for `run --once` from a timer
UNWRITABLE_NAME = "unwritable"  # an empty file can be made where not a byte can be written
RESCUES = 5  # so many rescues make sorting cautious...
OF_MOVES = 20  # ...among so many of the latest moves to Junk


def record_pass(store: Store, *, by_daemon: bool) -> Health:
    """Return what was recorded of the pass before."""
    before = store.memos.get(Health)
    store.memos.put(Health(time.time(), by_daemon))
    store.db.path.with_name(UNWRITABLE_NAME).unlink(missing_ok=True)
    return before


def record_problem(account_dir: Path, problem: str) -> None:
    """Keep the reason why a pass failed. If even that cannot be written, leave an empty file as a sign."""
    try:
        with open_store(account_dir) as store:
            store.memos.update(Health, problem=problem)
    except (MailfilterError, OSError):
        with suppress(OSError):
            (account_dir / UNWRITABLE_NAME).touch(0o600)


def record_folder_problems(
    store: Store, folder_map: FolderMap, refusals: Mapping[str, str], log: Logger
) -> None:
    """A folder that will not open is a problem only if mail is sorted into it or from it."""
    named = (Role.INBOX, Role.UNSURE, Role.BLOCK, Role.ALLOW, Role.TRAIN_SPAM, Role.TRAIN_HAM, *FOLLOWED)
    reasons = [reason for name, reason in refusals.items() if folder_map.roles[name] in named]
    problem = " ".join([*folder_map.problems, *reasons]) or None
    if problem and problem != store.memos.get(Upkeep).folder_problem:
        log.warning("%s", problem)
    store.memos.update(Upkeep, folder_problem=problem)


def find_problem(store: Store, settings: Settings, *, is_running: bool) -> str | None:
    """The most pressing thing that is wrong with the account, in words for its owner."""
    last = store.memos.get(Health)
    if not _is_writable(store.db.path):
        return f"Cannot write {store.db.path}. Free some disk space, and check its permissions."
    if last.problem:
        return last.problem
    if not is_running and (last.at is None or last.by_daemon):
        return "mailfilter is not running. Run mailfilter service install, or mailfilter run --detach"
    if last.at is None:
        return "The first pass has not finished yet."
    silence = time.time() - last.at
    longest_silence = DAEMON_SILENCE_SECONDS + settings.poll_seconds if is_running else TIMER_SILENCE_SECONDS
    if silence > longest_silence:
        return f"There has been no pass for {counted(round(silence / 60), 'minute')}. See the log."
    return lasting_problem(store)


def lasting_problem(store: Store) -> str | None:
    """A problem that stops no pass, such as a refused move or a missing folder."""
    refused = list(store.intents.refusals().values())
    if refused:
        return f"{counted(len(refused), 'message')} could not be moved. {refused[0]}"
    return store.memos.get(LastFit).problem or store.memos.get(Upkeep).folder_problem


def _is_writable(database: Path) -> bool:
    if not database.exists():
        return True
    try:
        with tempfile.TemporaryFile(dir=database.parent, buffering=0) as probe:
            probe.write(bytes(4096))
    except OSError:
        return False
    return os.access(database, os.W_OK) and not database.with_name(UNWRITABLE_NAME).exists()


def check_rescues(store: Store) -> bool:
    """Return whether sorting has just turned cautious. Each rescue sets this off once at most."""
    counted_until = store.memos.get(Caution).since
    rescue_count = 0
    for entry in store.journal.last_junked(OF_MOVES):
        is_rescue = entry.is_correction and entry.label == "ham"
        if is_rescue and (entry.learned_at or 0) > counted_until:
            rescue_count += 1
    if rescue_count < RESCUES:
        return False
    store.memos.put(Caution(since=time.time(), revision=store.lessons.revision()[0]))
    return True


def is_cautious(store: Store) -> bool:
    """Caution lasts until a fit has learned from some lesson later than the rescues."""
    return store.memos.get(LastFit).revision <= store.memos.get(Caution).revision
