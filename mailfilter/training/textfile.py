"""Read a table or an index as lines of text, zipped or not, within the stated limits."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from mailfilter.errors import MailfilterError

MB = 1024 * 1024
SIZE_LIMIT = 512 * MB
LINE_LIMIT = 4 * MB
LINE_COUNT_LIMIT = 20_000_000
_NO_TABLE = re.compile(r"/$|(^|/)(\.|readme|license)[^/]*$", re.I)  # in a zip
# What editors and spreadsheets write. Offering rarer code pages makes the guess worse on short files.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp932 cp949 gb18030 big5"


class TextFile:
    def __init__(self, path: Path) -> None:
        is_zip = path.is_file() and (zipfile.is_zipfile(path) or path.suffix.lower() == ".zip")
        with path.open("rb") as file:
            self.name, self._data = str(path), _unzipped(path) if is_zip else file.read(SIZE_LIMIT + 1)
        if len(self._data) > SIZE_LIMIT:
            raise past_limit(path, f"{SIZE_LIMIT // MB} MB")
        if max(map(self._data.count, b"\r\n")) > LINE_COUNT_LIMIT:
            raise past_limit(path, f"{LINE_COUNT_LIMIT:,} lines")
        guess = chardet.detect(self._data, max_bytes=SIZE_LIMIT, include_encodings=_ENCODINGS.split())
        self._encoding = guess["encoding"]
        if not self._encoding:
            raise MailfilterError(f"{path} is not text. Unpack an archive first; save a spreadsheet as CSV.")

    def lines(self) -> Iterator[str]:
        """From the top, each ending in LF however it was saved."""
        text = io.TextIOWrapper(io.BytesIO(self._data), self._encoding, errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1):
            if len(line) > LINE_LIMIT:
                raise past_limit(f"{self.name}, row {number}", f"{LINE_LIMIT // MB} MB for a row")
            yield line


def past_limit(name: object, limit: str) -> MailfilterError:
    return MailfilterError(f"{name} is past the limit of {limit}. Use a part of it.")


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise MailfilterError(f"{path} is an office document. Save the sheet as CSV.")
            files = [one for one in archive.infolist() if not _NO_TABLE.search(one.filename)]
            if len(files) != 1:
                raise MailfilterError(f"{path} holds {len(files):,} files, not one table. Unpack it first.")
            if files[0].file_size > SIZE_LIMIT:
                raise past_limit(f"{path}, unpacked,", f"{SIZE_LIMIT // MB} MB")
            # zipfile bounds its output only for these two methods.
            if files[0].flag_bits & 1 or files[0].compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):
                raise MailfilterError(f"{path} needs a password, or is packed unusually. Unpack it first.")
            with archive.open(files[0]) as file:
                return file.read(SIZE_LIMIT + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise MailfilterError(f"{path} is a damaged zip file ({error}). Get it again.") from None
