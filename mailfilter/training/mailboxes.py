"""Find the messages in a file, an mbox, a Maildir or a folder of them."""

import codecs
import errno
import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from mailfilter.mail.limits import READ_LIMIT

# What mail programs, file managers and corpora keep beside the messages.
_BOOKKEEPING = re.compile(
    "|".join(
        map(
            fnmatch.translate,
            [
                *(".*", "__macosx", "thumbs.db", "desktop.ini"),
                *("*.msf", "*.dat", "*.plist", "table_of_contents", "dovecot[.-]*", "subscriptions"),
                *("index", "cmds", "summary.txt", "readme*", "license*"),
            ],
        )
    ),
    re.IGNORECASE,
)
# RFC 4155 puts a date on the separator, which tells it from an unescaped "From here on" in a body.
# Thunderbird also writes it bare.
_SEPARATOR = re.compile(
    rb"From (?:-?\s*$|.{0,300}?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w{1,3} +\w{1,3} +(?:\d{4} +)?\d\d?:\d\d)"
)
_FIRST_SEPARATOR = re.compile(rb"From (?!\s*:)")  # "From : x" is an obsolete form of the header
_ESCAPED_FROM = re.compile(rb">+From ")
# How files begin that people take for saved mail.
_NOT_MAIL = {
    (b"\x1f\x8b", b"PK\x03\x04", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"): (
        "It is compressed. Unpack it first"
    ),
    (b"\xd0\xcf\x11\xe0", b"!BDN"): "It is in Outlook's own format. Save the mail as .eml or mbox",
    (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): "It is a document or a picture, not mail",
    (
        codecs.BOM_UTF16_LE,
        codecs.BOM_UTF16_BE,
    ): "It is saved as UTF-16, which mail never is. Save it as UTF-8",
}
_NOT_MAIL_STARTS = tuple(start for starts in _NOT_MAIL for start in starts)


def _stop(error: OSError) -> None:
    raise error


def read_mail(path: Path, on_error: Callable[[OSError], None] = _stop) -> Iterator[tuple[str, bytes]]:
    """Yield (name, first READ_LIMIT bytes) for each message under `path`, in a stable order."""
    is_folder = os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises when access is denied
    for name in _message_files(str(path), on_error) if is_folder else [str(path)]:
        try:
            with open(name, "rb") as file:  # noqa: PTH123 - a Path for each of many small files is slow
                yield from read_messages(name, file)
        except OSError as error:
            on_error(error)


def read_messages(name: str, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the one message in `file`, or those of an mbox as NAME:1, NAME:2 and so on."""
    first_line = file.readline(READ_LIMIT).removeprefix(codecs.BOM_UTF8)
    if first_line.startswith(_NOT_MAIL_STARTS):
        reason = next(reason for starts, reason in _NOT_MAIL.items() if first_line.startswith(starts))
        raise OSError(errno.EINVAL, reason, name)
    while first_line.isspace():  # left above a pasted message
        first_line = file.readline(READ_LIMIT)
    if not _FIRST_SEPARATOR.match(first_line):
        yield name, first_line + file.read(READ_LIMIT - len(first_line))
        return
    number, message = 1, bytearray()
    while line := file.readline(READ_LIMIT):
        if _SEPARATOR.match(line):
            yield f"{name}:{number}", _without_padding(message)
            number, message = number + 1, bytearray()
        elif len(message) <= READ_LIMIT:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
    yield name if number == 1 else f"{name}:{number}", _without_padding(message)


def _without_padding(message: bytearray) -> bytes:
    """Drop the empty line that an mbox adds after each message."""
    padding = 2 if message.endswith(b"\r\n\r\n") else 1 if message.endswith(b"\n\n") else 0
    return bytes(message[: min(READ_LIMIT, len(message) - padding)])


def _message_files(folder: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        on_error(error)
        return
    folders = {entry.name for entry in entries if entry.is_dir()}
    if {"cur", "new"} <= folders or {"cur", "tmp"} <= folders:
        # In a Maildir, tmp holds half-written mail, and .Junk and the like are other mailboxes.
        entries = [entry for entry in entries if entry.name in folders - {"tmp"}]
    for entry in entries:
        if _BOOKKEEPING.match(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):  # a link to a folder could loop
            yield from _message_files(entry.path, on_error)
        elif entry.is_file():
            yield entry.path
