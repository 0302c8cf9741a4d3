"""Run the owner's `alert_command` when an account's health changes, and only then."""

import re
import subprocess
import threading
import time
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from mailfilter.children import program
from mailfilter.config import Account, Settings
from mailfilter.errors import CredentialError
from mailfilter.files import xdg_folder
from mailfilter.imap.errors import CertificateError, LoginRefusedError
from mailfilter.logs import account_log, describe
from mailfilter.store.database import StateError
from mailfilter.text import printable

PATIENCE_SECONDS = 30 * 60  # for a failure that may pass by itself
COMMAND_SECONDS = 20

# Of an attempt to sort: the error that ended it, a problem that it got past, or None if all is well.
Outcome = Exception | str | None


class Condition(IntEnum):
    WELL = 0
    HINDERED = 1
    STOPPED = 2


class AlertState(NamedTuple):
    told: Condition = Condition.WELL  # what the owner last heard
    failing_since: int = 0


def needs_the_owner(error: Exception) -> bool:
    """Whether waiting and trying again will not mend it."""
    is_lasting = isinstance(error, CredentialError) and not error.temporary
    return is_lasting or isinstance(error, LoginRefusedError | CertificateError)


def next_alert_state(state: AlertState, outcome: Outcome, now: int) -> AlertState:
    """An alert is due whenever `told` changes."""
    if not isinstance(outcome, Exception):
        return AlertState(Condition.HINDERED if outcome else Condition.WELL)
    since = min(state.failing_since or now, now)
    is_urgent = needs_the_owner(outcome) or isinstance(outcome, StateError | OSError)
    if is_urgent or now - since >= PATIENCE_SECONDS:
        return AlertState(Condition.STOPPED, since)
    return AlertState(state.told, since)


def alert_text(name: str, outcome: Outcome) -> str:
    if isinstance(outcome, Exception):
        lines = [f"mailfilter has stopped sorting {name}.", describe(outcome)]
    elif outcome:
        lines = [f"mailfilter is sorting {name}, but has a problem.", outcome]
    else:
        lines = [f"mailfilter has recovered: {name} is sorted again.", "There is nothing for you to do."]
    return "".join(f"{printable(line)}\n" for line in lines)


class Alerts:
    """One account's alerts. Their state is kept in the name of an empty file, which a full disk allows."""

    def __init__(self, settings: Settings, account: Account) -> None:
        self._command = settings.alert_command
        self._name = account.name
        self._log = account_log(account.name)
        account_dir = settings.account_dir(account)
        # For a state folder that cannot be written at all.
        spare_dir = xdg_folder("XDG_CACHE_HOME", ".cache") / "mailfilter" / account_dir.name
        self._folders = [account_dir, spare_dir]
        self._state = max(self._marks().values(), default=AlertState())
        self._sending: threading.Thread | None = None

    def report(self, outcome: Outcome, *, wait: bool = False) -> None:
        """Call after every attempt. It never fails, and unless told to `wait` it returns at once."""
        before = self._state
        self._state = next_alert_state(before, outcome, int(time.time()))
        if not self._command or self._state == before:
            return
        self._remember()
        if self._state.told != before.told:
            text = alert_text(self._name, outcome)
            self._sending = threading.Thread(target=self._send, args=(self._command, text), daemon=True)
            self._sending.start()
            if wait:
                self.finish()

    def finish(self) -> None:
        """Wait for the command, which would not outlive this process."""
        if self._sending:
            self._sending.join()

    def _marks(self) -> dict[Path, AlertState]:
        """The files that hold a state, each with the state that its name spells."""
        marks = {}
        for folder in self._folders:
            with suppress(OSError):
                for path in folder.iterdir():
                    if match := re.fullmatch(r"alert-([012])-(\d+)", path.name):
                        marks[path] = AlertState(Condition(int(match[1])), int(match[2]))
        return marks

    def _remember(self) -> None:
        for path in self._marks():
            with suppress(OSError):
                path.unlink()
        if self._state == AlertState():  # all is well, which needs no file
            return
        for folder in self._folders:
            with suppress(OSError):
                folder.mkdir(0o700, parents=True, exist_ok=True)
                (folder / f"alert-{self._state.told:d}-{self._state.failing_since}").touch(0o600)
                return

    def _send(self, command: str, text: str) -> None:
        try:
            # Its output could hold a push service's token, so none of it reaches our log.
            with program(command, stdin=subprocess.PIPE) as process:
                process.communicate(text.encode(), COMMAND_SECONDS)
            status = process.returncode
            if status:
                self._log.warning("The alert_command failed with status %d. Try it in a shell.", status)
        except subprocess.TimeoutExpired:
            self._log.warning("The alert_command was ended after %g s.", COMMAND_SECONDS)
        except OSError as error:
            self._log.warning("The alert_command could not be started: %s.", error.strerror)
