"""What an account needs of a server. `Session` meets it over IMAP, and the tests' double in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from mailfilter.domain.places import Flags, Summary
from mailfilter.imap.folders import Listed

PAGE = 500  # messages in one command; Yahoo answers for 1,000 at most

Extent = Literal["flags", "header", "body"]


@dataclass(frozen=True, slots=True)
class Fetched:
    flags: Flags
    data: bytes | None
    size: int
    received: float | None  # INTERNALDATE
    saved: float | None  # SAVEDATE: when it came to this folder


@runtime_checkable
class Server(Protocol):
    """A refused command raises RefusedError, and a lost connection UnreachableError."""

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
