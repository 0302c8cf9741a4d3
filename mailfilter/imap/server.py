"""What an account needs of a server, and how to fetch from one so that a bad message holds up no other."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from mailfilter.domain.places import Flags, Summary
from mailfilter.imap.errors import RefusedError, UnreachableError
from mailfilter.imap.listing import Listed

PAGE = 500  # messages in one command; Yahoo answers for 1,000 at most

Extent = Literal["flags", "header", "body"]
_FETCH_BATCH = {"flags": PAGE, "header": 250, "body": 250}
# In one call. Past these, the rest waits for another pass.
REFUSAL_LIMIT = 60
RECONNECT_LIMIT = 16


@dataclass(frozen=True, slots=True)
class Fetched:
    """What the server handed over of one message."""

    flags: Flags
    data: bytes | None
    size: int
    received: float | None  # INTERNALDATE
    saved: float | None  # SAVEDATE: when it came to this folder


@runtime_checkable
class Server(Protocol):
    """`Session` meets this over IMAP, and the tests' double in memory.

    A refused command raises RefusedError, and a lost connection UnreachableError.
    """

    host: str
    bytes_received: int
    is_read_only: bool

    @property
    def open_folder(self) -> str | None: ...
    @property
    def is_open_for_writing(self) -> bool: ...
    def can(self, capability: str) -> bool: ...
    def list_folders(self) -> list[Listed]: ...
    def create(self, name: str) -> None: ...
    def append(self, name: str, raw: bytes) -> None: ...
    def summary(self, name: str) -> Summary:
        """Cheaper than `open`."""

    def summaries(self) -> dict[str, Summary]:
        """Of as many folders as one command can tell, which may be none."""

    def summaries_of(self, names: Sequence[str]) -> dict[str, Summary]:
        """A command for each, in one round trip. Those that the server refuses are left out."""

    def open(self, name: str, uidvalidity: int = 0, *, write: bool = False) -> Summary:
        """Raises RenumberedError if a `uidvalidity` is given and no longer holds."""

    def reopen(self) -> None:
        """Open the same folder afresh, for reading."""

    def reconnect(self) -> None:
        """Log in again, and `reopen`."""

    # These work on the open folder.

    def newest_uids(self, summary: Summary, above: int, limit: int) -> list[int]: ...
    def fetch(self, uids: Sequence[int], extent: Extent, into: dict[int, Fetched]) -> None:
        """Whatever came before an error is in `into` as well. It marks nothing as read."""

    def changed_flags(self, lowest: int, highest: int, modseq: int) -> dict[int, Flags]:
        """Of the messages in that range of UIDs that have changed since a summary had `modseq`."""

    def transfer(self, verb: Literal["MOVE", "COPY"], uids: Sequence[int], target: str) -> set[int]:
        """Return the UIDs that the server says it left out, as another client had taken them."""

    def remove(self, uids: Sequence[int]) -> None:
        """Takes no other message, so without UIDPLUS it only marks them."""

    def mark_read(self, uids: Sequence[int], *, is_read: bool) -> None: ...


@dataclass(slots=True)
class Haul:
    """The result of a fetch. A UID that is neither found nor failed is gone from the folder."""

    found: dict[int, Fetched] = field(default_factory=dict)
    failed: set[int] = field(default_factory=set)


def fetch(server: Server, uids: Sequence[int], extent: Extent) -> Haul:
    """Fetch from the open folder whatever the server will hand over."""
    haul = _fetch_in_batches(server, uids, extent)
    haul.found = {uid: fetched for uid, fetched in haul.found.items() if _is_whole(fetched, extent)}
    missing = [uid for uid in uids if uid not in haul.found]
    if missing and extent != "flags":
        server.reopen()  # to tell what the server withholds from what is gone
        present = fetch(server, missing, "flags")
        haul.failed = present.found.keys() | present.failed
    return haul


def _fetch_in_batches(server: Server, uids: Sequence[int], extent: Extent) -> Haul:
    """A batch that fails is split and tried again, until the message at fault stands alone."""
    haul = Haul()
    size = _FETCH_BATCH[extent]
    batches = deque(uids[start : start + size] for start in range(0, len(uids), size))
    refusals = 0
    reconnects = 0
    while batches:
        batch = batches.popleft()
        try:
            server.fetch(batch, extent, haul.found)
        except (RefusedError, UnreachableError) as error:
            refusals += 1
            if isinstance(error, UnreachableError):  # Dovecot hangs up on a message that it cannot read
                server.reconnect()
                reconnects += 1
            missing = [uid for uid in batch if not _is_whole(haul.found.get(uid), extent)]
            is_single = len(batch) == 1
            is_first_hang_up = refusals == 1 and reconnects == 1
            if is_single and missing and is_first_hang_up:
                batches.appendleft(missing)  # one lost connection proves nothing against it
            elif is_single or refusals > REFUSAL_LIMIT or reconnects > RECONNECT_LIMIT:
                haul.failed.update(missing)
            else:
                parts = _split_at_suspect(missing, was_answered_in_part=len(missing) < len(batch))
                batches.extendleft(reversed(parts))
    return haul


def _split_at_suspect(missing: list[int], *, was_answered_in_part: bool) -> list[list[int]]:
    """A server that answered in part stopped at the culprit. Otherwise it may be in either half."""
    cut = 1 if was_answered_in_part else len(missing) // 2
    return [part for part in (missing[:cut], missing[cut:]) if part]


def _is_whole(fetched: Fetched | None, extent: Extent) -> bool:
    return fetched is not None and (extent == "flags" or fetched.data is not None)
