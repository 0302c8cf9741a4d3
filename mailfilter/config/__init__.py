"""The config file: YAML in, frozen and validated settings out."""

from mailfilter.config.load import load_settings
from mailfilter.config.problems import ConfigError
from mailfilter.config.settings import Account, Folders, OAuth, Settings
from mailfilter.paths import default_config_path

__all__ = ["Account", "ConfigError", "Folders", "OAuth", "Settings", "default_config_path", "load_settings"]
