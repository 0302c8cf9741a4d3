"""An account's lines in the log."""

import logging

from mailfilter.store.journal import short_id
from mailfilter.store.state import Store


def account_log(name: str) -> logging.Logger:
    return logging.getLogger(f"mailfilter.{name}")


def log_event(store: Store, identity: bytes, event: str, log: logging.Logger) -> None:
    [entry] = store.journal.find(identity)
    log.info("%s %s: %s: %s", short_id(identity), event, entry.sender, entry.subject)
