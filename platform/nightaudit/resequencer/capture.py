"""From OHIP to the spool, and from the spool to the database. Neither step waits for the other."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from nightaudit.config.events import GLOBAL
from nightaudit.errors import NightauditError
from nightaudit.resequencer import spool
from nightaudit.resequencer.database import QueueUnavailable
from nightaudit.resequencer.notices import report_outage
from nightaudit.resequencer.people import People, without_details
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.replies import Event, Unreadable, digest_of, split
from nightaudit.resequencer.spool import Feed, Reply
from nightaudit.resequencer.systems import create_from_global
from nightaudit.resequencer.tables import ERROR, GAP, NEW, UNREADABLE, events, systems

BYTES_PER_COMMIT = 1_000_000

Poll = Callable[[Feed], bytes]
"""Returns OHIP's reply as it came, or nothing for 204. Raises `PollLost` if events may have been
removed all the same, and any other `NightauditError` if none were."""

Erased = Callable[[], People]


@dataclass
class Captured:
    replies: int = 0
    events: int = 0
    more_to_poll: bool = False
    is_unstored: bool = False
    problems: list[str] = field(default_factory=list)


def capture(
    queue: Queue, poll: Poll, erased: Erased = People, *, seconds: float = 10, every_feed: bool = False
) -> Captured:
    """Polls for up to `seconds`, then stores for as long. Without the database it still polls."""
    with suppress(QueueUnavailable):
        refresh_systems(queue)
    captured = drain(queue, poll, seconds=seconds, every_feed=every_feed)
    try:
        captured.events = store(queue, erased, seconds=seconds)
    except QueueUnavailable as error:
        captured.is_unstored = True
        captured.problems.append(f"{error}. Replies wait in {queue.spool.folder} until it is back.")
    return captured


def refresh_systems(queue: Queue) -> None:
    with queue.database.reading() as db:
        names = sorted(db.scalars(sa.select(systems.c.external_system_id)))
    queue.spool.remember("systems", names)


def feeds(queue: Queue) -> list[Feed]:
    names = sorted({*queue.spool.recall("systems"), *queue.options.systems} - {GLOBAL})
    return [
        Feed(name, hotel)
        for name in names
        if queue.options.of(name).poll
        for hotel in queue.options.of(name).hotels or [None]
    ]


def drain(queue: Queue, poll: Poll, *, seconds: float, every_feed: bool = False) -> Captured:
    """Polls the feeds in turn until they are empty or the time is up. One process does so at a time.

    With `every_feed`, the time is not up before each has been polled once.
    """
    clock, captured = queue.clock, Captured()
    with queue.spool.turn("poll") as ours:
        if not ours:
            return captured
        queue.spool.recover()
        unfinished = deque(feeds(queue))
        random.shuffle(unfinished)  # If time runs out, it must not always be the same feeds that go without.
        pace = 60 / queue.options.polls_per_minute
        last_call = clock.now()
        deadline = last_call + timedelta(seconds=seconds)
        owed = len(unfinished) if every_feed else 0
        while unfinished and (owed > 0 or clock.now() < deadline):
            # The first call waits too, as another process may only just have made its last.
            clock.sleep(min(pace, pace - (clock.now() - last_call).total_seconds()))
            feed, last_call, owed = unfinished.popleft(), clock.now(), owed - 1
            try:
                body = queue.spool.record(feed, last_call, partial(poll, feed))
            except NightauditError as error:
                captured.problems.append(f"Polling {feed} failed: {error}")
                continue
            if b'"businessEventId"' in body:
                captured.replies += 1
                unfinished.append(feed)
        captured.more_to_poll = bool(unfinished)
        queue.spool.remember("refusals", captured.problems)
    return captured


def store(queue: Queue, erased: Erased = People, *, seconds: float, wait: float = 0) -> int:
    """Moves spooled replies into the database, oldest first, and counts the events that were new.

    A kill between the commit and the removal of the files does no harm: duplicates are dropped.
    """
    deadline, added = queue.clock.now() + timedelta(seconds=seconds), 0
    with queue.spool.turn("store", wait=wait) as ours:
        for files in _batches(queue.spool.waiting() if ours else []):
            try:
                added += _insert(queue, [spool.read(file) for file in files], erased())
            except QueueUnavailable as error:
                report_outage(queue, spool.polled_at(files[0]), error)
                raise
            for file in files:
                file.unlink()
            if queue.clock.now() >= deadline:
                break
    return added


def _batches(files: list[Path]) -> Iterator[list[Path]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.stat().st_size
        if size >= BYTES_PER_COMMIT or file == files[-1]:
            yield batch
            batch, size = [], 0


def _insert(queue: Queue, replies: list[Reply], erased: People) -> int:
    now, rows, unreadable = queue.clock.now(), [], []
    for reply in filter(lambda reply: reply.body, replies):
        for position, event in enumerate(split(reply.body), start=1):
            row = _row(queue, reply, position, event, now)
            if erased.are_in(event):
                row["business_events_data"] = without_details(event)
            if isinstance(event, Event):
                rows.append(row)
            else:
                unreadable.append((row, event.reason))

    insert = queue.database.insert_new(events).returning(events.c.id)
    with queue.database.writing() as db:
        for system in sorted({reply.feed.system for reply in replies}):
            create_from_global(queue, db, system)
        added = len(db.execute(insert, rows).all()) if rows else 0
        for row, reason in unreadable:
            if db.execute(insert, row).all():
                message = f"An event cannot be read: {reason}. It is kept, and will not be sent."
                queue.log(
                    db, row["external_system_id"], "capture", ERROR, message, business_event_id=row["business_event_id"]
                )
        for lost in filter(lambda reply: not reply.body, replies):
            message = f"Possible gap: the poll of {lost.feed} at {lost.polled_at:%F %T} UTC got no reply."
            queue.log(db, lost.feed.system, GAP, ERROR, message)
    return added


def _row(queue: Queue, reply: Reply, position: int, event: Event | Unreadable, now: datetime) -> dict[str, Any]:
    row = {
        "business_events_data": event.data,
        "external_system_id": reply.feed.system,
        "batch_timestamp": reply.polled_at,
        "events_seq": position,
        "creation_timestamp": now,
        "update_timestamp": now,
    }
    if isinstance(event, Unreadable):
        digest = digest_of(event.data)
        return row | {
            "business_event_id": f"{UNREADABLE}-{digest[:12]}",
            "business_event_timestamp": reply.polled_at,
            "digest": digest,
            "status": ERROR,
            "set_aside": UNREADABLE,
        }
    return row | {
        "business_event_id": event.id,
        "business_event_timestamp": event.created_in_utc(_zone(queue, event.hotel), reply.polled_at),
        "digest": event.digest,
        "status": NEW,
        "hotel_id": event.hotel,
        "action_type": event.action,
    }


def _zone(queue: Queue, hotel: str | None) -> tzinfo:
    if queue.options.event_times == "utc":
        return UTC
    zones = (each.timezone for each in queue.settings.properties if each.id == hotel)
    return ZoneInfo(next(zones, queue.settings.timezone))
