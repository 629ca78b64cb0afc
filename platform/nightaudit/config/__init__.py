"""The settings: one module for each section of nightaudit.toml."""

from nightaudit.config.properties import Property
from nightaudit.config.settings import Settings, load_settings

__all__ = ["Property", "Settings", "load_settings"]
