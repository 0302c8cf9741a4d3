"""Log one line a record, whatever a subject or a server puts in it."""

import logging
import os
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mailfilter.errors import MailfilterError
from mailfilter.text import printable

FILE_BYTES = 5_000_000
LINE_LIMIT = 2000  # characters
FRAMES_SHOWN = 4


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        account = record.name.removeprefix("mailfilter").removeprefix(".")
        level = record.levelname.lower() if record.levelno > logging.INFO else ""
        parts = [part for part in (account, level, record.getMessage()) if part]
        line = printable(": ".join(parts), LINE_LIMIT)
        is_journal = "JOURNAL_STREAM" in os.environ and not sys.stderr.isatty()
        if is_journal:  # which adds the time itself
            return line
        time = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return f"{time} {line}"


def start_logging(level: str, file: Path | None = None) -> None:
    handler: logging.Handler
    if file:
        handler = RotatingFileHandler(file, maxBytes=FILE_BYTES, backupCount=1)
    else:
        handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.raiseExceptions = False  # the log may be on the disk that is full
    logger = logging.getLogger("mailfilter")
    logger.handlers[:] = [handler]
    logger.setLevel(level.upper())


def describe(error: Exception) -> str:
    """Of an unforeseen error only the kind and the place are told: its text could quote mail or a secret."""
    if isinstance(error, MailfilterError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'The system reports'}: {error.strerror}."
    frames = traceback.extract_tb(error.__traceback__)[-FRAMES_SHOWN:]
    places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"A fault in mailfilter: {type(error).__name__} at {places}. Please report it."


def account_log(name: str) -> logging.Logger:
    return logging.getLogger(f"mailfilter.{name}")
