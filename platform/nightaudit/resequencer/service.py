"""Capture and dispatch without Dagster: a thread that polls, and one for each system with work."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from nightaudit.errors import NightauditError
from nightaudit.resequencer.capture import Captured, Erased, Poll, capture, drain, refresh_systems, store
from nightaudit.resequencer.database import QueueUnavailable
from nightaudit.resequencer.dispatch import Append, Dispatched, dispatch
from nightaudit.resequencer.groups import due_times
from nightaudit.resequencer.lease import leased_systems
from nightaudit.resequencer.notices import send_notices
from nightaudit.resequencer.people import People
from nightaudit.resequencer.queue import Queue

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.25
POLL_SECONDS = 10
STORE_SECONDS = 2
MAX_SYSTEMS_AT_ONCE = 200


@dataclass
class Served:
    captured: int = 0
    delivered: int = 0
    problems: list[str] = field(default_factory=list)


class Service:
    def __init__(self, queue: Queue, poll: Poll, append: Append, erased: Erased = People) -> None:
        self._queue, self._poll, self._append, self._erased = queue, poll, append, erased
        self._served = Served()
        self._dispatching: dict[str, Future[Dispatched]] = {}

    def run(self, *, until_idle: bool) -> Served:
        """Idle means that OHIP has nothing more, and no event is parked or has a retry left.

        `problems` are those of the last poll, since earlier ones have been overcome.
        """
        while True:
            with ThreadPoolExecutor(1) as aside:  # Where Ctrl-C cannot cut a poll short.
                captured = aside.submit(capture, self._queue, self._poll, self._erased, every_feed=True).result()
            self._served.captured += captured.events
            self._served.problems = captured.problems
            if captured.events:
                logger.info("Events captured: %s. They are sent when their parking time is over.", captured.events)
            if until_idle and not captured.more_to_poll and self._is_idle(captured):
                return self._served
            with repeating(self._drain, self._queue.options.poll_seconds):
                self._work(until_idle)

    def _is_idle(self, captured: Captured) -> bool:
        try:
            return (captured.is_unstored or not self._queue.spool.waiting()) and not due_times(self._queue)
        except QueueUnavailable as error:
            if not captured.is_unstored:
                captured.problems.append(str(error))
            return True

    def _drain(self) -> bool:
        drained = drain(self._queue, self._poll, seconds=POLL_SECONDS, every_feed=True)
        for problem in drained.problems:
            warn(problem)
        return drained.more_to_poll

    def _work(self, until_idle: bool) -> None:
        ending = threading.Event()
        with ThreadPoolExecutor(MAX_SYSTEMS_AT_ONCE) as pool:
            try:
                while self._tick(pool, ending) or self._dispatching or not until_idle:
                    time.sleep(TICK_SECONDS)
            finally:
                ending.set()

    def _tick(self, pool: ThreadPoolExecutor, ending: threading.Event) -> bool:
        """Stores what was polled, starts the dispatchers that are due, and says whether work is left."""
        queue = self._queue
        for name in [name for name, work in self._dispatching.items() if work.done()]:
            try:
                if delivered := self._dispatching.pop(name).result().events:
                    self._served.delivered += delivered
                    logger.info("Events delivered to %s: %s.", name, delivered)
            except NightauditError as error:
                warn(str(error))
        try:
            self._served.captured += store(queue, self._erased, seconds=STORE_SECONDS)
        except NightauditError as error:  # Such as the lake being away. What is stored already can still be sent.
            warn(str(error))
        try:
            refresh_systems(queue)
            send_notices(queue)
            due, leased = due_times(queue), leased_systems(queue)
        except QueueUnavailable as error:
            warn(str(error))
            return False
        for name in due.keys() - leased - self._dispatching.keys():
            if due[name] <= queue.clock.now():
                self._dispatching[name] = pool.submit(dispatch, queue, name, self._append, stop=ending.is_set)
        return bool(due)


@contextmanager
def repeating(work: Callable[[], bool], seconds: float) -> Iterator[None]:
    """Does the work in the background, again at once if it returns true. The last round is let finish."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.is_set():
            try:
                more = work()
            except Exception as error:  # A thread that died would go unnoticed.
                warn(str(error) if isinstance(error, NightauditError) else f"Unexpected {type(error).__name__}.")
                more = False
            ended.wait(0 if more else seconds)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def warn(message: str) -> None:
    """At most once a minute for each message."""
    _warn_once(message, time.monotonic() // 60)


@lru_cache
def _warn_once(message: str, minute: float) -> None:
    logger.warning("%s", message)
