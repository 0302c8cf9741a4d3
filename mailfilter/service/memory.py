"""Keep the daemon small. The calls into the C library are glibc's, and other libraries need none."""

import ctypes
import gc
from contextlib import suppress

from mailfilter.clues.world.register import the_register
from mailfilter.store.state import Store

_M_ARENA_MAX = -8  # see mallopt(3)


def share_one_heap() -> None:
    """Call before any thread starts. Each would get a heap of its own, whose free end is never returned."""
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def return_free_memory(store: Store) -> None:
    """Drop what is large and takes only milliseconds to read again, and hand the space back to the system."""
    the_register.cache_clear()
    store.db.release_memory()
    gc.collect()  # a judge and its caches refer to each other, and hold a whole model
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).malloc_trim(0)
