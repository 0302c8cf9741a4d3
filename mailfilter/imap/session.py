"""A logged-in connection that meets `Server`. None of its commands can destroy another client's mail."""

import imaplib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from imapclient.imap_utf7 import decode as decode_folder_name
from imapclient.response_parser import parse_fetch_response, parse_response

from mailfilter.domain.places import Flags, Summary
from mailfilter.imap.errors import ImapError, RefusedError, RenumberedError, UnreachableError, translated
from mailfilter.imap.listing import Listed
from mailfilter.imap.replies import fetched_from, summaries_from, summary_from
from mailfilter.imap.server import PAGE, Extent, Fetched
from mailfilter.imap.wire import Client, OnProgress, OnTraffic, Wire, left_out, uid_set
from mailfilter.mail.limits import READ_LIMIT
from mailfilter.text import printable

LOGOUT_SECONDS = 1
FIRST_PAGE_WITHOUT_UIDNEXT = 10  # messages; such a server does not tell how many are new, and few usually are

_PART_OF_REV2 = ("MOVE", "UIDPLUS", "IDLE", "NAMESPACE", "LIST-STATUS")


class _Namespace(NamedTuple):
    """A branch of the server's folders (RFC 2342)."""

    prefix: str
    separator: str
    is_own: bool  # neither shared nor another user's

    def holds(self, folder: str) -> bool:
        return (folder + self.separator).startswith(self.prefix)


