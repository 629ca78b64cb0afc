"""The [legacy] section."""

from nightaudit.config.base import Section


class LegacySettings(Section):
    pass
