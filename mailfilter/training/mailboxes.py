"""Find the messages in a file, an mbox, a Maildir or a folder of them."""

import codecs
import errno
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from mailfilter.mail.limits import READ_LIMIT

# What mail programs, file managers and corpora keep beside the messages.
_BOOKKEEPING = re.compile(
    r"\..*|.*\.(msf|dat|plist)|(dovecot[.-]|readme|license).*"
    r"|__macosx|thumbs\.db|desktop\.ini|table_of_contents|subscriptions|index|cmds|summary\.txt",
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
    "It is compressed. Unpack it first": rb"\x1f\x8b|PK\x03\x04|BZh9|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf",
    "It is in Outlook's own format. Save the mail as .eml or mbox": rb"\xd0\xcf\x11\xe0|!BDN",
    "It is a document or a picture, not mail": rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8",
    "It is saved as UTF-16, which mail never is. Save it as UTF-8": rb"\xff\xfe|\xfe\xff",
}
_ANY_NOT_MAIL = re.compile(b"|".join(_NOT_MAIL.values()))


def _stop(error: OSError) -> None:
    raise error


def read_mail(path: Path, on_error: Callable[[OSError], None] = _stop) -> Iterator[tuple[str, bytes]]:
    """Yield (name, first READ_LIMIT bytes) for each message under `path`, in a stable order."""
    for name in _message_files(str(path), on_error) if os.path.isdir(path) else [str(path)]:
        try:
            with open(name, "rb") as file:  # noqa: PTH123 - a Path for each of many small files is slow
                yield from read_messages(name, file)
        except OSError as error:
            on_error(error)


def read_messages(name: str, file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the one message in `file`, or those of an mbox as NAME:1, NAME:2 and so on."""
    first_line = file.readline(READ_LIMIT).removeprefix(codecs.BOM_UTF8)
    if _ANY_NOT_MAIL.match(first_line):
        reason = next(reason for reason, start in _NOT_MAIL.items() if re.match(start, first_line))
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
        if _BOOKKEEPING.fullmatch(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):  # a link to a folder could loop
            yield from _message_files(entry.path, on_error)
        elif entry.is_file():
            yield entry.path
