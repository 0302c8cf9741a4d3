"""Look a domain up in the public lists, which are installed as one table of hashes.

`models/domains.py` writes the table when the wheel is built. A name's hash is split into a bucket and a
fingerprint. A listed name has one cell in its bucket, with its fingerprint and its kind.
"""

from enum import IntEnum
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from zipfile import BadZipFile
from zlib import crc32

import numpy as np

from mailfilter.errors import MailfilterError

TABLE_PACKAGE = "mailfilter_domains"  # apart from ours, so that an editable installation has it too
TABLE_NAME = "domains.npz"
_UNREADABLE = "The table of known domains is missing or damaged. Install mailfilter again."

BUCKETS = 2**17
FINGERPRINTS = 2**13
KINDS = 2**3  # with the fingerprint, it fills a cell of 16 bits
_SPARE_BITS = 2  # of a CRC's 32, after the bucket's and the fingerprint's


class ListKind(IntEnum):
    """Of two listings of one name, the lower holds. The values are stored in the table."""

    SHORTENER = 0
    HOSTING = 1
    FREE_MAIL = 2
    TOP_TEN_THOUSAND = 3
    TOP_MILLION = 4
    DYNAMIC_DNS = 5


def hash_of(name: str) -> int:
    return crc32(name.encode()) >> _SPARE_BITS


class Register:
    """The table of listed domains, read into memory."""

    def __init__(self, path: Traversable) -> None:
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as table:
                starts = table["starts"].astype(np.uint32, copy=False)
                cells = table["cells"].astype(np.uint16, copy=False)
        except (OSError, EOFError, KeyError, ValueError, BadZipFile):
            raise MailfilterError(_UNREADABLE) from None
        # Views give plain integers, which are quicker than NumPy's one at a time.
        self._starts = starts.data
        self._cells = cells.data

    def listing(self, name: str) -> int | None:
        """The name's `ListKind`, or None if no list has it."""
        bucket, fingerprint = divmod(hash_of(name), FINGERPRINTS)
        start = self._starts[bucket]
        end = self._starts[bucket + 1]
        for cell in self._cells[start:end]:
            if cell // KINDS == fingerprint:
                return cell % KINDS
        return None


def table_file() -> Traversable:
    try:
        return files(TABLE_PACKAGE) / TABLE_NAME
    except ModuleNotFoundError:
        raise MailfilterError(_UNREADABLE) from None


@cache
def the_register() -> Register:
    return Register(table_file())


def listing_of(name: str) -> int | None:
    return the_register().listing(name)
