"""The right to dispatch for one system. It lapses by itself when its holder dies."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from nightaudit.errors import NightauditError
from nightaudit.resequencer.database import QueueUnavailable
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import configure, locked
from nightaudit.resequencer.tables import states


class LeaseLost(NightauditError):
    """This dispatcher stalled for longer than its lease, and another has taken over."""


class Lease:
    def __init__(self, queue: Queue, system: str) -> None:
        self.queue = queue
        self.system = system
        self._holder = secrets.token_hex(8)
        self._read = states.select().where(states.c.external_system_id == system)
        self._write = states.update().where(states.c.external_system_id == system)

    def take(self) -> bool:
        with self.queue.database.writing() as db:
            system = locked(db, self.system)
            db.execute(self.queue.database.insert_new(states), {"external_system_id": self.system})
            expires = db.execute(self._read).one().lease_expires
            if expires and expires > self.queue.clock.now():
                return False
            db.execute(self._write, {"lease_holder": self._holder, "lease_expires": self._expiry()})
            if system.call_parent_int == "Y":
                configure(self.queue, db, self.system, call_parent_int="L")
            return True

    @contextmanager
    def writing(self) -> Iterator[tuple[sa.Connection, sa.Row[Any], sa.Row[Any]]]:
        """A transaction that only the holder can have, with the system's configuration and state."""
        with self.queue.database.writing() as db:
            system = locked(db, self.system)
            renew = self._write.where(states.c.lease_holder == self._holder).returning(states)
            state = db.execute(renew, {"lease_expires": self._expiry()}).first()
            if state is None:
                raise LeaseLost(f"Another dispatcher has taken over {self.system}.")
            yield db, system, state

    def release(self) -> None:
        with suppress(LeaseLost, QueueUnavailable), self.writing() as (db, system, _):
            db.execute(self._write, {"lease_holder": None, "lease_expires": None})
            if system.call_parent_int == "L":
                configure(self.queue, db, self.system, call_parent_int="Y")

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renews the lease however long a target takes, and releases it at the end."""
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(self.queue.options.lease_seconds / 3):
                with suppress(LeaseLost, QueueUnavailable), self.writing():
                    pass

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            self.release()

    def _expiry(self) -> datetime:
        return self.queue.clock.now() + timedelta(seconds=self.queue.options.lease_seconds)


def leased_systems(queue: Queue) -> set[str]:
    live = sa.select(states.c.external_system_id).where(states.c.lease_expires > queue.clock.now())
    with queue.database.reading() as db:
        return set(db.scalars(live))
