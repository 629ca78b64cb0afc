"""The [athenaeum] section."""

from nightaudit.config.base import Section


class AthenaeumSettings(Section):
    pass
