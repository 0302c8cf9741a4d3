"""Where a user's files go by default. Quick to import, unlike the config's reader."""

import os
from pathlib import Path


def xdg_folder(variable: str, default: str) -> Path:
    chosen = Path(os.environ.get(variable, ""))
    return chosen if chosen.is_absolute() else Path.home() / default


def default_config_path() -> Path:
    return xdg_folder("XDG_CONFIG_HOME", ".config") / "mailfilter" / "config.yaml"
