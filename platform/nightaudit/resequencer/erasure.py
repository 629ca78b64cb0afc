"""Finds, and erases, what the queue and the spool hold about a guest."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake
from nightaudit.lake.erased import TABLE, Key, read_erased
from nightaudit.resequencer.capture import store
from nightaudit.resequencer.database import QueueUnavailable
from nightaudit.resequencer.people import People, without_details
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.replies import Event, Unreadable, stored
from nightaudit.resequencer.tables import events

WAIT_SECONDS = 60


class ErasedPeople:
    """Who has been erased so far. Their later events lose their details on the way into the queue."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._version: int | None = None
        self._people = People()

    @cached_property
    def _lake(self) -> Lake:
        return Lake.open(self._settings)

    def __call__(self) -> People:
        try:
            return self._current()
        except NightauditError:
            raise
        except Exception as error:  # Each kind of catalog and storage fails in its own way.
            raise QueueUnavailable(
                f"The lake is not available ({type(error).__name__}), and no event is stored without {TABLE}"
            ) from error

    def _current(self) -> People:
        if (version := self._lake.version(TABLE)) != self._version:
            erased = read_erased(self._lake)
            emails = {key.identifier for key in erased.keys if key.kind == "email"}
            self._people = People(erased.guest_ids("opera"), erased.reservations("opera"), emails)
            self._version = version
        return self._people


def held(
    settings: Settings, guest_ids: Iterable[str], reservations: Iterable[tuple[str, str]], emails: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """The events about these people. Unreadable ones are left out, as they may hold other people too."""
    people = People(set(guest_ids), set(reservations), {Key.of_email(each).identifier for each in emails})
    with Queue(settings) as queue:
        _store_all(queue)
        return [event.item for _, event in _about(queue, people) if isinstance(event, Event)]


def erase(
    settings: Settings, guest_ids: Iterable[str], reservations: Iterable[tuple[str, str]], emails: Iterable[str] = ()
) -> int:
    """Takes the details out of the events about these people, and counts the events that had any."""
    people = People(set(guest_ids), set(reservations), {Key.of_email(each).identifier for each in emails})
    with Queue(settings) as queue:
        _store_all(queue)
        blanked = [
            {"row": row, "business_events_data": without_details(event)}
            for row, event in _about(queue, people)
            if event.data != without_details(event)
        ]
        if blanked:
            with queue.database.writing() as db:
                db.execute(events.update().where(events.c.id == sa.bindparam("row")), blanked)
        # Even if none was found: purged events linger in free pages.
        queue.database.wipe_free_space(events)
    return len(blanked)


def _store_all(queue: Queue) -> None:
    """Empties the spool into the database, so that there is one place to look."""
    with queue.spool.turn("poll") as ours:
        if ours:
            queue.spool.recover()
    spooled = set(queue.spool.waiting())
    store(queue, seconds=3600, wait=WAIT_SECONDS, erased=ErasedPeople(queue.settings))
    if spooled & set(queue.spool.waiting()):
        raise QueueUnavailable(f"Replies in {queue.spool.folder} are still being stored. Try again shortly.")


def _about(queue: Queue, people: People) -> Iterator[tuple[int, Event | Unreadable]]:
    with queue.database.reading() as db:
        everything = sa.select(events.c.id, events.c.business_events_data).execution_options(yield_per=200)
        for row, data in db.execute(everything):
            if people.are_in(event := stored(data)):
                yield row, event
