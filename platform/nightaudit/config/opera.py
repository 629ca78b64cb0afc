"""The [opera] section."""

from nightaudit.config.base import Section


class OperaSettings(Section):
    pass
