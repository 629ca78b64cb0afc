"""What an operator does: configure an external system, reset it, skip an event, purge."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa

from nightaudit.config.base import nearest, web_url
from nightaudit.config.events import GLOBAL, mail_address, system_id
from nightaudit.errors import NightauditError, SettingsError
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.tables import (
    COMPLETED,
    ERROR,
    IS_IN_OPEN_GROUP,
    NEW,
    ORDER,
    SKIPPED,
    events,
    log,
    states,
    systems,
)

LAKE = "lake:"
INHERITED = ("parking_time", "logging_enabled", "max_num_records", "purge_freq", "err_email", "ext_sys_endpoint")
ROWS_PER_PURGE = 10_000


def set_system(
    queue: Queue,
    name: str,
    *,
    endpoint: str | None = None,
    email: str | None = None,
    parking_time: int | None = None,
    max_records: int | None = None,
    purge_days: int | None = None,
    logging: bool | None = None,
    paused: bool | None = None,
) -> sa.Row[Any]:
    """Creates the system from the GLOBAL row if need be. None leaves a value alone; empty text clears it."""
    _check("The system's id", name or " ", system_id)
    changes = {
        "ext_sys_endpoint": _check("The endpoint", endpoint, endpoint_url),
        "err_email": _check("The address", email, mail_address),
        "parking_time": _within("The parking time", parking_time, 30, 150),
        "max_num_records": _within("The size of a group", max_records, 1, 10_000),
        "purge_freq": _within("The days before a purge", purge_days, 0, 36_500),
        "logging_enabled": None if logging is None else "NY"[logging],
        "call_parent_int": None if paused is None else "YN"[paused],
    }
    given = {column: None if value == "" else value for column, value in changes.items() if value is not None}
    with queue.database.writing() as db:
        create_from_global(queue, db, name)
        configure(queue, db, name, **given)
        return locked(db, name)


def endpoint_url(endpoint: str) -> str:
    if len(endpoint) > 3999 or not endpoint.isprintable() or " " in endpoint:
        raise ValueError("must be at most 3,999 characters, without spaces")
    try:
        _ = urlsplit(endpoint).port
    except ValueError:
        raise ValueError("has no valid host and port") from None
    return endpoint if endpoint == LAKE else web_url(endpoint)


def _check(what: str, value: str | None, rule: Callable[[str], str]) -> str | None:
    try:
        return value and rule(value)
    except ValueError as error:
        raise SettingsError(f"{what} {error}.") from None


def _within(what: str, value: int | None, low: int, high: int) -> int | None:
    if value is not None and not low <= value <= high:
        raise SettingsError(f"{what} must be from {low} to {high:,}.")
    return value


def create_from_global(queue: Queue, db: sa.Connection, name: str) -> None:
    template = db.execute(systems.select().where(systems.c.external_system_id == GLOBAL)).mappings().first()
    inherited = {column: template[column] for column in INHERITED} if template else {}
    now = queue.clock.now()
    db.execute(
        queue.database.insert_new(systems),
        inherited | {"external_system_id": name, "creation_timestamp": now, "update_timestamp": now},
    )


def configure(queue: Queue, db: sa.Connection, name: str, **columns: Any) -> None:
    db.execute(
        systems.update().where(systems.c.external_system_id == name),
        columns | {"update_timestamp": queue.clock.now()},
    )


def locked(db: sa.Connection, name: str) -> sa.Row[Any]:
    """A system's configuration. Whoever changes its events or state locks this row first."""
    query = systems.select().where(systems.c.external_system_id == name).with_for_update()
    if system := db.execute(query).first():
        return system
    raise unknown_system(name, list(db.scalars(sa.select(systems.c.external_system_id))))


def unknown_system(name: str, known: list[str]) -> SettingsError:
    return SettingsError(f"There is no external system {name!r}{nearest(name, known)}.")


def reset(queue: Queue, name: str) -> int:
    """Lets a halted system go on, and counts the events that will be tried afresh."""
    with queue.database.writing() as db:
        return _reset(queue, db, locked(db, name))


def _reset(queue: Queue, db: sa.Connection, system: sa.Row[Any]) -> int:
    name = system.external_system_id
    reopened = db.execute(
        events.update().where(events.c.external_system_id == name, IS_IN_OPEN_GROUP),
        {"status": NEW, "retry_cnt": 0, "error_mail_timestamp": None, "update_timestamp": queue.clock.now()},
    ).rowcount
    configure(queue, db, name, err_status="N", call_parent_int="Y")
    db.execute(states.update().where(states.c.external_system_id == name), {"mail_due": None})
    queue.log(db, name, "reset", NEW, f"Reset: {reopened} events will be tried afresh.")
    return reopened


def skip(queue: Queue, name: str, event_id: str | None = None) -> str:
    """Sets an event aside, by default the one that failed. If it had halted the system, that goes on."""
    failed = sa.and_(events.c.status == ERROR, events.c.set_aside.is_(None))
    with queue.database.writing() as db:
        system = locked(db, name)
        event = db.execute(
            sa.select(events.c.id, events.c.business_event_id, events.c.group_id, failed.label("failed"))
            .where(events.c.external_system_id == name, events.c.status != COMPLETED)
            .where(failed if event_id is None else events.c.business_event_id == event_id)
            .order_by(failed.desc(), *ORDER)
            .limit(1)
        ).first()
        if event is None:
            wanted = "failed event" if event_id is None else f"undelivered event {event_id!r}"
            raise NightauditError(f"{name} has no {wanted} to skip.")
        db.execute(
            events.update().where(events.c.id == event.id),
            {"status": COMPLETED, "set_aside": SKIPPED, "update_timestamp": queue.clock.now()},
        )
        message = "Skipped by an operator, and not delivered."
        queue.log(db, name, "skip", ERROR, message, business_event_id=event.business_event_id, group_id=event.group_id)
        if event.failed and system.err_status == "Y":
            _reset(queue, db, system)
    return event.business_event_id


def purge(queue: Queue) -> int:
    """Deletes completed events and log lines older than each system's PURGE_FREQ. Counts the events."""
    with queue.database.reading() as db:
        kept_for = db.execute(
            sa.select(systems.c.external_system_id, systems.c.purge_freq).where(systems.c.purge_freq > 0)
        ).all()
    purged = 0
    for name, days in kept_for:
        cutoff = queue.clock.now() - timedelta(days=days)
        old = sa.select(events.c.id).where(
            events.c.external_system_id == name, events.c.status == COMPLETED, events.c.update_timestamp < cutoff
        )
        deleted = ROWS_PER_PURGE
        while deleted == ROWS_PER_PURGE:  # In short transactions, so that capture and dispatch get their turns.
            with queue.database.writing() as db:
                deleted = db.execute(events.delete().where(events.c.id.in_(old.limit(ROWS_PER_PURGE)))).rowcount
            purged += deleted
        with queue.database.writing() as db:
            db.execute(log.delete().where(log.c.external_system_id == name, log.c.creation_timestamp < cutoff))
    return purged
