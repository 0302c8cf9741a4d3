"""Find and load the config, and report each mistake with its line, its key and the fix."""

import contextlib
import difflib
import re
from dataclasses import fields
from pathlib import Path

from voluptuous import Invalid, MultipleInvalid

from mailfilter.config.document import ConfigError, LineError, Node, parse, read_text
from mailfilter.config.schema import UnknownKeyError, schema
from mailfilter.config.settings import Account, Folders, OAuth, Settings
from mailfilter.paths import default_config_path, xdg_folder

SYSTEM_CONFIGS = Path("/etc/mailfilter")
SYSTEM_STATE = Path("/var/lib/mailfilter")
PROBLEMS_SHOWN = 10

KEYS = {
    section: [field.name for field in fields(kind) if field.name != "path"]
    for section, kind in {"": Settings, "accounts": Account, "folders": Folders, "oauth": OAuth}.items()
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
        own_line = re.search(r"(?mi)^state[_ -]dir *:.*", text)
        stand_in = "accounts: {host: localhost, user: me, password_keyring: true}\n"
        with contextlib.suppress(ConfigError):
            if own_line or not re.search(r"(?i)state.?dir", re.sub(r"(?m)^\s*#.*", "", text)):
                return parse_settings(stand_in + (own_line[0] if own_line else ""), path).state_dir
        raise


def parse_settings(text: str, path: Path) -> Settings:
    """The settings that `text` would give if it were saved at the absolute `path`."""
    try:
        root = parse(text)
    except LineError as error:
        raise ConfigError(f"{path}, line {error.line}: {error}") from None
    data = root.plain()
    if not isinstance(data, dict):
        raise ConfigError(
            f"{path}, line {root.line}: a config needs the line `accounts:`, with the accounts below it. "
            "`mailfilter setup` writes one."
        )
    try:
        keys = schema(path.parent)(data)
    except MultipleInvalid as invalid:
        raise ConfigError(_report(invalid.errors, root, path)) from None
    return Settings(path=path, **{"state_dir": default_state_dir(path)} | keys)


def _report(errors: list[Invalid], root: Node, path: Path) -> str:
    # A key that is misspelt or misplaced also shows as a missing one, so unknown keys are mended first.
    unknown: list[Invalid] = [error for error in errors if isinstance(error, UnknownKeyError)]
    problems = set()
    for error in (unknown or errors)[:PROBLEMS_SHOWN]:
        place = tuple(step if isinstance(step, int) else str(step) for step in error.path)
        *sections, key = (step for step in place if isinstance(step, str))
        problem = _unknown_key(key, sections[-1] if sections else "") if unknown else f"`{key}`: {error.msg}."
        problems.add((root.line_of(place), problem))
    return "\n".join(f"{path}, line {line}: {problem}" for line, problem in sorted(problems))


def _unknown_key(key: str, section: str) -> str:
    meant = next((ours for ours, others in OTHER_NAMES.items() if key in others), key)
    if meant not in KEYS[section]:
        for home, keys in KEYS.items():
            if meant in keys:
                where = f"indented under `{home}`" if home else "at the top level, not indented"
                return f"`{key}` does not belong here. Put `{meant}` {where}."
    nearest = difflib.get_close_matches(meant, KEYS[section], n=1)
    advice = f"Did you mean `{nearest[0]}`?" if nearest else f"The keys here are: {', '.join(KEYS[section])}."
    # `password:abc: d` makes a key of a password, so only a key that looks like one is shown.
    shown = re.fullmatch(r"[a-z_]{1,24}", key) and not re.match(r"password_(?!c|e|f|k)", key)
    return f"unknown key `{key}`. {advice}" if shown else f"unknown key. {advice}"
