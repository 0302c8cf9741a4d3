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
    """A context manager. `port` speaks TLS, `starttls_port` STARTTLS, and `ca_file` vouches for both."""

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="mailfilter-pymap-")
        authority = trustme.CA()
        self.ca_file = Path(self._scratch.name, "ca.pem")
        authority.cert_pem.write_to_path(self.ca_file)
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(HOST, "localhost").configure_cert(tls)

        self._users: dict[str, UserMetadata] = {}
        self._listeners: list[asyncio.Server] = []
        self._clients: set[asyncio.StreamWriter] = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pymap", daemon=True)
        self._thread.start()
        self.port = self._call(self._listen(tls, starttls=False))
        self.starttls_port = self._call(self._listen(tls, starttls=True))
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._scratch.cleanup()

    def add_user(self, user: str, password: str) -> None:
        """Make an account that holds an empty inbox and no other folder."""
        self._users[user] = UserMetadata(self._config, user, password=password)

    def _call(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _listen(self, tls: ssl.SSLContext, *, starttls: bool) -> int:
        config = LocalConfig(
            Namespace(proxy_protocol=None),
            host=HOST,
            port=0,
            ssl_context=tls,
            tls_enabled=starttls,
            hash_context=Cleartext(),
            demo_data=False,
            demo_user="",
            demo_password="",
        )
        if self._listeners:
            config.set_cache = self._config.set_cache  # both ports serve the same mail
        self._config: Config = config
        login = Login(config)
        login.users_dict = self._users
        serve = partial(self._serve, IMAPServer(login, config))
        listener = await asyncio.start_server(serve, HOST, 0, ssl=None if starttls else tls)
        self._listeners.append(listener)
        return int(listener.sockets[0].getsockname()[1])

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
