"""Look a domain up in the public lists, which are compiled once on each machine."""

import os
import struct
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from mailfilter.children import Child, ChildError
from mailfilter.clues.world.compiler import (
    BUCKET_BITS,
    LISTING_BITS,
    MARK_BITS,
    SPARE_BITS,
    compile_table,
    table_name,
)
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.paths import xdg_folder

_FIRST_CELL = 4 * (2 + (1 << BUCKET_BITS))
_COMPILE_SECONDS = 300


class Register:
    """A file is read piece by piece. Mapped, it would kill the process if something cut it short."""

    def __init__(self, table: bytes | Path) -> None:
        self._table = table if isinstance(table, bytes) else os.open(table, os.O_RDONLY)
        if isinstance(self._table, int):
            weakref.finalize(self, os.close, self._table)
        size = len(self._table) if isinstance(self._table, bytes) else os.fstat(self._table).st_size
        if size <= _FIRST_CELL or struct.unpack("I", self._read(0, 4))[0] != crc32(self._read(4, size)):
            raise ValueError("damaged")

    def listing(self, name: str) -> int | None:
        code = crc32(name.encode()) >> SPARE_BITS
        bucket, mark = code >> MARK_BITS, code & (1 << MARK_BITS) - 1
        start, end = struct.unpack("II", self._read(4 + 4 * bucket, 12 + 4 * bucket))
        for cell in memoryview(self._read(_FIRST_CELL + 2 * start, _FIRST_CELL + 2 * end)).cast("H"):
            if cell >> LISTING_BITS == mark:
                return cell & (1 << LISTING_BITS) - 1
        return None

    def _read(self, start: int, end: int) -> bytes:
        if isinstance(self._table, bytes):
            return self._table[start:end]
        if end < start or len(piece := os.pread(self._table, end - start, start)) < end - start:
            raise ValueError("damaged")
        return piece


_opening = threading.Lock()
_opened: list[Register] = []


def the_register() -> Register:
    """The first call on a machine takes a few seconds. If it fails, the next call tries again."""
    with _opening:
        if not _opened:
            _opened.append(open_register(list(_cache_folders())))
        return _opened[0]


def listing_of(name: str) -> int | None:
    try:
        return the_register().listing(name)
    except (OSError, ValueError):  # the file was damaged after it was opened
        with _opening:
            _opened.clear()
        return the_register().listing(name)


def open_register(folders: list[Path]) -> Register:
    """Where no folder can be written, it stays in memory. Two that compile at once write the same file."""
    name = table_name()
    paths = [folder / name for folder in folders]
    for path in paths:
        with suppress(OSError, ValueError):
            return Register(path)
    content = _compile_apart()
    for path in paths:
        with suppress(OSError, ValueError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(content)
            path.chmod(0o644)  # it is public, and one installation may serve many users
            return Register(path)
    return Register(content)


def _cache_folders() -> Iterator[Path]:
    yield Path(__file__).with_name("__pycache__")
    with suppress(RuntimeError):  # a user without a home
        yield xdg_folder("XDG_CACHE_HOME", ".cache") / "mailfilter"


def _compile_apart() -> bytes:
    """In a process of its own, since Python would keep much of the memory."""
    try:
        with Child() as child:
            child.begin(compile_table)
            return bytes(child.finish(_COMPILE_SECONDS))
    except ChildError as error:
        raise MailfilterError(f"Cannot compile the lists of known domains. {error}") from None
