"""The [guests] section."""

from nightaudit.config.base import Section


class GuestsSettings(Section):
    pass
