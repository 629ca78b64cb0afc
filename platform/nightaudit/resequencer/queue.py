"""The handle that the rest of the resequencer works through."""

import secrets
from typing import Any, Self

import sqlalchemy as sa

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.config.events import EventsSettings
from nightaudit.errors import SettingsError
from nightaudit.resequencer.database import Database
from nightaudit.resequencer.spool import Spool
from nightaudit.resequencer.tables import log


class Queue:
    """The database, the spool in front of it, and the settings and clock that govern both."""

    def __init__(self, settings: Settings, clock: Clock | None = None, *, patience: float = 20) -> None:
        if settings.events is None:
            raise SettingsError("The settings have no [events] section. Add one; it may be empty.")
        self.settings = settings
        self.options: EventsSettings = settings.events
        self.clock = clock or Clock()
        self.spool = Spool(self.options.spool)
        self.database = Database(self.options.database.reveal(), settings.home, patience)
        self.instance_id = secrets.token_hex(8)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.engine.dispose()

    def log_entry(self, system: str, step: str, status: str, message: str, **more: Any) -> dict[str, Any]:
        return {
            "external_system_id": system,
            "instance_id": self.instance_id,
            "integration_id": step,
            "status": status,
            "log_message": message[:2000],
            "creation_timestamp": self.clock.now(),
        } | more

    def log(self, db: sa.Connection, system: str, step: str, status: str, message: str, **more: Any) -> None:
        db.execute(log.insert(), self.log_entry(system, step, status, message, **more))
