"""Find the account or the message that a command's arguments mean."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.models import judge_of
from mailfilter.account.reading import acquaintance_of
from mailfilter.clues.world.source import NO_ACQUAINTANCE, Acquaintance
from mailfilter.config import Account, Settings, load_settings
from mailfilter.errors import MailfilterError
from mailfilter.files import default_config_path
from mailfilter.model.starter import model_without_account
from mailfilter.store.journal import ID_BYTES, Entry
from mailfilter.store.state import open_store


class Choice(NamedTuple):
    """The options that name a model, for the commands that also work without a config."""

    model: Path | None
    config_path: Path | None
    account: str | None


@contextmanager
def chosen_judge(choice: Choice) -> Iterator[tuple[Judge, Acquaintance]]:
    """An account's judge works on a copy of its state, so a forked worker may use it too."""
    if choice.model or not (choice.config_path or choice.account or default_config_path().exists()):
        yield Judge(model_without_account(choice.model)), NO_ACQUAINTANCE
        return
    settings = load_settings(choice.config_path)
    account = _only(settings.select(choice.account), "Each account has its own model.")
    with open_store(settings.account_dir(account), "copy") as store:
        yield judge_of(settings, account, store), acquaintance_of(store, account.user)


def is_id(text: str) -> bool:
    return re.fullmatch(f"[0-9a-fA-F]{{{2 * ID_BYTES}}}", text.strip()) is not None


def find_messages(
    settings: Settings, accounts: Sequence[Account], ids: Iterable[str]
) -> dict[Account, list[Entry]]:
    """Raises before anything is done if one of the ids is unknown."""
    found: dict[Account, list[Entry]] = {}
    for text in ids:
        matches = _entries_with_id(settings, accounts, text) if is_id(text) else {}
        if not matches:
            raise MailfilterError(f"No message has the id {text}. To list the ids, run mailfilter history.")
        account = _only(list(matches), f"Several accounts have the message {text}.")
        found.setdefault(account, []).append(matches[account])
    return found


def _entries_with_id(settings: Settings, accounts: Sequence[Account], text: str) -> dict[Account, Entry]:
    matches = {}
    for account in accounts:
        with open_store(settings.account_dir(account), "read") as store:
            entries = store.journal.find(bytes.fromhex(text))
        if entries:
            matches[account] = entries[0]
    return matches


def _only(accounts: Sequence[Account], problem: str) -> Account:
    if len(accounts) > 1:
        raise MailfilterError(f"{problem} Choose one with --account: {', '.join(a.name for a in accounts)}.")
    return accounts[0]
