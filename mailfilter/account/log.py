"""An account's lines in the log."""

import logging

from mailfilter.store.journal import short_id
from mailfilter.store.state import Store


def account_log(name: str) -> logging.Logger:
    return logging.getLogger(f"mailfilter.{name}")


def log_event(store: Store, identity: bytes, event: str, log: logging.Logger) -> None:
    [entry] = store.journal.find(identity)
    log.info("%s %s: %s: %s", short_id(identity), event, entry.sender, entry.subject)


def log_correction(store: Store, identity: bytes, log: logging.Logger) -> None:
    if (standing := store.messages.standing(identity)) and standing.is_correction and not standing.hold:
        log_event(store, identity, f"learned as {standing.label} from your move", log)
