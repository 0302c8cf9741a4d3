"""Find the account or the message that a command's arguments mean."""

import re
from collections.abc import Iterable
from pathlib import Path

from mailfilter.config import Account, Settings, default_config_path, load_settings
from mailfilter.errors import MailfilterError
from mailfilter.store.journal import ID_BYTES, Entry
from mailfilter.store.state import open_store


def account_if_any(config_path: Path | None, account_name: str | None) -> tuple[Settings, Account] | None:
    """For the commands that also work without a config."""
    if not (config_path or account_name or default_config_path().exists()):
        return None
    settings = load_settings(config_path)
    account, *others = settings.select(account_name)
    if others:
        names = ", ".join(each.name for each in (account, *others))
        raise MailfilterError(f"Each account has its own model. Choose one with --account: {names}.")
    return settings, account


def is_id(text: str) -> bool:
    return re.fullmatch(f"[0-9a-fA-F]{{{2 * ID_BYTES}}}", text.strip()) is not None


def find_messages(
    settings: Settings, account_name: str | None, ids: Iterable[str]
) -> dict[Account, list[Entry]]:
    """Raises before anything is done if one of the ids is unknown."""
    found: dict[Account, list[Entry]] = {}
    for text in ids:
        matches = []
        for account in settings.select(account_name) if is_id(text) else ():
            with open_store(settings.account_dir(account), "read") as store:
                matches += [(account, entry) for entry in store.journal.find(bytes.fromhex(text))]
        if not matches:
            raise MailfilterError(f"No message has the id {text}. To list the ids, run mailfilter history.")
        if len({account for account, _ in matches}) > 1:
            names = ", ".join(account.name for account, _ in matches)
            raise MailfilterError(
                f"Several accounts have the message {text}. Choose one with --account: {names}."
            )
        found.setdefault(matches[0][0], []).append(matches[0][1])
    return found
