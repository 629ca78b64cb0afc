"""The [analysis] section."""

from nightaudit.config.base import Section


class AnalysisSettings(Section):
    pass
