"""Gives the resequencer the OHIP client to poll with, and the lake as an endpoint."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import Self

from nightaudit.clock import Clock, ManualClock
from nightaudit.config import Settings
from nightaudit.errors import NightauditError, SettingsError
from nightaudit.flows.events_lake import LakeEndpoint, is_refetch_due, refetch_and_build, refetch_named
from nightaudit.lake import Lake
from nightaudit.opera.client import Client
from nightaudit.opera.errors import CredentialsError, OhipError
from nightaudit.resequencer.capture import capture
from nightaudit.resequencer.dispatch import dispatch
from nightaudit.resequencer.erasure import ErasedPeople
from nightaudit.resequencer.groups import due_times
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.service import Served, Service, repeating, warn
from nightaudit.resequencer.spool import Feed, PollLost
from nightaudit.resequencer.systems import purge

# A token and a poll must both fit into a sensor's tick of 60 seconds.
POLL_TIMEOUT_SECONDS = 20
REST_AFTER_REFUSED_CREDENTIALS = timedelta(minutes=10)
LONGEST_RETRY_AFTER = 300
LONGEST_PARKING = timedelta(seconds=150)


class Poller:
    """Keep one for as long as possible: each has its own token, and Oracle bills for those."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self._client: Client | None = None
        self._rest: tuple[datetime, str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def __call__(self, feed: Feed) -> bytes:
        opera, hotels = self._settings.opera, self._settings.properties_of("opera")
        if not opera or not (feed.hotel or hotels):
            raise SettingsError('polling needs [opera] in the settings, and a property with source = "opera"')
        if self._rest and self._clock.now() < self._rest[0]:
            raise NightauditError(self._rest[1])
        timeout = min(opera.timeout_seconds, POLL_TIMEOUT_SECONDS)
        self._client = self._client or Client(opera.model_copy(update={"timeout_seconds": timeout}), self._clock)
        try:
            # A poll of the whole chain is still authorised by one hotel.
            return self._client.poll_events(feed.system, feed.hotel or hotels[0].id, chain_wide=not feed.hotel).body
        except CredentialsError as error:
            self._rest = (self._clock.now() + REST_AFTER_REFUSED_CREDENTIALS, str(error))
            self.close()
            raise
        except OhipError as error:
            if error.retry_after:
                seconds = min(error.retry_after, LONGEST_RETRY_AFTER)
                self._rest = (self._clock.now() + timedelta(seconds=seconds), str(error))
            raise PollLost(str(error)) if error.maybe_served else error from None


def run(settings: Settings, clock: Clock, *, until_idle: bool) -> Served:
    """What the sensors and the purge schedule do, in one process."""
    with Queue(settings, clock, patience=5) as queue, Poller(settings, clock) as poll:
        lake = Lake.open(settings)

        @cache
        def purge_daily(day: date) -> None:
            purge(queue)

        def follow() -> list[str]:
            return refetch_and_build(settings, lake, clock)[0].problems if is_refetch_due(settings, lake, clock) else []

        def keep_up() -> bool:
            purge_daily(clock.today(settings.timezone))
            for problem in follow():
                warn(problem)
            return False

        service = Service(queue, poll, LakeEndpoint(settings, clock), ErasedPeople(settings))
        if not until_idle:
            with repeating(keep_up, queue.options.refetch_seconds):
                return service.run(until_idle=False)
        served = service.run(until_idle=True)
        served.problems += follow()
        return served


@dataclass(frozen=True)
class Followed:
    captured: int
    delivered: int
    refetched: int
    problems: list[str]


def follow_now(settings: Settings) -> Followed:
    """One pass from OHIP to the raw tables, for the demo. It skips the wait by dating the capture back."""
    clock = Clock()
    with Queue(settings, clock) as queue, Poller(settings, clock) as poll:
        with Queue(settings, ManualClock(clock.now() - LONGEST_PARKING - timedelta(seconds=10))) as earlier:
            captured = capture(earlier, poll, ErasedPeople(settings), seconds=9)
        delivered = sum(dispatch(queue, name, LakeEndpoint(settings, clock)).events for name in due_times(queue))
    load = refetch_named(settings, Lake.open(settings), clock)
    refetched = int(load.facts["reservations named"]) + int(load.facts["profiles named"])
    return Followed(captured.events, delivered, refetched, captured.problems + load.problems)
