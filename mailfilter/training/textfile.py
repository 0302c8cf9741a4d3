"""Read a table or an index as lines of text, zipped or not, within the stated limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import chardet

from mailfilter.errors import MailfilterError

MB = 1024 * 1024
SIZE_LIMIT = 512 * MB
LINE_LIMIT = 4 * MB
LINE_COUNT_LIMIT = 20_000_000
# What editors and spreadsheets write. Offering rarer code pages makes the guess worse on short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030", "big5"),
)


@dataclass(frozen=True)
class TextFile:
    name: str
    data: bytes
    encoding: str

    def lines(self) -> Iterator[str]:
        """Yield the lines from the top, each ending in LF however it was saved."""
        text = io.TextIOWrapper(io.BytesIO(self.data), self.encoding, errors="replace")
        blank = 0
        for number, line in enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1):
            if len(line) > LINE_LIMIT:
                raise past_limit(f"{self.name}, row {number}", f"{LINE_LIMIT // MB} MB for a row")
            blank = blank + len(line) if line.isspace() else 0
            if blank > MB:
                raise past_limit(f"{self.name}, row {number}", "1 MB of blank lines on end")
            yield line


def past_limit(name: object, limit: str) -> MailfilterError:
    return MailfilterError(f"{name} is past the limit of {limit}. Use a part of it.")


def read_text_file(path: Path) -> TextFile:
    if path.is_file() and (zipfile.is_zipfile(path) or path.suffix.lower() == ".zip"):
        data = _unzip(path)
    else:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        raise past_limit(path, f"{SIZE_LIMIT // MB} MB")
    if max(data.count(b"\n"), data.count(b"\r")) > LINE_COUNT_LIMIT:
        raise past_limit(path, f"{LINE_COUNT_LIMIT:,} lines")
    encoding = chardet.detect(data, max_bytes=SIZE_LIMIT, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None and b"\0" in data:
        raise MailfilterError(f"{path} is not text. Unpack an archive first; save a spreadsheet as CSV.")
    return TextFile(str(path), data, encoding or "utf-8")


def _unzip(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            member = _only_table(path, archive)
            if member.file_size > SIZE_LIMIT:
                raise past_limit(f"{path}, unpacked,", f"{SIZE_LIMIT // MB} MB")
            # zipfile bounds its output only for these two methods.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise MailfilterError(f"{path} is packed with an unusual method. Unpack it first.")
            if member.flag_bits & 1:
                raise MailfilterError(f"{path} needs a password. Unpack it first.")
            with archive.open(member) as file:
                return file.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise MailfilterError(f"{path} is a damaged zip file ({error}). Get it again.") from None


def _only_table(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise MailfilterError(f"{path} is an office document. Save the sheet as CSV.")
    tables = [
        member
        for member in archive.infolist()
        if not member.is_dir()
        and not PurePosixPath(member.filename).name.lower().startswith((".", "readme", "license"))
    ]
    if len(tables) != 1:
        raise MailfilterError(f"{path} holds {len(tables):,} files, not one table. Unpack it first.")
    return tables[0]
