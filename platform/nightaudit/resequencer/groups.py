"""Which events go next, and what becomes of them when the target has answered.

A system has at most one open group. Its events are P while they are being sent. After a failure the
event at fault is E and those behind it are L, and the same group is sent again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import configure
from nightaudit.resequencer.tables import (
    COMPLETED,
    ERROR,
    IS_IN_OPEN_GROUP,
    IS_PENDING,
    LOCKED,
    ORDER,
    PROCESSING,
    events,
    log,
    states,
    systems,
)

MAX_GROUP_BYTES = 5_000_000
ENVELOPE_BYTES = 500
MAX_BACKOFF_SECONDS = 3600
PLAUSIBLE_LEAD = timedelta(days=1)

Row = sa.Row[*tuple[Any, ...]]

OF_SYSTEM = events.c.external_system_id == sa.bindparam("system")
SUMMARY = sa.select(
    events.c.id,
    events.c.business_event_id,
    events.c.business_event_timestamp,
    events.c.creation_timestamp,
    events.c.group_id,
    events.c.late,
    sa.func.length(events.c.business_events_data).label("bytes"),
).where(OF_SYSTEM)
NEXT_IN_ORDER = SUMMARY.where(IS_PENDING).order_by(*ORDER).limit(sa.bindparam("limit"))
LONGEST_WAITING = SUMMARY.where(IS_PENDING).order_by(events.c.creation_timestamp).limit(1)
OPEN_GROUP = (
    SUMMARY.add_columns(events.c.status, events.c.retry_cnt, events.c.update_timestamp)
    .where(IS_IN_OPEN_GROUP)
    .order_by(*ORDER)
)
UPDATE = events.update().where(events.c.id.in_(sa.bindparam("rows", expanding=True)))
UPDATE_UNFINISHED = UPDATE.where(events.c.status != COMPLETED)


@dataclass(frozen=True)
class Group:
    system: str
    endpoint: str
    id: int
    rows: list[int]
    event_ids: list[str]
    data: list[bytes]
    late_ids: list[str]


@dataclass(frozen=True)
class Failure:
    """`reason` is logged and mailed, so it quotes neither the endpoint nor its answer."""

    reason: str
    event_id: str | None = None


def is_served(system: Row) -> bool:
    return system.err_status == "N" and system.call_parent_int != "N" and bool(system.ext_sys_endpoint)


def due_times(queue: Queue) -> dict[str, datetime]:
    """When each system that is being served will next have a group, if it has events waiting."""
    with queue.database.reading() as db:
        served = filter(is_served, db.execute(systems.select()).all())
        return {each.external_system_id: due for each in served if (due := due_at(queue, db, each))}


def due_at(queue: Queue, db: sa.Connection, system: Row) -> datetime | None:
    name = {"system": system.external_system_id}
    if open_group := db.execute(OPEN_GROUP, name).all():
        return _retry_at(queue, open_group)
    first, oldest = db.execute(NEXT_IN_ORDER, name | {"limit": 1}).first(), db.execute(LONGEST_WAITING, name).first()
    if first is None or oldest is None:
        return None
    parking = timedelta(seconds=system.parking_time)
    return min(first.creation_timestamp + parking, oldest.creation_timestamp + 2 * parking)


def _retry_at(queue: Queue, open_group: Sequence[Row]) -> datetime:
    """A group without a failed event was left by a killed dispatcher, and is due at once."""
    failed = next((each for each in open_group if each.status == ERROR), None)
    if failed is None:
        return queue.clock.now()
    backoff = queue.options.backoff_seconds * 3 ** min(failed.retry_cnt - 1, 20)
    return failed.update_timestamp + timedelta(seconds=min(backoff, MAX_BACKOFF_SECONDS))


def claim(queue: Queue, db: sa.Connection, system: Row, state: Row) -> Group | None:
    """Marks the next group as being sent, if one is due."""
    name, now = system.external_system_id, queue.clock.now()
    if members := db.execute(OPEN_GROUP, {"system": name}).all():
        if _retry_at(queue, members) > queue.clock.now():
            return None
        group_id = members[0].group_id or state.last_group_id
    elif members := _fitting(_released(db, system, now)):
        group_id = state.last_group_id + 1
    else:
        return None

    rows = [each.id for each in members]
    late = [each for each in members if _is_late(each, state)]
    if late:
        db.execute(UPDATE, {"rows": [each.id for each in late], "late": "Y"})
    sending = {"rows": rows, "status": PROCESSING, "group_id": group_id, "update_timestamp": now}
    data: dict[int, bytes] = dict(
        db.execute(UPDATE.returning(events.c.id, events.c.business_events_data), sending).all()
    )
    # One event with an absurd date must not make all that follow it late.
    sent = [each.business_event_timestamp for each in members if each.business_event_timestamp < now + PLAUSIBLE_LEAD]
    db.execute(
        states.update().where(states.c.external_system_id == name),
        {
            "last_group_id": max(group_id, state.last_group_id),
            "sent_through": max(filter(None, [*sent, state.sent_through]), default=None),
        },
    )
    return Group(
        system=name,
        endpoint=system.ext_sys_endpoint,
        id=group_id,
        rows=rows,
        event_ids=[each.business_event_id for each in members],
        data=[data[row] for row in rows],
        late_ids=[each.business_event_id for each in late],
    )


def _released(db: sa.Connection, system: Row, now: datetime) -> list[Row]:
    """The head of the queue, up to the first event that is still parked.

    A parked event holds back those behind it, or parking would reorder nothing. So that a stream of
    stragglers cannot do this for ever, an event that has waited twice as long pushes them out.
    """
    name = {"system": system.external_system_id}
    parking = timedelta(seconds=system.parking_time)
    oldest = db.execute(LONGEST_WAITING, name).first()
    pushing = oldest.id if oldest and oldest.creation_timestamp + 2 * parking <= now else None
    released = []
    for event in db.execute(NEXT_IN_ORDER, name | {"limit": system.max_num_records}).all():
        if pushing is None and event.creation_timestamp + parking > now:
            break
        released.append(event)
        if event.id == pushing:
            pushing = None
    return released


def _fitting(candidates: list[Row]) -> list[Row]:
    """As many as fit the size limit, and at least one. No id comes twice: a target names a failure by id."""
    size, ids = ENVELOPE_BYTES, set()
    for position, event in enumerate(candidates):
        size += event.bytes + 2 * len(event.business_event_id)  # Room for a comma, and for a mark as late.
        if position and (size > MAX_GROUP_BYTES or event.business_event_id in ids):
            return candidates[:position]
        ids.add(event.business_event_id)
    return candidates


def _is_late(event: Row, state: Row) -> bool:
    if event.group_id is not None or state.sent_through is None:
        return event.late == "Y"
    return event.business_event_timestamp < state.sent_through


def settle(queue: Queue, db: sa.Connection, system: Row, group: Group, failure: Failure | None) -> int:
    """Records the target's answer, and counts the events that it completed."""
    now = queue.clock.now()
    done = len(group.rows)
    if failure:
        done = group.event_ids.index(failure.event_id) if failure.event_id in group.event_ids else 0
    db.execute(UPDATE, {"rows": group.rows[:done], "status": COMPLETED, "update_timestamp": now})
    if done and system.logging_enabled == "Y":
        entry = queue.log_entry(group.system, "dispatch", COMPLETED, "Delivered.", group_id=group.id)
        db.execute(log.insert(), [entry | {"business_event_id": each} for each in group.event_ids[:done]])
    if failure:
        _fail(queue, db, group, done, failure.reason)
    return done


def _fail(queue: Queue, db: sa.Connection, group: Group, position: int, reason: str) -> None:
    now = queue.clock.now()
    db.execute(UPDATE_UNFINISHED, {"rows": group.rows[position:], "status": LOCKED, "update_timestamp": now})
    failures = db.scalar(
        UPDATE_UNFINISHED.values(status=ERROR, retry_cnt=events.c.retry_cnt + 1).returning(events.c.retry_cnt),
        {"rows": [group.rows[position]]},
    )
    if failures is None:  # It was skipped while the group was on its way.
        return
    about = {"group_id": group.id, "business_event_id": group.event_ids[position], "retry_cnt": failures}
    queue.log(db, group.system, "dispatch", ERROR, reason, **about)
    if failures > queue.options.retries:
        configure(queue, db, group.system, err_status="Y")
        db.execute(states.update().where(states.c.external_system_id == group.system), {"mail_due": now})
