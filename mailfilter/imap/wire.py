"""IMAP on the wire, where imapclient falls short: the socket's buffer, IDLE and sets of UIDs.

With imaplib's own buffer, a line that came just before IDLE lies unseen until IDLE ends.
"""

import imaplib
import logging
import re
import socket
import ssl
from collections.abc import Callable, Collection, Iterable, Sequence

from imapclient import IMAPClient

from mailfilter.imap.errors import translated

CONNECT_SECONDS = 20
SILENCE_SECONDS = 60  # a server that says nothing for this long in the middle of a command is gone
LINE_LIMIT = 4 * 1024 * 1024
LITERAL_LIMIT = 128 * 1024 * 1024  # only a server that ignores the size we ask for comes near
TICK_SECONDS = 0.5  # how often a wait looks whether it is over
ANSWER_SECONDS = 15  # starting and ending IDLE cost a server nothing, so silence means a dead connection

_NEWS = re.compile(rb"\* (\d+ (EXISTS|EXPUNGE|FETCH)|VANISHED|BYE)\b", re.I)
_COPYUID = re.compile(rb"\d+ (\d+(?:[:,]\d+)*) \S+")  # UIDVALIDITY, the old UIDs and the new ones

# At DEBUG it prints whole messages.
logging.getLogger("imapclient").setLevel(logging.WARNING)


OnTraffic = Callable[[int], None]  # hears the size of whatever arrives
OnProgress = Callable[[], object]


class Wire(imaplib.IMAP4):
    """imaplib's connection, with a buffer of our own and limits on what a server may send."""

    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None, on_traffic: OnTraffic) -> None:
        self._tls = tls
        self._on_traffic = on_traffic
        self._unread = bytearray()
        self._read_from: socket.socket | None = None
        super().__init__(host, port, CONNECT_SECONDS)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        plain = socket.create_connection((self.host, self.port), timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(plain, server_hostname=self.host) if self._tls else plain

    def _receive(self) -> None:
        data = self.sock.recv(65536)
        if not data:
            raise self.abort("the server closed it")
        self._unread += data
        self._on_traffic(len(data))

    def _take(self, size: int) -> bytes:
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def read(self, size: int) -> bytes:
        if size > LITERAL_LIMIT:
            raise self.abort("the server sent far more than was asked for")
        while len(self._unread) < size:
            self._receive()
        return self._take(size)

    def readline(self) -> bytes:
        if self._read_from is not self.sock:  # STARTTLS: what came in the clear must not pass for encrypted
            self._read_from = self.sock
            self._unread.clear()
        end = self._unread.find(b"\n")
        while end < 0:
            searched = len(self._unread)
            if searched > LINE_LIMIT:
                raise self.abort("the server sent an endless line")
            self._receive()
            end = self._unread.find(b"\n", searched)
        return self._take(end + 1)

    def has_news(self, seconds: float) -> bool:
        """Wait until the server says something, without consuming it."""
        if self._unread:
            return True
        self.sock.settimeout(seconds)
        try:
            self._receive()
        except TimeoutError:
            return False
        finally:
            self.sock.settimeout(SILENCE_SECONDS)
        return True


class Client(IMAPClient):  # type: ignore[misc]
    """imapclient, over a Wire that is already connected."""

    def __init__(self, link: Wire, *, is_tls: bool) -> None:
        self.link = link
        super().__init__(link.host, link.port, ssl=is_tls, timeout=SILENCE_SECONDS)
        link.debug = 0  # or it formats every message for a log line that is then dropped
        link._log = lambda line: None  # type: ignore[attr-defined]  # its last ten lines, passwords included

    def _create_IMAP4(self) -> Wire:  # noqa: N802
        return self.link


def uid_set(uids: Iterable[int]) -> str:
    """As IMAP writes a set of UIDs, such as 1:3,7."""
    runs: list[range] = []
    for uid in sorted(uids):
        if runs and runs[-1].stop == uid:
            runs[-1] = range(runs[-1].start, uid + 1)
        else:
            runs.append(range(uid, uid + 1))
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}:{run[-1]}" for run in runs)


def left_out(uids: Collection[int], copyuid_codes: Sequence[object]) -> set[int]:
    """Those that COPYUID (RFC 4315) does not name. Its new UIDs are ignored: Yahoo pairs them wrongly."""
    named: set[int] = set()
    for code in copyuid_codes:
        match = _COPYUID.fullmatch(code) if isinstance(code, bytes) else None
        if not match:
            return set()
        for run in match[1].split(b","):
            ends = [int(end) for end in run.split(b":")]
            low = min(ends)
            high = max(ends)
            if low not in uids or high not in uids:
                return set()
            named.update(uid for uid in uids if low <= uid <= high)
    return set(uids) - named if named else set()


def idle(link: Wire, is_over: Callable[[], bool]) -> None:
    """Return at the first news, when the server ends IDLE, or once `is_over`.

    imapclient's own raises at a line ahead of the "+", and spins once the connection is closed.
    """
    with translated(link.host, "wait for mail"):
        link.sock.settimeout(ANSWER_SECONDS)
        tag = link._command("IDLE")
        has_news = _await_continuation(link, tag)
        while _is_running(link, tag) and not has_news and not is_over():
            if link.has_news(TICK_SECONDS):
                has_news = bool(_NEWS.match(link._get_response() or b""))
        link._check_bye()
        if _is_running(link, tag):
            link.sock.settimeout(ANSWER_SECONDS)
            link.send(b"DONE\r\n")
        status, reply = link._command_complete("IDLE", tag)
        link.sock.settimeout(SILENCE_SECONDS)
        if status != "OK":
            raise imaplib.IMAP4.error(reply[-1].decode(errors="replace"))


def _await_continuation(link: Wire, tag: bytes) -> bool:
    """Read up to the "+" with which the server begins IDLE. Return whether news came ahead of it."""
    has_news = False
    while _is_running(link, tag):
        line = link._get_response()
        if line is None:  # how imaplib reports the "+"
            break
        if _NEWS.match(line):
            has_news = True
    return has_news


def _is_running(link: Wire, tag: bytes) -> bool:
    return link.tagged_commands[tag] is None
