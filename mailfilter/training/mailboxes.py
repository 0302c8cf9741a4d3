"""Find the messages in a file, an mbox, a Maildir or a folder of them.

`classify` feeds all its workers from here, so this imports nothing heavy and does little for each file.
"""

import codecs
import errno
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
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
_HEADER_FIELD = re.compile(rb"[A-Za-z-]+:")
_FIRST_LINE_ENDS_IN_CR = re.compile(rb"[^\r\n]*\r+[^\r\n]")  # as classic Mac OS wrote text

OnError = Callable[[OSError], None]
NamedMessage = tuple[str, bytes]


def _stop(error: OSError) -> None:
    raise error


def read_mail(path: Path, on_error: OnError = _stop) -> Iterator[NamedMessage]:
    """Yield (name, first READ_LIMIT bytes) for each message under `path`, in a stable order."""
    top = str(path)
    try:
        mode = path.stat().st_mode
    except OSError as error:
        on_error(error)
        return
    is_folder = stat.S_ISDIR(mode)
    can_reread = is_folder or stat.S_ISREG(mode)  # a pipe gives its bytes only once
    names = _message_files(top, on_error) if is_folder else [top]
    for name in names:
        try:
            # Nearly every file is one plain message, which needs no buffer and no search for lines.
            start = _read_start(name) if can_reread else b""
            if _HEADER_FIELD.match(start):
                yield name, start
                continue
            with open(name, "rb") as file:  # noqa: PTH123 - a Path for each of many small files is slow
                yield from read_messages(name, file)
        except OSError as error:
            on_error(error)


def read_messages(name: str, file: IO[bytes]) -> Iterator[NamedMessage]:
    """Yield the one message in `file`, or those of an mbox as NAME:1, NAME:2 and so on."""
    first_line = file.readline(READ_LIMIT).removeprefix(codecs.BOM_UTF8)
    for reason, signature in _NOT_MAIL.items():
        if re.match(signature, first_line):
            raise OSError(errno.EINVAL, reason, name)
    while first_line.isspace():  # left above a pasted message
        first_line = file.readline(READ_LIMIT)
    if not _FIRST_SEPARATOR.match(first_line):
        yield name, first_line + file.read(READ_LIMIT - len(first_line))
        return
    lines: Iterator[bytes] = iter(lambda: file.readline(READ_LIMIT), b"")
    if _FIRST_LINE_ENDS_IN_CR.match(first_line):
        lines = _split_at_cr(chain([first_line], lines))
        next(lines)  # the separator
    yield from _split_mbox(name, lines)


def _read_start(name: str) -> bytes:
    """A file's first READ_LIMIT bytes, without the cost of a file object."""
    descriptor = os.open(name, os.O_RDONLY)
    try:
        start = b""
        while chunk := os.read(descriptor, READ_LIMIT - len(start)):
            start += chunk
        return start
    except OSError as error:
        error.filename = name
        raise
    finally:
        os.close(descriptor)


def _split_at_cr(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The lines of a text whose line end is CR, each ending in LF."""
    unfinished = b""
    for chunk in chunks:
        *lines, unfinished = (unfinished[:READ_LIMIT] + chunk).split(b"\r")
        for line in lines:
            yield line + b"\n"
    yield unfinished


def _split_mbox(name: str, lines: Iterable[bytes]) -> Iterator[NamedMessage]:
    """`lines` are those below the first separator. A lone message gets no number."""
    number = 1
    message = bytearray()
    for line in lines:
        if _SEPARATOR.match(line):
            yield f"{name}:{number}", _without_padding(message)
            number += 1
            message = bytearray()
        elif len(message) <= READ_LIMIT:
            message += line.removeprefix(b">") if _ESCAPED_FROM.match(line) else line
    last_name = name if number == 1 else f"{name}:{number}"
    yield last_name, _without_padding(message)


def _without_padding(message: bytearray) -> bytes:
    """Drop the empty line that an mbox adds after each message."""
    length = len(message)
    if message.endswith(b"\r\n\r\n"):
        length -= 2
    elif message.endswith(b"\n\n"):
        length -= 1
    return bytes(message[: min(length, READ_LIMIT)])


def _message_files(folder: str, on_error: OnError) -> Iterator[str]:
    """The paths of the ordinary files below `folder` that may hold mail."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        on_error(error)
        return
    subfolders = {entry.name for entry in entries if entry.is_dir()}
    is_maildir = "cur" in subfolders and ("new" in subfolders or "tmp" in subfolders)
    if is_maildir:
        # In a Maildir, tmp holds half-written mail, and .Junk and the like are other mailboxes.
        entries = [entry for entry in entries if entry.name in subfolders and entry.name != "tmp"]
    for entry in entries:
        if _BOOKKEEPING.fullmatch(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):  # a link to a folder could loop
            yield from _message_files(entry.path, on_error)
        elif entry.is_file():
            yield entry.path
