"""imapclient over a socket that we buffer ourselves.

With imaplib's own buffer, a line that came just before IDLE lies unseen until IDLE ends.
"""

import imaplib
import logging
import socket
import ssl
from collections.abc import Callable

from imapclient import IMAPClient

CONNECT_SECONDS = 20
SILENCE_SECONDS = 60  # a server that says nothing for this long in the middle of a command is gone
LINE_LIMIT = 4 * 1024 * 1024
LITERAL_LIMIT = 128 * 1024 * 1024  # only a server that ignores the size we ask for comes near

# At DEBUG it prints whole messages.
logging.getLogger("imapclient").setLevel(logging.WARNING)


class Wire(imaplib.IMAP4):
    def __init__(
        self, host: str, port: int, tls: ssl.SSLContext | None, on_traffic: Callable[[int], None]
    ) -> None:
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
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > LINE_LIMIT:
                raise self.abort("the server sent an endless line")
            self._receive()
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
    def __init__(self, link: Wire, *, is_tls: bool) -> None:
        self._link = link
        super().__init__(link.host, link.port, ssl=is_tls, timeout=SILENCE_SECONDS)
        link.debug = 0  # or it formats every message for a log line that is then dropped
        link._log = lambda line: None  # type: ignore[attr-defined]  # its last ten lines, passwords included

    def _create_IMAP4(self) -> Wire:  # noqa: N802
        return self._link
