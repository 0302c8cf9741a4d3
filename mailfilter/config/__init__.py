"""The config file: YAML in, frozen and validated settings out."""

from mailfilter.config.document import ConfigError
from mailfilter.config.load import load_settings
from mailfilter.config.settings import Account, Folders, OAuth, Settings

__all__ = ["Account", "ConfigError", "Folders", "OAuth", "Settings", "load_settings"]
