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

_NO_TABLE = re.compile(r"/$|(^|/)(\.|readme|license)[^/]*$", re.IGNORECASE)  # in a zip
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile bounds its output only for these
_ENCRYPTED_FLAG = 1

_UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32".split()
# What editors and spreadsheets write. Offering rarer code pages makes the guess worse on short files.
_CODE_PAGES = """
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 cp932 cp949 gb18030 big5
    mac-roman mac-latin2 mac-cyrillic mac-greek mac-turkish
    cp850 cp852 cp857 cp866
    iso8859-2 koi8-r euc-jis-2004
""".split()
# The first lines are spared, since they show the language.
_LATER_ASCII_LINE = re.compile(rb"(?<=[\r\n])(?<=.{200})[^\r\n\x80-\xff]*+[\r\n]", re.DOTALL)
_CONTROL_BYTES = bytes(byte for byte in range(32) if byte not in b"\t\r\n")


class TextFile:
    """A file's text, which can be read many times, even if it came from a pipe."""

    def __init__(self, path: Path, code_page: str | None = None) -> None:
        """A file that is not Unicode is taken to be in `code_page`. Without one, that is guessed."""
        self.name = str(path)
        self._data = _read_bytes(path)
        encoding = _encoding_of(self._data, code_page)
        if not encoding and code_page:
            raise MailfilterError(f"{path} is not text in {code_page}. Give another --encoding, or none.")
        if not encoding:
            raise MailfilterError(f"{path} is not text. Unpack an archive first; save a spreadsheet as CSV.")
        self.encoding = encoding
        self.is_encoding_guessed = not code_page and encoding.lower() not in ("ascii", *_UNICODE)

    def lines(self) -> Iterator[str]:
        """From the top, each ending in LF however it was saved."""
        text = io.TextIOWrapper(io.BytesIO(self._data), self.encoding, errors="replace")
        number = 1
        while line := text.readline(LINE_LIMIT + 1):
            if len(line) > LINE_LIMIT:
                raise past_limit(f"{self.name}, row {number}", f"{LINE_LIMIT // MB} MB for a row")
            yield line
            number += 1


def past_limit(name: object, limit: str) -> MailfilterError:
    return MailfilterError(f"{name} is past the limit of {limit}. Use a part of it.")


def _encoding_of(data: bytes, code_page: str | None) -> str | None:
    code_pages = [code_page] if code_page else _CODE_PAGES
    try:
        guess = chardet.detect(
            _telling_part(data),
            max_bytes=SIZE_LIMIT,
            include_encodings=_UNICODE + code_pages,
            no_match_encoding=None if code_page else "cp1252",
        )
    except ValueError:
        advice = "Give one such as cp1252, mac-roman or cp850."
        raise MailfilterError(f'"{code_page}" is no known encoding. {advice}') from None
    return guess["encoding"]


def _telling_part(data: bytes) -> bytes:
    """Leave out what reads the same in every code page, since it drowns the few letters that tell."""
    if b"\0" in data:  # it may be UTF-16, or no text at all
        return data
    if data.isascii():  # which also spares chardet loading 28 MB of language models
        return b""
    # Among so few lines, some colour codes would pass for binary data.
    return _LATER_ASCII_LINE.sub(b"", data).translate(None, delete=_CONTROL_BYTES)


def _read_bytes(path: Path) -> bytes:
    if path.is_file() and (zipfile.is_zipfile(path) or path.suffix.lower() == ".zip"):
        data = _unzipped(path)
    else:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        raise past_limit(path, f"{SIZE_LIMIT // MB} MB")
    if max(data.count(b"\r"), data.count(b"\n")) > LINE_COUNT_LIMIT:
        raise past_limit(path, f"{LINE_COUNT_LIMIT:,} lines")
    return data


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_table_in(archive, path)) as file:
            return file.read(SIZE_LIMIT + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise MailfilterError(f"{path} is a damaged zip file ({error}). Get it again.") from None


def _table_in(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    """The archive's one table, if it is safe to unpack."""
    if _OFFICE_MEMBERS.intersection(archive.namelist()):
        raise MailfilterError(f"{path} is an office document. Save the sheet as CSV.")
    members = [member for member in archive.infolist() if not _NO_TABLE.search(member.filename)]
    if len(members) != 1:
        raise MailfilterError(f"{path} holds {len(members):,} files, not one table. Unpack it first.")
    table = members[0]
    if table.file_size > SIZE_LIMIT:
        raise past_limit(f"{path}, unpacked,", f"{SIZE_LIMIT // MB} MB")
    if table.flag_bits & _ENCRYPTED_FLAG or table.compress_type not in _BOUNDED_METHODS:
        raise MailfilterError(f"{path} needs a password, or is packed unusually. Unpack it first.")
    return table
