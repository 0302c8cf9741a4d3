"""Find and load the config, and report each mistake with its line, its key and the fix."""

import contextlib
import difflib
import re
from dataclasses import fields
from pathlib import Path

from voluptuous import Invalid, MultipleInvalid

from mailfilter.config.document import ConfigError, Document, Problem, read_text, refusal
from mailfilter.config.schema import UnknownKeyError, schema
from mailfilter.config.settings import Account, Folders, OAuth, Settings
from mailfilter.files import default_config_path, xdg_folder

SYSTEM_CONFIGS = Path("/etc/mailfilter")
SYSTEM_STATE = Path("/var/lib/mailfilter")
PROBLEMS_SHOWN = 10

# The keys of each section. The top level has no name.
KEYS = {
    "": [field.name for field in fields(Settings) if field.name != "path"],
    "accounts": [field.name for field in fields(Account)],
    "folders": [field.name for field in fields(Folders)],
    "oauth": [field.name for field in fields(OAuth)],
}
# What other mail programs call our keys.
OTHER_NAMES = {
    "host": ["server", "hostname", "imap_host", "imap_server"],
    "user": ["username", "login", "email", "address"],
    "password": ["pass", "pw", "pwd"],
    "security": ["ssl", "tls", "starttls", "use_ssl", "encryption"],
    "junk": ["spam", "spam_folder", "junk_folder"],
    "allow": ["whitelist", "allowlist"],
    "block": ["blacklist", "blocklist", "deny"],
    "watch_only": ["dry_run"],
}


def default_state_dir(config_path: Path) -> Path:
    # Decided by the config's place, so that the system unit and an administrator's shell agree.
    if config_path.parent == SYSTEM_CONFIGS:
        return SYSTEM_STATE / config_path.stem
    return xdg_folder("XDG_STATE_HOME", ".local/state") / "mailfilter"


def config_path_of(given: Path | None) -> Path:
    return (given or default_config_path()).expanduser().absolute()


def load_settings(path: Path | None) -> Settings:
    path = config_path_of(path)
    return parse_settings(read_text(path), path)


def find_state_dir(path: Path | None) -> Path:
    """The state folder even of a config with mistakes, so that a daemon can still be stopped."""
    path = config_path_of(path)
    text = read_text(path)
    try:
        return parse_settings(text, path).state_dir
    except ConfigError:
        # Try again with only the lines that mention state_dir, beside an account that is known to be valid.
        stand_in = "accounts: {host: localhost, user: me, password_keyring: true}"
        mentions = re.findall(r"(?mi)^[^#\n]*state.?dir.*", text)
        with contextlib.suppress(ConfigError):
            return parse_settings("\n".join([stand_in, *mentions]), path).state_dir
        raise


def parse_settings(text: str, path: Path) -> Settings:
    """The settings that `text` would give if it were saved at the absolute `path`."""
    document = Document(text, path)
    if not isinstance(document.data, dict):
        advice = "a config needs the line `accounts:`, and accounts below it. `mailfilter setup` writes one."
        raise refusal(path, Problem(1, advice))
    validate = schema(path.parent)
    try:
        keys = validate(document.data)
    except MultipleInvalid as invalid:
        raise refusal(path, *_problems(invalid.errors, document)) from None
    keys.setdefault("state_dir", default_state_dir(path))
    return Settings(path=path, **keys)


def _problems(errors: list[Invalid], document: Document) -> list[Problem]:
    # A key that is misspelt or misplaced also shows as a missing one, so unknown keys are mended first.
    unknown_keys: list[Invalid] = [error for error in errors if isinstance(error, UnknownKeyError)]
    shown = (unknown_keys or errors)[:PROBLEMS_SHOWN]
    return sorted({_as_problem(error, document) for error in shown})


def _as_problem(error: Invalid, document: Document) -> Problem:
    place = tuple(step if isinstance(step, int) else str(step) for step in error.path)
    line = document.line_of(place)
    *sections, key = [step for step in place if isinstance(step, str)]
    if isinstance(error, UnknownKeyError):
        section = sections[-1] if sections else ""
        return Problem(line, _advice_on_unknown_key(key, section))
    return Problem(line, f"{error.msg}.", key)


def _our_name_for(key: str) -> str:
    for ours, others in OTHER_NAMES.items():
        if key in others:
            return ours
    return key


def _advice_on_unknown_key(key: str, section: str) -> str:
    meant = _our_name_for(key)
    if meant not in KEYS[section]:
        for home, keys in KEYS.items():
            if meant in keys:
                where = f"indented under `{home}`" if home else "at the top level, not indented"
                return f"`{key}` does not belong here. Put `{meant}` {where}."
    nearest = difflib.get_close_matches(meant, KEYS[section], n=1)
    advice = f"Did you mean `{nearest[0]}`?" if nearest else f"The keys here are: {', '.join(KEYS[section])}."
    # `password:abc: d` makes a key of a password, so only a key that looks like one is shown.
    looks_like_a_key = re.fullmatch(r"[a-z_]{1,24}", key) and not re.match(r"password_(?!c|e|f|k)", key)
    return f"unknown key `{key}`. {advice}" if looks_like_a_key else f"unknown key. {advice}"
