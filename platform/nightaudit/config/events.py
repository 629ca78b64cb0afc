"""The [events] section."""

from nightaudit.config.base import Section


class EventsSettings(Section):
    pass


class MailSettings(Section):
    pass
