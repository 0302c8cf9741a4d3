"""Look a domain up in the public lists, which are compiled once on each machine and then mapped."""

import mmap
import threading
from bisect import bisect_left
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
    TABLE_NAME,
    compile_table,
)
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.paths import xdg_folder

_FIRST_CELL = 4 * (2 + (1 << BUCKET_BITS))
_COMPILE_SECONDS = 300


class Register:
    def __init__(self, content: bytes | mmap.mmap) -> None:
        self.content, view = content, memoryview(content)
        if len(view) <= _FIRST_CELL or view[:4].cast("I")[0] != crc32(view[4:]):
            raise ValueError("damaged")
        self._starts, self._cells = view[4:_FIRST_CELL].cast("I"), view[_FIRST_CELL:].cast("H")

    def listing(self, name: str) -> int | None:
        code = crc32(name.encode()) >> SPARE_BITS
        bucket, mark = code >> MARK_BITS, code & (1 << MARK_BITS) - 1
        end = self._starts[bucket + 1]
        at = bisect_left(self._cells, mark << LISTING_BITS, self._starts[bucket], end)
        if at < end and self._cells[at] >> LISTING_BITS == mark:
            return self._cells[at] & (1 << LISTING_BITS) - 1
        return None


_opening = threading.Lock()
_opened: list[Register] = []


def the_register() -> Register:
    """The first call on a machine takes a few seconds. If it fails, the next call tries again."""
    with _opening:
        if not _opened:
            _opened.append(open_register(list(_cache_folders())))
        return _opened[0]


def release_pages() -> None:
    """An idle process need not hold the table. The next lookup maps what it needs again."""
    for register in _opened:
        if isinstance(register.content, mmap.mmap):
            register.content.madvise(mmap.MADV_DONTNEED)


def open_register(folders: list[Path]) -> Register:
    """Where no folder can be written, it stays in memory. Two that compile at once write the same file."""
    for folder in folders:
        with suppress(OSError, ValueError), (folder / TABLE_NAME).open("rb") as stored:
            return Register(mmap.mmap(stored.fileno(), 0, access=mmap.ACCESS_READ))
    content = _compile_apart()
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / TABLE_NAME) as file:
                file.write(content)
            (folder / TABLE_NAME).chmod(0o644)  # it is public, and one installation may serve many users
            break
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
