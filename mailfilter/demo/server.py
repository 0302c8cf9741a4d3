"""pymap, a real IMAP server, on loopback and in memory, with a certificate made for the occasion."""

import asyncio
import ssl
import tempfile
import threading
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import trustme
from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Login
from pymap.imap import IMAPServer
from pymap.user import UserMetadata
from pysasl.hashing import Cleartext

HOST = "127.0.0.1"
Result = TypeVar("Result")


class LocalConfig(Config):
    @property
    def greeting(self) -> bytes:
        return b"pymap ready"  # pymap's own asks DNS for this machine's name, which can take seconds


class Pymap:
    """A context manager. `port` speaks TLS, and `ca_file` vouches for it."""

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="mailfilter-pymap-")
        authority = trustme.CA()
        self.ca_file = Path(self._scratch.name, "ca.pem")
        authority.cert_pem.write_to_path(self.ca_file)
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(HOST, "localhost").configure_cert(self.tls)
        self._listeners: list[asyncio.Server] = []
        self._clients: set[asyncio.StreamWriter] = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pymap", daemon=True)
        self._thread.start()
        self.login = Login(self.configure(starttls=False))
        self.port = self.listen(self.login, self.tls)
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._scratch.cleanup()

    def add_user(self, user: str, password: str) -> None:
        """Make an account that holds an empty inbox and no other folder."""
        self.login.users_dict[user] = UserMetadata(self.login.config, user, password=password)

    def _call(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        """Run it in the server's thread, and wait for its result."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def configure(self, *, starttls: bool) -> Config:
        no_demo: dict[str, Any] = {"demo_data": False, "demo_user": "", "demo_password": ""}
        server: dict[str, Any] = {"host": HOST, "port": 0, "ssl_context": self.tls, "tls_enabled": starttls}
        return LocalConfig(Namespace(proxy_protocol=None), hash_context=Cleartext(), **server, **no_demo)

    def listen(self, login: Login, tls: ssl.SSLContext | None) -> int:
        """Serve on a free port, and return that."""
        serve = partial(self._serve, IMAPServer(login, login.config))
        listener = self._call(asyncio.start_server(serve, HOST, port=0, ssl=tls))
        self._listeners.append(listener)
        _, port = listener.sockets[0].getsockname()
        return int(port)

    async def _serve(
        self, server: IMAPServer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._clients.add(writer)
        with suppress(OSError, EOFError, asyncio.CancelledError):
            await server(reader, writer, SocketInfoLocal(writer))
        self._clients.discard(writer)

    async def _close(self) -> None:
        for listener in self._listeners:
            listener.close()
        for writer in self._clients:
            writer.transport.abort()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
