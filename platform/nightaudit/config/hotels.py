"""The [hotels] section."""

from nightaudit.config.base import Section


class HotelsSettings(Section):
    pass