class Session:
    """`Server` states what each method promises."""

    def __init__(self, host: str, log_in: Callable[[OnTraffic], Client], on_progress: OnProgress) -> None:
        self.host = host
        self.bytes_received = 0
        self.is_read_only = False  # EXAMINE is no guard: Dovecot carries out a MOVE under it
        self._log_in = log_in
        self._on_progress = on_progress
        self._client = log_in(self._count)
        self._selected: tuple[str, int] = ("INBOX", 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with suppress(imaplib.IMAP4.error, OSError):
            if kind is None:
                self.link.sock.settimeout(LOGOUT_SECONDS)
                self._client.logout()
        self._hang_up()

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._client.shutdown()

    def _count(self, size: int) -> None:
        self.bytes_received += size
        self._on_progress()

    @property
    def link(self) -> Wire:
        return self._client.link

    @property
    def open_folder(self) -> str | None:
        return self._selected[0] if self.link.state == "SELECTED" else None

    @property
    def is_open_for_writing(self) -> bool:
        return self.open_folder is not None and not self.link.is_readonly

    def reconnect(self) -> None:
        self._hang_up()
        self._client = self._log_in(self._count)
        self.reopen()

    def reopen(self) -> None:
        self.open(*self._selected)

    def can(self, capability: str) -> bool:
        with self._doing("list its capabilities"):
            is_implied = capability in _PART_OF_REV2 and self._client.has_capability("IMAP4REV2")
            return bool(is_implied or self._client.has_capability(capability))

    def capabilities(self) -> list[str]:
        with self._doing("list its capabilities"):
            return [name.decode(errors="replace") for name in self._client.capabilities()]

    def _doing(self, action: str) -> AbstractContextManager[None]:
        """The frame of every command. `action` completes "refused to ..." in an error."""
        return translated(self.host, printable(action))

    def _changing(self, action: str) -> AbstractContextManager[None]:
        """As `_doing`, for a command that changes the mailbox."""
        if self.is_read_only:
            raise ImapError(f"A run that changes nothing tried to {action}.")
        return self._doing(action)

    def list_folders(self) -> list[Listed]:
        with self._doing("list the folders"):
            self.link.untagged_responses.pop("LIST", None)
            listing = self._client.list_folders()
        if not listing:
            raise RefusedError(f"{self.host} listed no folders, not even the inbox.")
        return [
            Listed(
                "INBOX" if name.upper() == "INBOX" else name,
                (delimiter or b"").decode(errors="replace"),
                frozenset(bytes(flag).decode(errors="replace").lower() for flag in flags),
                is_gmail=self.can("X-GM-EXT-1"),
                is_foreign=self._is_foreign(name),
                own_prefix=self._own_prefix(),
            )
            for flags, delimiter, name in listing
        ]

    def _own_prefix(self) -> str:
        for namespace in self._namespaces:
            if namespace.is_own:
                return namespace.prefix
        return ""

    def _is_foreign(self, name: str) -> bool:
        """The longest prefix decides: on Cyrus the shared namespace has an empty one."""
        matches = [namespace for namespace in self._namespaces if namespace.holds(name)]
        if name.upper() == "INBOX" or not matches:
            return False
        closest = max(matches, key=lambda namespace: (len(namespace.prefix), namespace.is_own))
        return not closest.is_own

    @cached_property
    def _namespaces(self) -> list[_Namespace]:
        namespaces = []
        with suppress(RefusedError), self._doing("list its namespaces"):
            if not self.can("NAMESPACE"):
                return []
            status, reply = self.link.namespace()
            _check(status, reply)
            # There are three groups: the owner's, other users' and shared ones.
            for position, group in enumerate(parse_response(reply)):
                for raw_prefix, raw_separator, *_ in group or ():
                    prefix = decode_folder_name(raw_prefix)
                    separator = (raw_separator or b"").decode()
                    namespaces.append(_Namespace(prefix, separator, is_own=position == 0))
        return namespaces

    def create(self, name: str) -> None:
        with self._changing(f"create the folder {name}"):
            self._client.create_folder(name)
        with suppress(RefusedError), self._changing(f"subscribe to {name}"):
            self._client.subscribe_folder(name)  # many clients show no other folders

    def summary(self, name: str) -> Summary:
        if name == self.open_folder:  # STATUS may be stale for it
            return self.open(name)
        with self._doing(f"report on {name}"):
            self.link.untagged_responses.pop("STATUS", None)
            return summary_from(self._client.folder_status(name, self._status_items()))

    def summaries(self) -> dict[str, Summary]:
        if not self.can("LIST-STATUS"):  # RFC 5819
            return {}
        reported = {}
        with suppress(RefusedError), self._doing("report on the folders"):
            items = " ".join(self._status_items())
            self.link.untagged_responses.pop("STATUS", None)
            self._command("LIST", '""', '"*"', "RETURN", f"(STATUS ({items}))")
            self.link.untagged_responses.pop("LIST", None)
            reported = self._reported()
        # Without UIDNEXT, one message in and one out would look like no change.
        return {name: summary for name, summary in reported.items() if summary.uidnext}

    def summaries_of(self, names: Sequence[str]) -> dict[str, Summary]:
        """All are asked for before any answer is read (RFC 3501, 5.5), which takes one round trip."""
        link = self.link
        wanted = f"({' '.join(self._status_items())})"
        with self._doing("report on the folders"):
            link.untagged_responses.pop("STATUS", None)
            tags = [link._command("STATUS", self._client._normalise_folder(name), wanted) for name in names]
        for tag in tags:
            with suppress(RefusedError), self._doing("report on the folders"):
                status, reply = link._command_complete("STATUS", tag)
                _check(status, reply)
        with suppress(RefusedError), self._doing("report on the folders"):
            return self._reported()
        return {}

    def _reported(self) -> dict[str, Summary]:
        """What the answers to STATUS say. It may be stale for the open folder, so that is left out."""
        summaries = summaries_from(self.link.untagged_responses.pop("STATUS", []))
        return {name: summary for name, summary in summaries.items() if name != self.open_folder}

    def _status_items(self) -> list[str]:
        items = ["UIDVALIDITY", "UIDNEXT", "MESSAGES"]
        if self.can("CONDSTORE"):
            items.append("HIGHESTMODSEQ")
        return items

    def open(self, name: str, uidvalidity: int = 0, *, write: bool = False) -> Summary:
        """Always afresh: a folder that stays open can miss deliveries, or look empty once deleted."""
        frame = self._changing if write else self._doing
        with frame(f"open {name}"):
            items = self._select(name, write=write)
        if not self.can("CONDSTORE"):  # Yahoo sends the number all the same, and no other command knows it
            items.pop(b"HIGHESTMODSEQ", None)
        items[b"MESSAGES"] = items.get(b"EXISTS")  # as STATUS calls it
        summary = summary_from(items)
        self._selected = (name, summary.uidvalidity)
        if uidvalidity not in (0, summary.uidvalidity):
            raise RenumberedError(f"{self.host} renumbered {printable(name)} in the middle of a pass.")
        return summary

    def _select(self, name: str, *, write: bool) -> dict[bytes, Any]:
        """Send SELECT or EXAMINE, and keep imaplib's record of the connection in step."""
        link = self.link
        arguments = [self._client._normalise_folder(name)]
        if self.can("CONDSTORE"):
            arguments.append("(CONDSTORE)")
        link.untagged_responses = {}
        link.is_readonly = not write
        link.state = "AUTH"  # a SELECT that fails leaves no folder open
        self._command("SELECT" if write else "EXAMINE", *arguments)
        link.state = "SELECTED"
        if write and link.untagged_responses.pop("READ-ONLY", False):
            raise link.readonly("it is read-only")
        return dict(self._client._process_select_response(link.untagged_responses))

    def keeps_keywords(self, name: str) -> bool | None:
        """None if asking would change the folder: only SELECT tells, and it clears \\Recent."""
        self.open(name)
        if self.link.untagged_responses.get("RECENT", [b"0"])[-1] != b"0":
            return None
        self.open(name, write=True)
        permanent = self.link.untagged_responses.get("PERMANENTFLAGS")
        self.open(name)
        if not permanent:  # then all flags are permanent (RFC 3501, 6.3.1)
            return True
        flags = b" ".join(line for line in permanent if isinstance(line, bytes)).lower()
        return b"\\*" in flags or b"junk" in flags

    def newest_uids(self, summary: Summary, above: int, limit: int) -> list[int]:
        """Page down by position, so that the cost follows the answer and not the folder."""
        if summary.uidnext:
            most = min(limit, summary.uidnext - 1 - above)
            page = PAGE
        else:
            most = limit
            page = FIRST_PAGE_WITHOUT_UIDNEXT
        newest: set[int] = set()
        top = summary.count
        while top > 0 and len(newest) < most:
            wanted = min(page, most - len(newest))
            bottom = max(1, top + 1 - wanted)
            uids = self._uids_at_positions(bottom, top)
            newest.update(uid for uid in uids if uid > above)
            if any(uid <= above for uid in uids):
                break
            top = bottom - 1
            page = PAGE
        return sorted(newest)

    def _uids_at_positions(self, bottom: int, top: int) -> list[int]:
        with self._doing("list the messages"):
            self.link.untagged_responses.pop("FETCH", None)
            self._command("FETCH", f"{bottom}:{top}", "(UID)")
            return [uid for uid, items in self._answers().items() if bottom <= items[b"SEQ"] <= top]

    def fetch(self, uids: Sequence[int], extent: Extent, into: dict[int, Fetched]) -> None:
        details = "INTERNALDATE RFC822.SIZE SAVEDATE" if self.can("SAVEDATE") else "INTERNALDATE RFC822.SIZE"
        items = {
            "flags": "(UID FLAGS)",
            "header": f"(UID FLAGS {details} BODY.PEEK[HEADER]<0.{READ_LIMIT}>)",
            "body": f"(UID FLAGS BODY.PEEK[]<0.{READ_LIMIT}>)",
        }[extent]
        with self._doing("hand over mail"):
            self.link.untagged_responses.pop("FETCH", None)
            try:
                self._command("UID", "FETCH", uid_set(uids), items)
            finally:
                wanted = set(uids)
                for uid, answer in self._answers().items():
                    if uid in wanted:
                        into[uid] = fetched_from(answer)

    def changed_flags(self, lowest: int, highest: int, modseq: int) -> dict[int, Flags]:
        with self._doing("list the changed flags"):
            self.link.untagged_responses.pop("FETCH", None)
            self._command("UID", "FETCH", f"{lowest}:{highest}", "(UID FLAGS)", f"(CHANGEDSINCE {modseq})")
            return {
                uid: fetched_from(items).flags for uid, items in self._answers().items() if b"FLAGS" in items
            }

    def _answers(self) -> dict[int, dict[bytes, Any]]:
        """By UID. imapclient's own fetch files other clients' flag changes under the wrong message."""
        lines: list[Any] = self.link.untagged_responses.pop("FETCH", [])
        while lines and isinstance(lines[-1], tuple):  # cut off in the middle of an answer
            lines.pop()
        answers = parse_fetch_response(lines, normalise_times=False, uid_is_key=False)
        return {items[b"UID"]: items for items in answers.values() if b"UID" in items}

    def transfer(self, verb: Literal["MOVE", "COPY"], uids: Sequence[int], target: str) -> set[int]:
        with self._changing(f"{verb.lower()} mail to {target}"):
            self.link.untagged_responses.pop("COPYUID", None)
            self._uid_command(verb, uids, self._client._normalise_folder(target))
            return left_out(uids, self.link.untagged_responses.pop("COPYUID", []))

    def remove(self, uids: Sequence[int]) -> None:
        """Without UIDPLUS they are only marked: a plain EXPUNGE would also take other clients' mail."""
        with self._changing("remove the originals of copied mail"):
            self._uid_command("STORE", uids, "+FLAGS.SILENT", r"(\Deleted)")
            if self.can("UIDPLUS"):
                self._uid_command("EXPUNGE", uids)

    def mark_read(self, uids: Sequence[int], *, is_read: bool) -> None:
        action = "mark mail as read" if is_read else "mark mail as unread"
        change = "+FLAGS.SILENT" if is_read else "-FLAGS.SILENT"
        with self._changing(action):
            self._uid_command("STORE", uids, change, r"(\Seen)")

    def append(self, name: str, raw: bytes) -> None:
        with self._changing(f"add a message to {name}"):
            self._client.append(name, raw)

    def _uid_command(self, verb: str, uids: Sequence[int], *arguments: str) -> None:
        if self.link.state != "SELECTED":
            raise UnreachableError(f"{self.host} has no folder open.")
        self._command("UID", verb, uid_set(uids), *arguments)

    def _command(self, verb: str, *arguments: str) -> None:
        """Send it and wait for its end. What the server tells on the way is in `link.untagged_responses`."""
        status, reply = self.link._simple_command(verb, *arguments)
        _check(status, reply)


def _check(status: str, reply: Sequence[Any]) -> None:
    if status != "OK":
        raise imaplib.IMAP4.error(reply[-1].decode(errors="replace"))
